//! The states of a payment, and a process's right to change them.

wuzzy_store::text_enum! {
    /// How far a payment has come.
    pub enum PaymentState {
        /// Bound to a request, and nothing is being done for it.
        Presented = "presented",
        /// The facilitator vouched for it, and the work is under way.
        Verified = "verified",
        /// Used up as proof of a wallet, and never to be settled.
        Identified = "identified",
        /// Sent for settlement, with no outcome yet.
        Settling = "settling",
        /// The facilitator sent nothing to the chain, but others could until the payment expires.
        Refused = "refused",
        /// Paid.
        Settled = "settled",
        /// It can no longer pay us.
        Expired = "expired",
    }
}

impl PaymentState {
    /// Those in which a payment may yet move money.
    pub(crate) const OPEN: [Self; 3] = [Self::Verified, Self::Settling, Self::Refused];
    /// Those in which only the chain can say whether it has.
    pub(crate) const UNDECIDED: [Self; 2] = [Self::Settling, Self::Refused];
}

/// A payment, and the attempt at it that this process is making. Each write checks that no later attempt has begun.
#[derive(Debug, Clone, Copy)]
pub struct Lease {
    pub id: i64,
    pub(crate) attempt: i32,
}
