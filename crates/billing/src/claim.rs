//! One process's hold on one payment.

use std::time::Duration;

use ring::digest::{Context, SHA256};
use tokio::task::JoinHandle;
use url::Url;
use wuzzy_store::{Db, payment_lease::Lease};
use wuzzy_x402::{Payment, Terms, Wallet};

use crate::ledger;

const RENEW_EVERY: Duration = Duration::from_secs(1);

/// The request that a payment or a sign-in came with. A signature names no request, so we bind it to one.
#[derive(Debug, Clone)]
pub struct Request {
    /// The URL that the buyer called.
    pub(crate) resource: Url,
    /// The same with the route's pattern for a path, so that the facilitator learns no index's name.
    pub(crate) generic_resource: String,
    pub(crate) route: String,
    pub(crate) hash: Vec<u8>,
}

impl Request {
    /// A call to `path`, which matched `pattern`, of the service that buyers know as `public_url`.
    pub fn new(public_url: &Url, method: &str, pattern: &str, path: &str, body: &[u8]) -> Self {
        let base = public_url.as_str().trim_end_matches('/');
        let mut resource = public_url.clone();
        resource.set_path(&format!("{}{path}", public_url.path().trim_end_matches('/')));
        Self {
            resource,
            generic_resource: format!("{base}{}", pattern.replace('{', ":").replace('}', "")),
            route: format!("{method} {pattern}"),
            hash: hash_parts(&[method.as_bytes(), path.as_bytes(), body]),
        }
    }

    /// Ties this request to the whole payment, so that only the same header can resume it.
    pub(crate) fn binding(&self, payment: &Payment) -> Vec<u8> {
        hash_payment(&self.hash, payment)
    }
}

/// Tells a payment's own header from any other with its nonce, whatever the request.
pub(crate) fn header_hash(payment: &Payment) -> Vec<u8> {
    hash_payment(&[], payment)
}

fn hash_payment(request_hash: &[u8], payment: &Payment) -> Vec<u8> {
    let digest = payment.authorization.digest(payment.network);
    let mut parts = vec![request_hash, digest.as_bytes(), &payment.signature];
    parts.extend(payment.ticket.as_deref().map(str::as_bytes));
    hash_parts(&parts)
}

fn hash_parts(parts: &[&[u8]]) -> Vec<u8> {
    let mut context = Context::new(&SHA256);
    for part in parts {
        context.update(&(part.len() as u64).to_be_bytes());
        context.update(part);
    }
    context.finish().as_ref().to_vec()
}

/// The sole right to work on a payment. It lapses a few seconds after it is dropped or the process dies.
pub struct Claim {
    pub(crate) lease: Lease,
    pub(crate) payment: Payment,
    pub(crate) generic_resource: String,
    db: Db,
    renewing: JoinHandle<()>,
}

impl Claim {
    pub(crate) fn hold(db: &Db, lease: Lease, payment: &Payment, request: &Request) -> Self {
        let renewing = tokio::spawn(keep_renewing(db.clone(), lease));
        let generic_resource = request.generic_resource.clone();
        Self { lease, payment: payment.clone(), generic_resource, db: db.clone(), renewing }
    }

    /// Lets go at once, so that the same request can be tried again. The payment stays bound to it.
    pub async fn release(&self) {
        self.renewing.abort();
        let released = async { ledger::release(&mut *self.db.conn().await?, self.lease).await };
        if let Err(error) = released.await {
            tracing::warn!(payment = self.lease.id, "a payment stays claimed until its lease ends: {error}");
        }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.renewing.abort();
    }
}

async fn keep_renewing(db: Db, lease: Lease) {
    loop {
        tokio::time::sleep(RENEW_EVERY).await;
        // A missed renewal is harmless: each later step checks that the lease is still ours.
        if let Ok(mut conn) = db.conn().await {
            ledger::renew(&mut conn, lease).await.ok();
        }
    }
}

/// Proof that the facilitator vouched for a claimed payment. Settling needs one.
pub struct VerifiedPayment {
    pub(crate) lease: Lease,
    pub(crate) payment: Payment,
    pub(crate) terms: Terms,
}

impl VerifiedPayment {
    /// The wallet that the caller has shown to be theirs.
    pub fn payer(&self) -> Wallet {
        self.payment.authorization.from
    }

    /// Its ledger row, by which an order is found again when the payment settles.
    pub fn lease(&self) -> Lease {
        self.lease
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn urls_follow_the_public_address_and_the_facilitator_sees_no_slug() {
        let public = "https://wuzzy.example/api/".parse().unwrap();
        let request = Request::new(&public, "POST", "/indexes/{reference}/urls", "/indexes/secret/urls", b"");
        assert_eq!(request.resource.as_str(), "https://wuzzy.example/api/indexes/secret/urls");
        assert_eq!(request.generic_resource, "https://wuzzy.example/api/indexes/:reference/urls");
    }

    #[test]
    fn moving_bytes_between_parts_changes_the_hash() {
        assert_ne!(hash_parts(&[b"/a", b"b"]), hash_parts(&[b"/ab", b""]));
    }
}
