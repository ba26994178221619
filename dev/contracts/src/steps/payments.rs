//! Quotes, receipts, the official clients, and payments that are not what was asked for.

use std::{
    io::{Read, Write},
    net::{Shutdown, TcpStream},
};

use base64::{Engine, engine::general_purpose::STANDARD};
use cucumber::{given, then, when};
use serde_json::{Value, json};
use wuzzy_testkit::{Answer, Call, run, tools, wait_until};
use wuzzy_x402::{Header, Micros, PAYMENT_REQUIRED, Payment, Receipt, Version};

use super::market::chain;
use crate::World;

fn decode(header: &str) -> Value {
    serde_json::from_slice(&STANDARD.decode(header).expect("base64")).expect("JSON")
}

/// Rewrites the JSON inside the signed request's header.
fn edit_header(world: &mut World, edit: impl FnOnce(&mut Value)) {
    let signed = world.market().signed();
    let Header { name, value } = signed.credential.clone().expect("a credential");
    let mut message = decode(&value);
    edit(&mut message);
    world.keep_signed(signed.with(Header { name, value: STANDARD.encode(message.to_string()) }));
}

#[given(regex = r#"^the global index has a page about "(.*)"$"#)]
fn global_page(world: &mut World, topic: String) {
    world.site().page(&format!("/{topic}"), &topic, &format!("All about the {topic}."));
    world.wuzzy().cli(&["crawl", &world.site().url(&format!("/{topic}"))]).succeeds();
    world.wuzzy().cli(&["embed"]).succeeds();
}

#[when(
    regex = r"^the official version (\d) client (pays|signs|signs in|collects) as (\w+)( from the smart wallet|) for ([A-Z]+ /.*)$"
)]
fn official_client(
    world: &mut World,
    version: String,
    action: String,
    name: String,
    smart: String,
    call: String,
) {
    let call = world.call(&call);
    let key = match name.as_str() {
        "walletOwner" => chain().account(&name).key.clone(),
        name => world.buyer(name).key.reveal(),
    };
    let mut client = tools::node("chain");
    client.args(["pay.mjs", "--version", &version, "--key", &key]);
    match action.as_str() {
        "signs" => client.arg("--sign-only"),
        "signs in" => client.arg("--sign-in"),
        "collects" => {
            let Header { name, value } = world.market().signed().credential.expect("a payment");
            client.args(["--sign-in", "--header", &format!("{name}: {value}")])
        }
        _ => &mut client,
    };
    if !smart.is_empty() {
        client.args(["--from", &chain().smart_wallet]);
    }
    let outcome =
        run(client.arg(&call.method).arg(world.api().url(&call.path)).args(&call.body)).succeeds().json();
    if action == "signs" {
        let value = outcome["payment"]["value"].as_str().expect("a payment").to_owned();
        let name = Payment::decode(&value).expect("a payment").version.payment_header();
        world.keep_signed(call.with(Header { name, value }));
        return;
    }
    let headers = outcome["headers"].as_object().expect("headers").iter();
    world.receive(Answer {
        status: outcome["status"].as_u64().expect("a status") as u16,
        headers: headers
            .map(|(name, value)| (name.parse().unwrap(), value.as_str().unwrap().parse().unwrap()))
            .collect(),
        text: outcome["body"].to_string(),
    });
}

#[when(regex = r"^(\w+) sends payments that are (.+)$")]
fn sends_wrong_payments(world: &mut World, name: String, faults: String) {
    for fault in faults.split(", ") {
        signs_wrongly(world, name.clone(), fault.into(), r#"POST /search with `{"query": "heron"}`"#.into());
        let answer = world.market().signed().send(&world.api().origin).expect("the API answers");
        world.market().answers.push(answer);
    }
}

#[when(regex = r"^(\w+) signs a payment that is (.+?) for ([A-Z]+ /.*)$")]
fn signs_wrongly(world: &mut World, name: String, fault: String, call: String) {
    let (call, bob) = (world.call(&call), world.buyer("bob").key.wallet());
    let quote = world.quote_for(&call, Version::V2);
    let header = world.buyer(&name).sign_changed(&quote, |authorization| match fault.as_str() {
        "a millionth short" => authorization.value -= 1,
        "a millionth over" => authorization.value += 1,
        "made out to bob" => authorization.to = bob,
        "drawn on bob" => authorization.from = bob,
        "expired" => authorization.valid_before = 1,
        "good for a year" => authorization.valid_before += 365 * 86_400,
        "good for only three minutes" => authorization.valid_before -= 1680,
        other => panic!("no payment is {other}"),
    });
    world.keep_signed(call.with(header));
}

/// Sends a payment on today's terms with the payer and nonce of the signed request's, which stays the signed one.
#[when(regex = r"^(\w+) (?:sends|forges) a correction of it for ([A-Z]+ /.*)$")]
fn corrects(world: &mut World, name: String, call: String) {
    let outdated = world.market().signed().credential.expect("a payment").value;
    let outdated = Payment::decode(&outdated).expect("a payment").authorization;
    let quote = world.quote_for(&Call::new("POST", "/search", "{}"), Version::V2);
    let header = world.buyer(&name).sign_changed(&quote, |authorization| {
        (authorization.from, authorization.nonce) = (outdated.from, outdated.nonce);
    });
    let call = world.call(&call).with(header);
    world.send_call(&call);
}

#[then("a query reaches the embedding service")]
fn query_embedded(world: &mut World) {
    wait_until("a query to be embedded", || world.site().hits("/v1/embeddings") > 0);
}

#[then("no query has reached the embedding service")]
fn no_query_embedded(world: &mut World) {
    assert_eq!(world.site().hits("/v1/embeddings"), 0);
}

#[when(regex = r"^the header's (\S+) is changed to `(.*)`$")]
fn header_changed(world: &mut World, field: String, value: String) {
    let value = serde_json::from_str(&world.fill_names(&value)).expect("JSON");
    edit_header(world, |message| *field.split('.').fold(message, |parent, name| &mut parent[name]) = value);
}

#[when("the header's hex is put in upper case")]
fn header_recased(world: &mut World) {
    edit_header(world, |message| {
        for pointer in ["/payload/signature", "/payload/authorization/nonce", "/payload/authorization/from"] {
            let field = message.pointer_mut(pointer).expect("a payment");
            *field = format!("0x{}", field.as_str().expect("hex")[2..].to_uppercase()).into();
        }
    });
}

#[when(regex = r#"^([A-Z]+ /.*) is sent with the header "(\S+): (.*)"$"#)]
fn sent_with_header(world: &mut World, call: String, name: String, value: String) {
    let call = world.call(&call);
    world.answer = world.api().send(&call.method, &call.path, &[(&name, &value)], call.body.as_deref());
}

#[when("the signed request is sent with a malformed sign-in")]
fn with_bad_sign_in(world: &mut World) {
    let Call { method, path, body, credential } = world.market().signed();
    let Header { name, value } = credential.expect("a payment");
    world.answer =
        world.api().send(&method, &path, &[(name, &value), ("sign-in-with-x", "?")], body.as_deref());
}

#[when("the signed request is sent without its last byte")]
fn cut_short(world: &mut World) {
    let Call { method, path, body, credential } = world.market().signed();
    let (body, Header { name, value }) = (body.expect("a body"), credential.expect("a payment"));
    let host = world.api().origin.replace("http://", "");
    let mut stream = TcpStream::connect(&host).expect("the API listens");
    let head = format!("host: {host}\r\n{name}: {value}\r\ncontent-length: {}", body.len());
    write!(stream, "{method} {path} HTTP/1.1\r\n{head}\r\n\r\n{}", &body[..body.len() - 1]).unwrap();
    stream.shutdown(Shutdown::Write).unwrap();
    let mut reply = String::new();
    stream.read_to_string(&mut reply).unwrap();
    assert!(reply.contains("cut short"), "{reply}");
}

/// The chain shows the authorization and the signature, and any quote gives the rest.
#[when(regex = r"^a stranger rebuilds the header and guesses at the queries (.+)$")]
fn stranger_guesses(world: &mut World, queries: String) {
    let Header { name, value } = world.market().signed().credential.expect("a payment");
    let mut message = decode(&value);
    let search = |query| Call::new("POST", "/search", &format!(r#"{{"query": "{query}"}}"#));
    let origin = world.api().origin.clone();
    if let Some(accepted) = message.get_mut("accepted") {
        let quoted = search("anything").send(&origin).expect("the API answers");
        *accepted = decode(quoted.header(PAYMENT_REQUIRED).expect("a quote"))["accepts"][0].take();
    }
    let header = Header { name, value: STANDARD.encode(message.to_string()) };
    let guess = |query| search(query).with(header.clone()).send(&origin).expect("the API answers");
    world.market().answers = queries.split(", ").map(guess).collect();
}

#[then("every guess gets the same 402")]
fn guesses_refused(world: &mut World) {
    let answers = &world.market().answers;
    let errors: Vec<_> = answers.iter().map(|answer| answer.json()["error"].take()).collect();
    assert!(answers.iter().all(|answer| answer.status == 402), "{answers:?}");
    assert!(errors.iter().all(|error| *error == errors[0]), "{errors:?}");
}

#[when("ten copies of the signed request are sent at once to two API processes")]
fn ten_copies(world: &mut World) {
    let copies = vec![world.market().signed(); 10];
    world.send_at_once(&copies);
}

#[then(regex = r"^every copy gets the same (\d+) and the same receipt$")]
fn same_answers(world: &mut World, status: u16) {
    let answers = &world.market().answers;
    let seen =
        |answer: &Answer| (answer.status, answer.text.clone(), answer.header("payment-response").map(decode));
    assert!(answers[0].status == status && seen(&answers[0]).2.is_some(), "{:?}", answers[0]);
    answers.iter().for_each(|answer| assert_eq!(seen(answer), seen(&answers[0])));
}

#[then(regex = r"^the quoted price is (\$[\d.]+)$")]
fn quoted_price(world: &mut World, price: Micros) {
    assert_eq!(
        world.answer.json()["accepts"][0]["maxAmountRequired"],
        price.0.to_string(),
        "{:?}",
        world.answer
    );
}

#[then(regex = r#"^the quote (is for|is on|describes) "(.*)"$"#)]
fn quote_says(world: &mut World, relation: String, text: String) {
    let field = match relation.as_str() {
        "is for" => "resource",
        "is on" => "network",
        _ => "description",
    };
    assert_eq!(world.answer.json()["accepts"][0][field], text, "{:?}", world.answer);
}

#[then(regex = r#"^the answer leads with "(.*)"$"#)]
fn leads_with(world: &mut World, url: String) {
    assert_eq!(world.answer.json()["results"][0]["url"], world.fill(&url), "{:?}", world.answer);
}

#[then(regex = r"^the version 2 quote has (\S+) `(.*)`$")]
fn quote_has(world: &mut World, field: String, expected: Value) {
    let quote = decode(world.answer.header(PAYMENT_REQUIRED).expect("a version 2 quote"));
    assert_eq!(quote.pointer(&format!("/{}", field.replace('.', "/"))), Some(&expected), "{quote}");
}

#[then(regex = r#"^the response header (\S+) holds "(.*)"$"#)]
fn header_holds(world: &mut World, name: String, text: String) {
    assert!(world.answer.header(&name).is_some_and(|value| value.contains(&text)), "{:?}", world.answer);
}

#[then(regex = r"^the header (\S+) is a receipt on (\S+) for a transaction that succeeded$")]
fn receipt_is_real(world: &mut World, name: String, network: String) {
    let receipt =
        Receipt::decode(world.answer.header(&name).expect("a receipt")).expect("a readable receipt");
    assert_eq!((receipt.success, receipt.network), (true, network));
    assert_eq!(chain().rpc("eth_getTransactionReceipt", json!([receipt.transaction]))["status"], "0x1");
}

#[then(regex = r#"^the facilitator never saw "(.*)"$"#)]
fn facilitator_never_saw(world: &mut World, text: String) {
    let text = world.fill_names(&text);
    let seen = ["/verify", "/settle"].map(|path| world.market().facilitator().requests(path)).concat();
    assert!(!seen.is_empty(), "the facilitator saw nothing at all");
    assert!(!seen.iter().any(|seen| String::from_utf8_lossy(&seen.body).to_lowercase().contains(&text)));
}

#[then("neither the log nor the ledger holds the signature")]
fn signature_not_kept(world: &mut World) {
    let header = world.market().signed().credential.expect("a payment").value;
    let signature = Payment::decode(&header).expect("a payment").signature.to_string();
    let kept = world.api().process.stderr() + &world.wuzzy().db().execute("TABLE payments");
    assert!(
        kept.contains("POST /search") && !kept.contains(&header) && !kept.contains(&signature[2..66]),
        "{kept}"
    );
}

#[then("every call to the facilitator carried a token for that call alone")]
fn tokens(world: &mut World) {
    let facilitator = world.market().facilitator();
    for path in ["/supported", "/verify", "/settle"] {
        let seen = facilitator.requests(path).pop().expect("a call");
        let claims = seen.headers["authorization"].split('.').nth(1).expect("a JWT");
        let claims = base64::engine::general_purpose::URL_SAFE_NO_PAD.decode(claims).expect("base64");
        let claims: Value = serde_json::from_slice(&claims).expect("JSON");
        assert_eq!(claims["uris"], json!([format!("{} {}{path}", seen.method, seen.headers["host"])]));
    }
}
