use serde_json::json;
use wuzzy_testkit::{Chain, Server, Wuzzy, repository, run, tools};

use super::{ANSWER, Market, QUESTION, documentation};

const CHECKS: &str = "not_a_server_error,status_code_conformance,content_type_conformance,\
                      response_headers_conformance,response_schema_conformance,\
                      negative_data_rejection,unsupported_method";

/// The official library accepts each paid route's listing, and real answers fit its output schema.
pub fn bazaar() -> anyhow::Result<()> {
    let (market, site) = (Market::open(), documentation());
    let urls = [site.url(ANSWER)];
    market.wuzzy.cli(&["crawl", &urls[0], "--max", "1"]).succeeds();
    market.wuzzy.cli(&["embed"]).succeeds();
    for (path, body) in [
        ("/search", json!({"query": QUESTION})),
        ("/contents", json!({"urls": urls})),
        ("/changes", json!({"since": "1d"})),
        ("/indexes", json!({"urls": urls, "name": "docs"})),
        ("/indexes/docs/urls", json!({"urls": urls})),
    ] {
        let quote = market.api.post(path, &body).expect(402);
        let paid = market.chain.pay(2, "alice", &["POST", &market.api.url(path), &body.to_string()]);
        assert!(paid["receipt"]["success"] == true, "{paid}");
        let header = quote.header("payment-required").expect("a version 2 quote");
        run(tools::node("buyer").args(["bazaar.mjs", header, &paid["body"].to_string()])).succeeds();
    }
    Ok(())
}

/// Requests generated from `/openapi.json` get no 5xx and no answer that it does not describe, with the meter off
/// and on. No worker runs, so no generated URL is ever fetched.
pub fn schemathesis() -> anyhow::Result<()> {
    let bin = tools::python("schemathesis", &["schemathesis==4.32.5"]);
    let (chain, site, mut wuzzy) = (Chain::start(), documentation(), Wuzzy::new());
    wuzzy.use_chain(&chain).set("WEB_SEARCH_ENABLED", "true").set("WEB_SEARCH_RATE_LIMIT", "100000");
    wuzzy.cli(&["crawl", &site.url("/")]);
    wuzzy.cli(&["embed"]).succeeds();
    wuzzy.cli(&["attest", "--merkle", "--register"]).succeeds();
    // No generated reference names an index, and a 404 would hide the rest of a route.
    let (settings, parameters) =
        (wuzzy.folder().join("schemathesis.toml"), "[parameters]\n\"path.reference\" = \"global\"\n");
    std::fs::write(&settings, parameters)?;
    let fuzz = |wuzzy: &Wuzzy, api: &Server, examples: &str| {
        let mut fuzzer = tools::command(&bin, "schemathesis");
        fuzzer
            .current_dir(wuzzy.folder())
            .env("NO_PROXY", "127.0.0.1")
            .args(["run", &api.url("/openapi.json")]);
        fuzzer.args(["--checks", CHECKS, "--max-examples", examples, "--seed", "1", "--max-redirects", "0"]);
        let report =
            run(fuzzer.args(["--phases", "examples,coverage,fuzzing", "--suppress-health-check", "all"]));
        println!(
            "{}",
            report.succeeds().stdout.lines().find(|line| line.contains(" generated, ")).unwrap_or_default()
        );
    };

    let api = wuzzy.api();
    let (docs, owner) = (json!({"reference": "docs"}), &chain.account("alice").address);
    let order =
        json!({"urls": ["https://a.test/"], "name": "docs", "readPolicy": "allowlist", "owner": owner});
    let calls = json!([
        ["POST", "/search", {}, {"query": QUESTION}, 200],
        ["POST", "/contents", {}, {"urls": [site.url(ANSWER)]}, 200],
        ["POST", "/changes", {}, {"since": "1d"}, 200],
        ["GET", "/indexes/{reference}/sites", {"reference": "global"}, null, 200],
        ["POST", "/indexes", {}, order, 201],
        ["POST", "/indexes/{reference}/urls", docs, {"urls": ["https://b.test/"]}, 200],
        ["PUT", "/indexes/{reference}/allowlist", docs, {"allowlist": [owner]}, 200],
        ["GET", "/indexes/{reference}", docs, null, 200],
        ["DELETE", "/indexes/{reference}", docs, null, 200],
    ]);
    let mut python = tools::command(&bin, "python");
    python
        .current_dir(wuzzy.folder())
        .env("NO_PROXY", "127.0.0.1")
        .arg(repository("dev/peers/buyer/conformance.py"));
    run(python.args([&api.origin, &calls.to_string()])).succeeds();
    fuzz(&wuzzy, &api, "25");

    // With the meter on, a request with no body is a catalog's probe, and is refused with a quote.
    let refusals = "[checks.negative_data_rejection]\nexpected-statuses = [400, 401, 402, 403, 404, 405, 409, 415, 429]\n";
    std::fs::write(&settings, [parameters, refusals].concat())?;
    let api = wuzzy.set("X402_ENABLED", "true").api();
    fuzz(&wuzzy, &api, "5");
    Ok(())
}
