use std::{collections::BTreeMap, io::Write, process::Command};

use serde_json::{Value, json};
use wuzzy_testkit::{Running, ToolReply, program, repository, run, tool_reply, tools};

use super::{ANSWER, Market, QUESTION, documentation};
use crate::e2e::site::Nginx;

const TOOLS: &str =
    "search read changes prove verify list_indexes commission_index update_index index_status";

/// A model's whole errand, through each major version of the official client SDK.
pub fn mcp() -> anyhow::Result<()> {
    let market = Market::open();
    for (sdk, role) in [("1", "alice"), ("2", "bob")] {
        let (site, before) = (documentation(), market.takings());
        let mut model = Model::connect(&market, sdk, role);

        let (index, url) = (format!("docs-of-{role}"), site.url(ANSWER));
        let order = json!({"sitemap": site.url("/docs/"), "name": index, "private": false});
        model.hears("commission_index", &order, "Commissioned 3 of 3 pages. Paid $0.06");
        model.hears("index_status", &json!({"index": index, "wait_seconds": 45}), "The index is ready");
        model.hears("list_indexes", &json!({}), &format!("{index} [yours]"));
        market.wuzzy.cli(&["attest", "--register"]).succeeds();

        let search = json!({"query": QUESTION, "index": index, "top_k": 1});
        model.hears("search", &search, &url);
        model.hears("verify", &json!({"url": url}), "1 of 1 result passed. The text is proved.");
        model.hears("read", &json!({"url": url, "index": index}), "with a block range");
        model.hears("verify", &json!({"url": url}), "2 of 2 results passed. The text is proved.");
        site.page(ANSWER, "Event logs", "Logs have been abolished.");
        model.hears("verify", &json!({"url": url, "live": true}), "CHANGED");

        let dear = json!({"urls": (0..6).map(|page| site.url(&format!("/{page}"))).collect::<Vec<_>>()});
        assert!(model.call("commission_index", &dear).unwrap_err().contains("$0.12, over the cap of $0.10"));

        // Eight of the twelve cents are spent.
        let searches =
            (0..12).map(|skip| ("search", json!({"query": QUESTION, "index": index, "offset": skip})));
        let stopped: Vec<_> = model.at_once(searches).into_iter().filter_map(Result::err).collect();
        assert_eq!(stopped.len(), 8, "{stopped:#?}");
        assert!(stopped.iter().all(|text| text.contains("$0.00 left") && text.contains("Do not retry")));
        assert_eq!(market.takings() - before, 120_000);
        model.hears("index_status", &json!({"index": index}), "3 pages, 3 attested");
        model.0.finish().succeeds();
    }
    Ok(())
}

/// The hosted server behind nginx, under the official Python x402 client and both versions of the SDK.
pub fn hosted_mcp() -> anyhow::Result<()> {
    let (mut market, mut nginx, site) = (Market::open(), Nginx::plan(), documentation());
    market.api = market.wuzzy.set("WUZZY_PUBLIC_URL", format!("{}/api", nginx.public)).api();
    nginx.start(&market.api.origin);

    let bin = tools::python("x402-mcp", &["x402[evm]==2.25.0", "mcp==1.30.0"]);
    let mut python = tools::command(&bin, "python");
    python.arg(repository("docs/examples/hosted_mcp.py")).args([QUESTION, &site.url("/docs/")]);
    python.envs(market.settings("alice")).env("WUZZY_URL", format!("{}/api", nginx.public));
    let printed = run(python.env("NO_PROXY", "127.0.0.1")).succeeds().stdout;
    assert!(
        printed.contains("with a block range") && printed.matches("Transaction: 0x").count() == 2,
        "{printed}"
    );
    assert_eq!(market.takings(), 10 * 20_000 + 10_000);

    for sdk in ["1", "2"] {
        let mut model =
            Model::through(tools::node("buyer").args(["mcp.mjs", sdk, &format!("{}/mcp", nginx.public)]));
        let listing = model.call("list_indexes", &json!({})).expect("it is free");
        assert!(listing.contains("global") && !listing.contains(&site.url("/docs/")), "{listing}");
        let quote: Value =
            serde_json::from_str(&model.call("search", &json!({"query": QUESTION})).unwrap_err())?;
        assert_eq!(quote["resource"]["url"], format!("{}/api/mcp", nginx.public));
        model.0.finish().succeeds();
    }
    Ok(())
}

struct Model(Running);

impl Model {
    fn connect(market: &Market, sdk: &str, role: &str) -> Self {
        let settings = json!(BTreeMap::from_iter(market.settings(role)));
        let mut bridge = tools::node("buyer");
        bridge.env("MCP_SERVER_ENV", settings.to_string()).args(["mcp.mjs", sdk]);
        Self::through(bridge.arg(program("wuzzy-agent")).args(["mcp", "--budget", "0.12"]))
    }

    fn through(bridge: &mut Command) -> Self {
        let bridge = Running::start(bridge);
        let tools: Vec<Value> = serde_json::from_str(&bridge.line()).expect("a list of tools");
        assert_eq!(Vec::from_iter(tools.iter().filter_map(|tool| tool["name"].as_str())).join(" "), TOOLS);
        Self(bridge)
    }

    fn at_once<'a>(&mut self, calls: impl IntoIterator<Item = (&'a str, Value)>) -> Vec<ToolReply> {
        let calls: Value = calls
            .into_iter()
            .map(|(name, arguments)| json!({"name": name, "arguments": arguments}))
            .collect();
        writeln!(self.0.stdin(), "{calls}").expect("the bridge listens");
        let results: Vec<Value> = serde_json::from_str(&self.0.line()).expect("a list of results");
        results.iter().map(tool_reply).collect()
    }

    fn call(&mut self, tool: &str, arguments: &Value) -> ToolReply {
        self.at_once([(tool, arguments.clone())]).remove(0)
    }

    #[track_caller]
    fn hears(&mut self, tool: &str, arguments: &Value, expected: &str) {
        let reply = self.call(tool, arguments).unwrap();
        assert!(reply.contains(expected), "{tool} did not say {expected:?}:\n{reply}");
    }
}
