//! What an operation hands back to the gate.

use serde::Serialize;
use wuzzy_api_types::Admitted;
use wuzzy_billing::{Answer, Excerpt, Goods, Lease, Meter, VerifiedPayment};
use wuzzy_store::indexes::Index;
use wuzzy_x402::{Terms, Wallet};

// The ledger keeps an answer with its HTTP status.
const OK: u16 = 200;
const CREATED: u16 = 201;

/// A caller whose payment is verified and not yet settled, or any caller when the meter is off.
pub(crate) struct Buyer(pub(super) Option<Box<Bill>>);

/// All that settling needs.
pub(crate) struct Bill {
    pub(super) meter: Meter,
    pub(super) payment: VerifiedPayment,
    pub(super) terms: Terms,
    /// The answer concerns an index that is unlisted or has an allowlist.
    pub(super) is_private: bool,
}

/// The outcome of an operation's work.
pub(crate) enum Sale {
    Free(Answer),
    /// To be sent only once it is paid for.
    Due(Box<Bill>, Goods),
}

impl Buyer {
    /// The proven payer, or `None` when the meter is off.
    pub fn wallet(&self) -> Option<Wallet> {
        self.0.as_ref().map(|bill| bill.payment.payer())
    }

    /// Names indexes that the answer concerns. If one is not public, only the payer can fetch the answer again.
    pub fn concerning(self, indexes: &[Index]) -> Self {
        self.privately(!indexes.iter().all(Index::is_public))
    }

    /// The same for an index that does not exist yet.
    pub fn privately(mut self, is_private: bool) -> Self {
        if let Some(bill) = &mut self.0 {
            bill.is_private |= is_private;
        }
        self
    }

    /// Sells a 200 with this body.
    pub fn sell(self, body: &impl Serialize) -> Sale {
        self.sell_quoting(body, [])
    }

    /// Sells a 200 whose large texts come from snapshots, so that the ledger need not keep them. Give the excerpts
    /// in the order in which the body has them.
    pub fn sell_quoting<'a>(
        self,
        body: &impl Serialize,
        excerpts: impl IntoIterator<Item = Excerpt<'a>>,
    ) -> Sale {
        let mut answer = answer(OK, body);
        let Some(bill) = self.0 else { return Sale::Free(answer) };
        excerpts.into_iter().for_each(|excerpt| answer.mark(excerpt));
        Sale::Due(bill, Goods::Answer(answer))
    }

    /// The bill, for goods that come to exist only when it is settled. `None` when the meter is off.
    pub fn into_bill(self) -> Option<Box<Bill>> {
        self.0
    }
}

impl Bill {
    /// What to store an order under.
    pub fn lease(&self) -> Lease {
        self.payment.lease()
    }
}

impl Sale {
    /// The bytes to find room for before it is settled or sent. A new index needs none: it exists already, and a
    /// refusal would have its owner make another.
    pub(super) fn size(&self) -> usize {
        match self {
            Self::Free(answer) | Self::Due(_, Goods::Answer(answer)) if answer.status != CREATED => {
                answer.json.len()
            }
            _ => 0,
        }
    }

    /// A 200 that costs nothing.
    pub fn free(body: &impl Serialize) -> Self {
        Self::Free(answer(OK, body))
    }
}

/// The answer to an order that has been carried out.
pub(crate) fn order_answer(admitted: &Admitted) -> Answer {
    answer(if admitted.created { CREATED } else { OK }, admitted)
}

fn answer(status: u16, body: &impl Serialize) -> Answer {
    Answer::new(status, serde_json::to_vec(body).expect("response bodies are plain JSON"))
}
