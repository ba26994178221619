use std::{collections::BTreeMap, io::Write};

use serde_json::{Value, json};
use wuzzy_testkit::{Running, ToolReply, program, tool_reply, tools, wait_until};

use super::{ANSWER, Market, QUESTION, documentation};

/// A model's whole errand, through each major version of the official client SDK.
pub fn mcp() -> anyhow::Result<()> {
    let market = Market::open();
    for (sdk, role) in [("1", "alice"), ("2", "bob")] {
        let (site, before) = (documentation(), market.takings());
        let mut model = Model::connect(&market, sdk, role);

        let tools: Vec<Value> = serde_json::from_str(&model.0.line())?;
        let mut names: Vec<_> = tools.iter().filter_map(|tool| tool["name"].as_str()).collect();
        names.sort_unstable();
        assert_eq!(names, ["commission_index", "index_status", "list_indexes", "read", "search", "verify"]);

        let (index, url) = (format!("docs-of-{role}"), site.url(ANSWER));
        let order = json!({"sitemap": site.url("/docs/"), "name": index});
        model.hears("commission_index", &order, "Commissioned 3 of 3 pages. Paid $0.06");
        let waiting = json!({"index": index, "wait_seconds": 45});
        wait_until("the index", || {
            model.call("index_status", &waiting).unwrap().contains("The index is ready")
        });
        model.hears("list_indexes", &json!({}), &format!("{index} [yours]"));
        market.wuzzy.cli(&["attest", "--register"]).succeeds();

        let search = json!({"query": QUESTION, "index": index, "top_k": 1});
        model.hears("search", &search, &url);
        model.hears("verify", &json!({"url": url}), "1 of 1 result passed. To prove a passage too");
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

struct Model(Running);

impl Model {
    fn connect(market: &Market, sdk: &str, role: &str) -> Self {
        let settings = json!(BTreeMap::from_iter(market.settings(role)));
        let mut bridge = tools::node("buyer");
        bridge.env("MCP_SERVER_ENV", settings.to_string()).args(["mcp.mjs", sdk]);
        Self(Running::start(bridge.arg(program("wuzzy-agent")).args(["mcp", "--budget", "0.12"])))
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
