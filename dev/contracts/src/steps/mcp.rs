//! The MCP tools, at `POST /mcp` and through `wuzzy-agent mcp`.

use std::{
    fs,
    os::unix::fs::MetadataExt,
    path::Path,
    sync::atomic::{AtomicU32, Ordering::Relaxed},
    thread::sleep,
    time::Duration,
};

use base64::{Engine, engine::general_purpose::STANDARD};
use cucumber::{gherkin::Step, given, then, when};
use serde_json::{Map, Value, json};
use wuzzy_testkit::{Mcp, Server, ToolReply, tool_reply};
use wuzzy_x402::{Micros, Quote};

use super::buyer::agent;
use crate::World;

#[derive(Default)]
struct Model {
    local: Option<Mcp>,
    /// The `params` and the `result` of the last hosted call.
    params: Value,
    result: Value,
    reply: Option<ToolReply>,
    /// What `{then}` stands for.
    noted_time: String,
}

#[given("a manual with no sitemap, whose pages link to each other")]
fn manual(world: &mut World) {
    let site = world.site();
    site.page(
        "/manual/",
        "Skiff",
        "Start with <a href=sails>sails</a>, or read <a href=/blog/regatta>the blog</a>.",
    );
    site.page("/manual/sails", "Sails", "Hoist the mainsail first. Then see <a href=reefing>reefing</a>.");
    site.page("/manual/reefing", "Reefing", "Take in a reef when the wind passes <b>eighteen knots</b>.");
    site.page("/blog/regatta", "Regatta", "We came last in the regatta.");
}

/// Every call has a new id, as a client's retry has.
fn send(api: &Server, params: &Value) -> Value {
    static ID: AtomicU32 = AtomicU32::new(1);
    let message =
        json!({"jsonrpc": "2.0", "id": ID.fetch_add(1, Relaxed), "method": "tools/call", "params": params});
    api.post("/mcp", &message).expect(200).json()["result"].take()
}

fn call_hosted(world: &mut World, params: Value) {
    let result = send(world.api(), &params);
    hear(world, tool_reply(&result));
    let model = world.state::<Model>();
    (model.params, model.result) = (params, result);
}

/// Keeps a reply, and as `{slug}` the index that it is about.
fn hear(world: &mut World, reply: ToolReply) {
    if let Some((_, rest)) = reply.as_deref().unwrap_or_default().split_once("\nIndex ") {
        world.market().index = json!({"slug": rest.split(' ').next()});
    }
    world.state::<Model>().reply = Some(reply);
}

fn arguments(world: &mut World, text: &str) -> Value {
    let text = text.replace("{then}", &world.state::<Model>().noted_time);
    serde_json::from_str(&world.fill_names(&text)).expect("JSON")
}

#[given("the model notes the time")]
fn notes_time(world: &mut World) {
    // Times of fetches are whole seconds, so a second passes on each side.
    sleep(Duration::from_secs(1));
    world.state::<Model>().noted_time = world.wuzzy().db().execute("SELECT to_json(now()) #>> '{}'");
    sleep(Duration::from_secs(1));
}

/// Someone with a name pays what is asked, as an x402 client does.
#[when(regex = r"^(\w+) calls the hosted (\w+) with `(.*)`$")]
fn calls(world: &mut World, name: String, tool: String, given: String) {
    let mut params = json!({"name": tool, "arguments": arguments(world, &given)});
    call_hosted(world, params.clone());
    let quote = world.state::<Model>().result["structuredContent"].clone();
    if name != "anyone" && !quote.is_null() {
        let quote = Quote::read(Some(&STANDARD.encode(quote.to_string())), b"").expect("a quote");
        let payment = STANDARD.decode(world.buyer(&name).sign(&quote).value).expect("base64");
        params["_meta"]["x402/payment"] = serde_json::from_slice(&payment).expect("JSON");
        call_hosted(world, params);
    }
}

#[when(regex = r"^the hosted verify is given a result with (\d+) passages, each under another attestation$")]
fn many_attestations(world: &mut World, count: u64) {
    let found =
        world.api().post("/search", &json!({"query": "read event logs", "maxBytes": 1000})).expect(200);
    let mut result = found.json()["results"][0].take();
    let passage = |number| {
        let mut passage = result["passages"][0].clone();
        passage["proof"]["attestationUid"] = format!("0x{number:064x}").into();
        passage
    };
    result["passages"] = (1..=count).map(passage).collect();
    call_hosted(world, json!({"name": "verify", "arguments": {"receipt": result.to_string()}}));
}

#[when(regex = r"^that payment is sent to the hosted (\w+) with `(.*)`$")]
fn payment_sent(world: &mut World, tool: String, given: String) {
    let meta = world.state::<Model>().params["_meta"].clone();
    let params = json!({"name": tool, "arguments": arguments(world, &given), "_meta": meta});
    call_hosted(world, params);
}

#[when(regex = r"^the hosted (\w+) is called with `(.*)` and the payment `(.*)`$")]
fn odd_payment(world: &mut World, tool: String, given: String, payment: String) {
    world.state::<Model>().params = json!({"_meta": {"x402/payment": arguments(world, &payment)}});
    payment_sent(world, tool, given);
}

#[then("another API process gives the same result for that call, with its arguments in another order")]
fn retried(world: &mut World) {
    let second = world.wuzzy().api();
    let Model { params, result, .. } = world.state::<Model>();
    let reversed =
        Map::from_iter(params["arguments"].as_object().expect("arguments").clone().into_iter().rev());
    params["arguments"] = reversed.into();
    assert_eq!(send(&second, params), *result);
}

#[when(regex = r"^a model calls (\w+) with `(.*)`$")]
fn calls_locally(world: &mut World, tool: String, given: String) {
    let (mut command, given) = (agent(world, "mcp --max-price 1"), arguments(world, &given));
    let reply =
        world.state::<Model>().local.get_or_insert_with(|| Mcp::start(&mut command)).call(&tool, given);
    hear(world, reply);
}

#[then(regex = r#"^the tool (says|fails with|does not say) "(.*)"$"#)]
fn says(world: &mut World, verb: String, text: String) {
    let text = world.fill_names(&text);
    let reply = world.state::<Model>().reply.as_ref().expect("an earlier step calls a tool");
    let holds = match (verb.as_str(), reply) {
        ("says", Ok(reply)) | ("fails with", Err(reply)) => reply.contains(&text),
        ("does not say", Ok(reply) | Err(reply)) => !reply.contains(&text),
        _ => false,
    };
    assert!(holds, "{reply:#?}");
}

#[then(regex = r#"^the tool asks for (\$\S+), saying "(.*)"$"#)]
fn asks(world: &mut World, price: Micros, reason: String) {
    let result = &world.state::<Model>().result;
    let (quote, text) = (&result["structuredContent"], tool_reply(result).expect_err("a quote is a failure"));
    assert_eq!(
        (&quote["x402Version"], &quote["accepts"][0]["amount"]),
        (&json!(2), &json!(price.0.to_string()))
    );
    assert!(quote["error"].as_str().is_some_and(|error| error.contains(&reason)), "{quote}");
    assert_eq!(serde_json::from_str::<Value>(&text).expect("JSON"), *quote);
}

#[then(regex = r"^the result's _meta has `(.*)`$")]
fn meta_has(world: &mut World, text: String) {
    let meta = &world.state::<Model>().result["_meta"];
    assert!(meta.to_string().contains(&text), "{meta}");
}

/// The hosted server attaches the file, and the local one names where it is.
#[when(regex = r"^the proof that the tool gave is kept as (\S+)$")]
fn keeps_proof(world: &mut World, file: String) {
    let Model { result, reply, .. } = world.state::<Model>();
    let text = reply.clone().expect("an earlier step calls a tool").expect("it succeeded");
    let proof = match text.split_once(" is saved as ") {
        Some((_, rest)) => {
            let path = Path::new(rest.split_once(". ").expect("a sentence").0);
            let folder = path.parent().and_then(|folder| folder.metadata().ok()).expect("its folder");
            assert_eq!(folder.mode() & 0o077, 0, "others can read {}", path.display());
            fs::read_to_string(path).expect("the file")
        }
        None => result["content"][1]["resource"]["text"].as_str().expect("an attachment").to_owned(),
    };
    assert!(proof.len() < 6000 && !text.contains("0x"), "{text}\n{proof}");
    fs::write(world.wuzzy().folder().join(file), proof).expect("the folder is writable");
}

#[then(regex = r"^nothing has asked the site for (\S+)$")]
fn never_fetched(world: &mut World, path: String) {
    assert_eq!(world.site().hits(&path), 0);
}

/// Each row has headers, a body, the status, and a part of the answer. `META` is what 2026-07-28 puts in `params`.
#[then("POST /mcp answers so:")]
fn protocol(world: &mut World, step: &Step) {
    const META: &str = r#""_meta": {"io.modelcontextprotocol/protocolVersion": "2026-07-28",
                                    "io.modelcontextprotocol/clientCapabilities": {}}"#;
    for row in &step.table().expect("a table").rows {
        let written = row[0].replace("{api}", &world.api().origin);
        let headers = Vec::from_iter(written.split_whitespace().filter_map(|header| header.split_once('=')));
        let body = row[1].replace("META", META).replacen('{', r#"{"jsonrpc": "2.0", "#, 1);
        let answer = world.api().send("POST", "/mcp", &headers, Some(&body));
        let is_right = answer.status.to_string() == row[2]
            && answer.text.contains(&row[3])
            && answer.text.is_empty() == row[3].is_empty();
        assert!(is_right && answer.header("mcp-session-id").is_none(), "{row:?}: {answer:?}");
    }
}

#[then("the MCP address that it printed answers a search")]
fn printed(world: &mut World) {
    let api = world.api();
    let line =
        std::iter::repeat_with(|| api.process.line()).find(|line| line.starts_with("MCP:")).expect("a line");
    let pasted: Value = serde_json::from_str(&line["MCP:".len()..]).expect("JSON");
    assert_eq!(pasted["mcpServers"]["wuzzy"]["url"], api.url("/mcp"));
    let found = tool_reply(&send(api, &json!({"name": "search", "arguments": {"query": "content hash"}})));
    assert!(found.as_ref().is_ok_and(|text| text.contains("/manual/")), "{found:?}");
}
