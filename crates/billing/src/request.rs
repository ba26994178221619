//! The request that a payment came with, and the hashes that bind the two.

use ring::digest::{Context, SHA256};
use url::Url;
use wuzzy_x402::Payment;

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
