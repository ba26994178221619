//! Replies that the official facilitator cannot be made to give. The contracts cover the rest.

use std::sync::mpsc::{Receiver, channel};

use serde_json::json;

use super::*;
use crate::terms::tests::{payment, terms};

/// A request's path, `Authorization` header and body.
type Seen = (String, Option<String>, Value);

fn scripted(replies: Vec<(u16, Value)>) -> (Url, Receiver<Seen>) {
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let url = format!("http://{}/x402/", server.server_addr()).parse().unwrap();
    let (seen, requests) = channel();
    std::thread::spawn(move || {
        for (status, reply) in replies {
            let mut request = server.recv().unwrap();
            let bearer = request.headers().iter().find(|header| header.field.equiv("authorization"));
            let bearer = bearer.map(|header| header.value.to_string());
            let body = serde_json::from_reader(request.as_reader()).unwrap_or_default();
            seen.send((request.url().to_owned(), bearer, body)).ok();
            let response = tiny_http::Response::from_string(reply.to_string()).with_status_code(status);
            request.respond(response).unwrap();
        }
    });
    (url, requests)
}

fn supported(version: u8, network: &str) -> (u16, Value) {
    (200, json!({"kinds": [{"x402Version": version, "scheme": "exact", "network": network}]}))
}

fn connect(url: Url, key: Option<CdpKey>) -> Result<Facilitator, FacilitatorError> {
    Facilitator::connect(url, key, Network::Base, Duration::from_secs(60))
}

fn answering(replies: &[(u16, Value)]) -> Facilitator {
    connect(scripted([&[supported(2, "eip155:8453")], replies].concat()).0, None).unwrap()
}

#[test]
fn a_testnet_facilitator_or_a_wrong_key_is_found_on_connecting() {
    let error = |reply| connect(scripted(vec![reply]).0, None).unwrap_err();
    assert!(matches!(error(supported(1, "base-sepolia")), FacilitatorError::Unsupported(Network::Base)));
    assert!(matches!(error((401, json!("Unauthorized"))), FacilitatorError::Unauthorized));
    assert!(matches!(error((404, json!({}))), FacilitatorError::NoVerdict(404)));
}

#[test]
fn calls_carry_a_token_and_a_version_that_the_facilitator_speaks() {
    let payment = payment();
    let valid = json!({"isValid": true, "payer": payment.authorization.from});
    let (url, requests) = scripted(vec![supported(1, "base"), (200, valid)]);
    let key = CdpKey::new("key-1", &crate::cdp::tests::ed25519_secret().0).unwrap();
    assert_eq!(connect(url, Some(key)).unwrap().verify(&payment, &terms()).unwrap(), Verdict::Valid);
    let seen: Vec<Seen> = requests.iter().collect();
    assert_eq!([&seen[0].0, &seen[1].0], ["/x402/supported", "/x402/verify"]);
    assert!(seen.iter().all(|(_, bearer, _)| bearer.as_ref().unwrap().starts_with("Bearer ey")));
    assert_eq!(payment.version, Version::V2);
    assert_eq!(seen[1].2["paymentPayload"]["x402Version"], 1);
    assert_eq!(seen[1].2["paymentRequirements"]["maxAmountRequired"], "10000");
}

#[test]
fn only_a_verdict_about_this_payer_counts() {
    let verify = |status, reply| answering(&[(status, reply)]).verify(&payment(), &terms());
    let other = json!({"isValid": true, "payer": terms().pay_to});
    assert!(matches!(verify(200, other), Ok(Verdict::Invalid(_))));
    assert!(matches!(verify(200, json!({"isValid": true})), Ok(Verdict::Invalid(_))));
    let invalid = json!({"isValid": false, "invalidReason": "insufficient_funds"});
    assert_eq!(verify(400, invalid.clone()).unwrap(), Verdict::Invalid("insufficient_funds".into()));
    assert!(verify(500, invalid).is_err());
    assert!(verify(429, json!({"error": "slow down"})).is_err());
}

#[test]
fn a_failure_is_a_refusal_only_if_nothing_was_sent() {
    let (payment, hash) = (payment(), H256::repeat_byte(7));
    let settle = |replies: &[(u16, Value)]| answering(replies).settle(&payment, &terms()).unwrap();
    let failed = |status, reason: &str, transaction: Value| {
        (status, json!({"success": false, "errorReason": reason, "transaction": transaction}))
    };
    let pending = failed(200, "settlement_pending", json!(hash));
    let paid = (200, json!({"success": true, "transaction": hash, "payer": payment.authorization.from}));
    let refusal = failed(400, "insufficient_funds", json!(""));

    assert_eq!(settle(&[pending.clone(), paid]), Settlement::Paid(hash));
    assert_eq!(settle(std::slice::from_ref(&refusal)), Settlement::Refused("insufficient_funds".into()));
    let timed_out = failed(200, "Timed out\nwith args 0xsigned", json!(""));
    assert_eq!(settle(&[timed_out]), Settlement::Doubtful("Timed out".into()));
    for replies in [
        vec![pending, refusal],
        vec![failed(200, "invalid_exact_evm_nonce_already_used", json!(""))],
        vec![failed(200, "insufficient_funds", json!(hash))],
        vec![failed(500, "insufficient_funds", json!(""))],
        vec![(200, json!({"success": true, "transaction": hash, "payer": terms().pay_to}))],
    ] {
        assert!(matches!(settle(&replies), Settlement::Doubtful(_)), "{replies:?}");
    }
}
