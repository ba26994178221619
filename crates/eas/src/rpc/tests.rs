use std::sync::{Arc, Mutex};

use super::*;

/// A node that answers each call by `rule`, which gets its number from 0 and its parameters.
fn node(timeout: Duration, rule: impl Fn(usize, &Value) -> (u16, String) + Send + 'static) -> Rpc {
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let url = format!("http://{}/v2/secret-key", server.server_addr()).parse().unwrap();
    std::thread::spawn(move || {
        for (number, mut request) in server.incoming_requests().enumerate() {
            let call: Value = serde_json::from_reader(request.as_reader()).unwrap();
            let (status, body) = rule(number, &call["params"]);
            request.respond(tiny_http::Response::from_string(body).with_status_code(status)).ok();
        }
    });
    Rpc::with_timeout(url, timeout)
}

fn error(code: i64, message: &str) -> String {
    json!({"error": {"code": code, "message": message}}).to_string()
}

/// Asks for a receipt from a node that gives this answer first, and then says that there is none.
fn answered(status: u16, body: &str) -> Result<Option<TransactionReceipt>, RpcError> {
    let first = (status, body.to_owned());
    let rule =
        move |number, _: &Value| if number == 0 { first.clone() } else { (200, r#"{"result":null}"#.into()) };
    node(TIMEOUT, rule).receipt(H256::zero())
}

#[test]
fn only_a_null_result_means_that_there_is_none() {
    assert!(answered(200, r#"{"id":1,"result":null}"#).unwrap().is_none());
    for body in ["{}", "[]", "<html>", "", r#"{"result":7}"#] {
        assert!(matches!(answered(200, body), Err(RpcError::Malformed { .. })), "{body}");
    }
}

#[test]
fn a_busy_or_lagging_node_is_asked_again_and_one_that_refuses_is_not() {
    for (status, body) in [
        (503, String::new()),
        (429, String::new()),
        (200, error(-32005, "slow down")),
        (200, error(-32016, "over rate limit")),
        (200, error(-32000, "header not found")),
        (400, error(-32019, "block is out of range")),
    ] {
        assert!(answered(status, &body).unwrap().is_none(), "{status} {body}");
    }
    let refusal = answered(400, &error(-32000, "no\nway")).unwrap_err();
    assert!(matches!(&refusal, RpcError::Refused { message, .. } if message == "noway"));
}

#[test]
fn retries_end_with_the_timeout() {
    let busy = node(Duration::from_millis(250), |_, _| (429, String::new()));
    assert!(matches!(busy.chain_id(), Err(RpcError::Unavailable { .. })));
}

#[test]
fn errors_leave_out_the_key_in_the_url() {
    let error = answered(401, "who are you?").unwrap_err().to_string();
    assert!(error.contains("127.0.0.1") && error.contains("401") && !error.contains("secret"), "{error}");
}

#[test]
fn each_block_is_searched_once_whatever_the_nodes_limit() {
    for (limit, refusal) in [
        (200, (413, error(-32614, "eth_getLogs is limited to a 200 range"))),
        (10, (400, error(-32600, "upgrade your plan"))),
        (7, (200, error(-32005, "block range too large"))),
        (5, (500, error(-32020, "backend response too large"))),
        (3, (413, String::new())),
    ] {
        let searched = Arc::new(Mutex::new(Vec::new()));
        let seen = searched.clone();
        let rpc = node(TIMEOUT, move |_, params| {
            let block = |name| U64::deserialize(&params[0][name]).unwrap().as_u64();
            let (first, last) = (block("fromBlock"), block("toBlock"));
            if last - first >= limit {
                return (refusal.0, refusal.1.clone());
            }
            seen.lock().unwrap().extend((first..=last).rev());
            (200, r#"{"result":[]}"#.into())
        });
        let oldest = 5000 - limit * 4;
        assert_eq!(rpc.newest_log(&Filter::new(), oldest..=5000).unwrap(), None);
        assert_eq!(*searched.lock().unwrap(), Vec::from_iter((oldest..=5000).rev()), "{limit}");
    }
    let refusing = node(TIMEOUT, |_, _| (200, error(-32601, "no such method")));
    assert!(matches!(refusing.newest_log(&Filter::new(), 0..=5000), Err(RpcError::Refused { .. })));
}
