//! Replies that the official facilitator cannot be made to give. The contracts cover the rest.

use std::sync::mpsc::{Receiver, channel};

use ethers_core::types::H256;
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
    assert!(matches!(error((401, json!("Unauthorized"))), FacilitatorError::Unauthorized(_)));
    assert!(matches!(error((404, json!({}))), FacilitatorError::NoVerdict(said) if said == "HTTP 404"));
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
fn a_verdict_counts_unless_it_names_another_payer() {
    let verify = |status, reply| answering(&[(status, reply)]).verify(&payment(), &terms());
    let invalid = |reason: &str| json!({"isValid": false, "invalidReason": reason});
    assert!(matches!(
        verify(200, json!({"isValid": true, "payer": terms().pay_to})),
        Ok(Verdict::Invalid(_))
    ));
    assert_eq!(verify(200, json!({"isValid": true})).unwrap(), Verdict::Valid);
    for (status, reason) in
        [(400, "insufficient_funds"), (403, "kyt_risk_detected"), (400, "invalid_payload")]
    {
        let verdict = verify(status, invalid(reason));
        assert!(matches!(verdict, Ok(Verdict::Invalid(failure)) if failure.reason == reason), "{reason}");
    }
    for (status, reply, is_operators) in [
        (500, invalid("insufficient_funds"), false),
        (400, invalid("node_failure"), false),
        (429, json!({"error": "slow down"}), false),
        (400, invalid("amount_too_low"), true),
        (402, json!({"errorType": "payment_method_required"}), true),
    ] {
        assert_eq!(verify(status, reply.clone()).unwrap_err().is_operators(), is_operators, "{reply}");
    }
}

fn settle(payment: &Payment, reply: (u16, Value)) -> Result<Settlement, FacilitatorError> {
    answering(&[reply]).settle(payment, &terms(), Duration::from_secs(60))
}

fn failed(status: u16, reason: &str, transaction: Value) -> (u16, Value) {
    (status, json!({"success": false, "errorReason": reason, "transaction": transaction}))
}

#[test]
fn a_failure_is_a_refusal_only_if_nothing_was_sent() {
    let (payment, hash) = (payment(), H256::repeat_byte(7));
    let paid = settle(&payment, (200, json!({"success": true, "transaction": hash})));
    assert_eq!(paid.unwrap(), Settlement::Paid(hash));
    let refused = settle(&payment, failed(400, "insufficient_funds", json!("")));
    assert!(matches!(refused, Ok(Settlement::Refused(failure)) if failure.reason == "insufficient_funds"));
    for (reply, named) in [
        (failed(500, "settlement_pending", json!(hash)), Some(hash)),
        (failed(200, "invalid_exact_evm_nonce_already_used", json!("")), None),
        (failed(200, "insufficient_funds", json!(hash)), Some(hash)),
        (failed(200, "invalid_network", json!(hash)), Some(hash)),
        (failed(500, "insufficient_funds", json!("")), None),
        ((200, json!({"success": true, "transaction": hash, "payer": terms().pay_to})), Some(hash)),
    ] {
        let settlement = settle(&payment, reply.clone());
        assert!(matches!(settlement, Ok(Settlement::Doubtful(_, kept)) if kept == named), "{reply:?}");
    }
    for (reply, is_operators) in [
        (failed(400, "invalid_exact_evm_payload_authorization_to_address_kyt", json!("")), true),
        ((400, json!({"errorType": "invalid_request"})), true),
        ((401, json!("Unauthorized")), true),
        ((409, json!({"errorType": "already_exists"})), false),
        ((502, json!({"errorType": "bad_gateway"})), false),
    ] {
        assert_eq!(settle(&payment, reply.clone()).unwrap_err().is_operators(), is_operators, "{reply:?}");
    }
}

#[test]
fn messages_are_quoted_without_the_signature() {
    let payment = payment();
    let message = format!("bad value {}\nat https://node.example/key", payment.signature);
    let reply = json!({"errorType": "invalid_request", "errorMessage": message, "correlationId": "41de-IAD"});
    let said = settle(&payment, (400, reply)).unwrap_err().to_string();
    let expected =
        "HTTP 400, errorType: invalid_request, errorMessage: bad value 0x…, correlationId: 41de-IAD";
    assert!(said.ends_with(expected), "{said}");
}
