use std::{fs, process::Command};

use serde_json::json;
use wuzzy_testkit::{Chain, Running, Server, Wuzzy, program, repository, run, tools};

use super::{ANSWER, Market, QUESTION, documentation};
use crate::cargo;

/// `wuzzy-agent` pays a seller that has none of Wuzzy's code.
pub fn middleware() -> anyhow::Result<()> {
    let (chain, mut buyer) = (Chain::start(), Wuzzy::as_installed());
    let payee = &chain.account("payTo").address;
    let seller = Running::start(tools::node("buyer").args(["seller.mjs", &chain.facilitator_url, payee]));
    let seller = Server::announced_by(seller);
    buyer.set("WUZZY_URL", &seller.origin).set("X402_NETWORK", "base-sepolia");
    let mut search = |role| {
        buyer.set("WUZZY_WALLET_KEY", &chain.account(role).key);
        run(buyer.command("wuzzy-agent").args(["search", "gas limit", "--json"]))
    };

    let answer = search("alice").succeeds().json();
    assert_eq!(
        (&answer["results"][0]["snippet"], &answer["payment"]["price"]),
        (&json!("gas limit"), &json!("$0.03"))
    );
    assert_eq!(
        chain.rpc("eth_getTransactionReceipt", json!([answer["payment"]["transaction"]]))["status"],
        "0x1"
    );
    let refused = search("broke");
    assert!(refused.code == Some(1) && refused.stderr.contains("insufficient"), "{refused:?}");
    assert_eq!(chain.usdc_balance(payee), 30_000);
    Ok(())
}

/// The examples of the manual and of the client crate, unchanged.
pub fn quickstarts() -> anyhow::Result<()> {
    let (mut market, site) = (Market::open(), documentation());
    // So short that a failed settlement reaches the examples as a 503, which they must resend after.
    market.api = market.wuzzy.set("X402_SETTLE_TIMEOUT_MS", "1500").api();
    // Over the $1 that the official clients pay by default.
    let mut urls = vec![site.url(ANSWER)];
    for number in 0..59 {
        let path = format!("/notes/{number}");
        urls.push(site.page(&path, "Note", &format!("This is note {number}.")).url(&path));
    }

    let project = tempfile::tempdir()?;
    fs::copy(repository("docs/examples/quickstart.ts"), project.path().join("quickstart.ts"))?;
    fs::write(project.path().join("package.json"), r#"{"type": "module"}"#)?;
    let strictly = ["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "--types", "node"];
    let mut compiler = tools::node_in(project.path(), "buyer");
    run(compiler.arg("node_modules/typescript/bin/tsc").args(strictly).arg("quickstart.ts")).succeeds();
    let mut node = tools::node("buyer");
    node.current_dir(&project).arg("quickstart.ts");
    let mut python = tools::command(&tools::python("x402", &["x402[evm,requests]==2.25.0"]), "python");
    python.arg(repository("docs/examples/quickstart.py"));

    for mut quickstart in [node, python] {
        let before = market.takings();
        market.chain.settle_faults(&["error", "error"]);
        let found = market.run_as("alice", quickstart.arg(QUESTION).args(&urls)).json();
        assert_eq!(found["results"][0]["url"], urls[0]);
        assert_eq!(market.takings() - before, 60 * 20_000 + 10_000);
    }

    market.wuzzy.cli(&["crawl", &urls[0], "--max", "1"]).succeeds();
    market.wuzzy.cli(&["embed"]).succeeds();
    market.wuzzy.cli(&["attest", "--merkle", "--register"]).succeeds();
    cargo::run(&["build", "--quiet", "--workspace", "--example", "search_and_verify"])?;
    let narrated = market.run_as("bob", Command::new(program("examples/search_and_verify")).arg(QUESTION));
    assert!(narrated.stdout.contains("the passage is bytes"), "{narrated:?}");
    Ok(())
}
