//! Sign-in challenges that are bound to one request and can be answered once.
//!
//! The nonce carries its own time and a MAC, so issuing a challenge writes nothing.

use chrono::{DateTime, Utc};
use ring::hmac;
use serde_json::Value;
use wuzzy_store::blocking::blocking;
use wuzzy_x402::{
    Micros, Payment, Terms, Version, Wallet,
    sign_in::{LIFETIME, NAME, Prompt, Proof},
};

use crate::{error::BillingError, ledger::sign_ins, meter::Meter, request::Request};

/// A nonce's first part: the time of issue in milliseconds, then eight random bytes.
type Stamp = [u8; 16];

const COLLECT: &str = "Collect the answer that you paid Wuzzy for";
const CONTESTED: &str = "this payment needs its payer's sign-in, since anyone could have copied it from the chain; \
                         answer the challenge and send both headers, rather than pay again";

impl Meter {
    /// The `sign-in-with-x` extension for a 402. The wallet is shown `statement`, one line of ASCII.
    pub fn sign_in_challenge(&self, request: &Request, statement: &str) -> Value {
        let mut stamp: Stamp = rand::random();
        stamp[..8].copy_from_slice(&Utc::now().timestamp_millis().to_be_bytes());
        let mac = hmac::sign(&self.sign_in_key, &[&stamp, &request.hash[..]].concat());
        let nonce = hex::encode([&stamp, mac.as_ref()].concat());
        let issued_at = issued_at(&stamp).expect("the present is a valid time");
        Prompt::new(&request.resource, statement, nonce, issued_at).extension(self.config.network)
    }

    /// The wallet that answered our challenge for this very request.
    pub async fn sign_in(
        &self,
        header: &str,
        request: &Request,
        statement: &str,
    ) -> Result<Wallet, BillingError> {
        let rejected = |problem: &str| BillingError::Rejected(format!("{problem}; answer the new challenge"));
        let proof =
            Proof::decode(header).map_err(|cause| rejected(&format!("the sign-in is malformed: {cause}")))?;
        let issued_at = self
            .recognise(&proof, request, statement)
            .ok_or_else(|| rejected("the sign-in answers no challenge for this request"))?;
        if issued_at + LIFETIME < Utc::now() {
            return Err(rejected("the sign-in has expired"));
        }
        if !proof.is_signed_by_key() && !self.smart_wallet_accepts(proof.clone()).await? {
            return Err(rejected("the sign-in is not signed by its wallet"));
        }
        let is_first_use =
            sign_ins::mark_used(&mut *self.db.conn().await?, &proof.prompt.nonce, issued_at + LIFETIME)
                .await?;
        if is_first_use { Ok(proof.address) } else { Err(rejected("the sign-in has been used")) }
    }

    /// The 402 for a [contested](BillingError::Contested) payment, with the challenge that its payer must answer.
    pub fn contested_terms(&self, payment: &Payment, request: &Request) -> Terms {
        let mut terms = self.terms(request, Micros(payment.authorization.value), COLLECT);
        terms.extensions.insert(NAME.to_owned(), self.sign_in_challenge(request, COLLECT));
        terms
    }

    /// Succeeds if `header` is the payer's answer to that challenge.
    pub(crate) async fn check_payer(
        &self,
        header: Option<&str>,
        payment: &Payment,
        request: &Request,
    ) -> Result<(), BillingError> {
        let contested = || BillingError::Contested(CONTESTED.into());
        match self.sign_in(header.ok_or_else(contested)?, request, COLLECT).await {
            Ok(wallet) if wallet == payment.authorization.from => Ok(()),
            Ok(_) => Err(contested()),
            Err(BillingError::Rejected(reason)) => {
                Err(BillingError::Contested(format!("{reason}: {CONTESTED}")))
            }
            Err(BillingError::Unverifiable) => Err(BillingError::InDoubt),
            Err(error) => Err(error),
        }
    }

    /// When we issued the prompt that `proof` signs, if we did so for this request.
    fn recognise(&self, proof: &Proof, request: &Request, statement: &str) -> Option<DateTime<Utc>> {
        let nonce = hex::decode(&proof.prompt.nonce).ok()?;
        let (stamp, mac): (&Stamp, _) = nonce.split_first_chunk()?;
        hmac::verify(&self.sign_in_key, &[stamp, &request.hash[..]].concat(), mac).ok()?;
        let issued_at = issued_at(stamp)?;
        let ours = Prompt::new(&request.resource, statement, hex::encode(&nonce), issued_at);
        (proof.prompt == ours && proof.chain_id == self.config.network.name(Version::V2)).then_some(issued_at)
    }

    async fn smart_wallet_accepts(&self, proof: Proof) -> Result<bool, BillingError> {
        let chain = self.chain.clone();
        let verdict = blocking(move || chain.wallet_accepts(proof.address, proof.digest(), &proof.signature));
        verdict.await.map_err(|error| {
            tracing::warn!("a smart wallet's sign-in could not be checked: {error}");
            BillingError::Unverifiable
        })
    }
}

fn issued_at(stamp: &Stamp) -> Option<DateTime<Utc>> {
    DateTime::from_timestamp_millis(i64::from_be_bytes(*stamp.first_chunk()?))
}
