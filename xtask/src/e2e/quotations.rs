//! Proves quotations from a large page in `wuzzy-agent`, in the manual's script and in Chromium, with the service
//! stopped. Then it has all three refuse thousands of forgeries.

mod forgeries;

use std::fs;

use anyhow::{Context, ensure};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};
use wuzzy_testkit::{Chain, Reply, Server, Site, Wuzzy, repository, run, tools};

use super::attesting::{example_accepts, script_accepts};

const QUOTE: &str = "Der Speicher ist unlimited, 容量は無制限 🦀.";
const LEAST_PAGE_BYTES: u64 = 200_000;
const MOST_FILE_BYTES: usize = 6000;
const FORGERIES: usize = 10_000;

pub fn suite() -> anyhow::Result<()> {
    let (chain, site, mut wuzzy) = (Chain::start(), Site::start(), Wuzzy::new());
    let mut random = StdRng::seed_from_u64(1);
    wuzzy.use_chain(&chain).set("EAS_CONFIRMATIONS", "0");
    let url = site.serve("/large", Reply::html(large_page())).url("/large");
    let others = (1..=20)
        .map(|n| site.page(&format!("/{n}"), "Plans", &format!("Plan {n} is tiny.")).url(&format!("/{n}")));
    run(wuzzy.command("wuzzy-cli").args(["crawl", &url]).args(others)).succeeds();
    wuzzy.cli(&["embed"]).succeeds();
    wuzzy.cli(&["attest"]).succeeds();

    let up = Server::announced_by(wuzzy.spawn(&["up", "--max=1", &url]));
    let mut genuine =
        results(&up, "/search", json!({"query": "Speicher unlimited Absatz", "maxBytes": 9000}));
    fs::write(wuzzy.folder().join("found.json"), json!(genuine).to_string())?;
    let whole = results(&up, "/contents", json!({"urls": [url]})).remove(0);
    let page_bytes =
        whole["bytes"].as_u64().filter(|&bytes| bytes >= LEAST_PAGE_BYTES).context("the page is small")?;
    let anywhere = Vec::from_iter((0..40).map(|_| random.random_range(0..page_bytes)));
    for offset in [0, 1, 64, 1024, page_bytes - 1].into_iter().chain(anywhere) {
        let part = json!({"urls": [url], "offset": offset, "maxBytes": random.random_range(100..3000)});
        genuine.extend(results(&up, "/contents", part));
    }
    let other = results(&up, "/contents", json!({"urls": [site.url("/1")]})).remove(0);
    in_chromium(&chain, &wuzzy, "served", json!({"public": up.origin}))?;
    drop((up, site));

    let file =
        run(wuzzy.command("wuzzy-agent").args(["prove", "found.json", "--quote", QUOTE])).succeeds().stdout;
    ensure!(file.len() < MOST_FILE_BYTES, "the file has {} bytes", file.len());
    fs::write(wuzzy.folder().join("quotation.json"), &file)?;
    genuine.push(file.parse()?);
    let forged = forgeries::of(&genuine, &other, FORGERIES, &mut random);
    genuine.push(whole);

    let trusted = chain.account("attester");
    let of_0_2_0 = fs::read_to_string(repository("fixtures/check-0.2.0.mjs"))?;
    ensure!(
        !script_accepts(&of_0_2_0, &chain, trusted, &genuine)?.contains(&false),
        "the script of 0.2.0 fails"
    );
    for (name, results, expected) in [("genuine", &genuine, true), ("forged", &forged, false)] {
        let saved = format!("{name}.json");
        fs::write(wuzzy.folder().join(&saved), json!(results).to_string())?;
        let said = run(wuzzy.command("wuzzy-agent").args(["verify", "--json", &saved])).json();
        let findings = said["results"].as_array().context("wuzzy-agent gave no findings")?;
        let by_agent =
            findings.iter().map(|found| found["outcome"] == "holds" || found["textProved"] == true);
        for (judge, verdicts) in
            [("wuzzy-agent", by_agent.collect()), ("the script", example_accepts(&chain, trusted, results)?)]
        {
            ensure!(verdicts.len() == results.len(), "{judge} left some results out");
            let wrong = verdicts.iter().position(|&holds| holds != expected).map(|at| &results[at]);
            ensure!(wrong.is_none(), "{judge} misjudges this {name} result: {}", json!(wrong));
        }
    }
    fs::write(wuzzy.folder().join("plain.json"), json!(plain_texts(&mut random)).to_string())?;
    in_chromium(&chain, &wuzzy, "saved", json!({"genuine": genuine.len(), "forged": forged.len()}))?;
    println!(
        "A quotation from {page_bytes} bytes is proved by a file of {}. Each of three checkers accepts {} results, and refuses {} forgeries.",
        file.len(),
        genuine.len(),
        forged.len()
    );
    Ok(())
}

/// Mixes of markup, each with the text that `wuzzy-agent` looks for a snippet in.
fn plain_texts(random: &mut StdRng) -> Vec<[String; 2]> {
    let long = "é".repeat(190);
    let marks = "[|![|]|](/|](http|](|(|)|\\|é|a|b| | |#|## |\n|\t|*|**|_|__|`|<br>|<|…|🦀".split('|');
    let pieces = Vec::from_iter(marks.chain([long.as_str()]));
    let pair = |_| {
        let markdown: String =
            (0..random.random_range(1..40)).filter_map(|_| pieces.choose(random).copied()).collect();
        let text = wuzzy_text::plain(&markdown);
        [markdown, text]
    };
    (0..20_000).map(pair).collect()
}

/// Characters of every width, so that blocks end inside them.
fn large_page() -> String {
    let paragraph = |n: usize| {
        let quoted = if n == 777 { QUOTE } else { "" };
        format!(
            "<h2>Absatz {n}</h2><p>Größe {n}: {} <a href='/{n}'>zum_Plan</a> <b>fett</b>. {quoted}</p>",
            "é 部 🦀 x ".repeat(n % 17)
        )
    };
    format!(
        "<!doctype html><meta charset=utf-8><title>Limits</title><main>{}</main>",
        String::from_iter((0..1100).map(paragraph))
    )
}

fn results(server: &Server, route: &str, request: Value) -> Vec<Value> {
    server.post(route, &request).expect(200).json()["results"].as_array().cloned().unwrap_or_default()
}

/// Runs the browser's tests whose names start with `tests`. `setting` has what only they need.
fn in_chromium(chain: &Chain, wuzzy: &Wuzzy, tests: &str, mut setting: Value) -> anyhow::Result<()> {
    setting["chromium"] = json!(super::site::chromium()?);
    setting["node"] = json!(chain.rpc_url);
    setting["attester"] = json!(chain.account("attester").address);
    setting["folder"] = json!(wuzzy.folder());
    setting["quote"] = json!(QUOTE);
    let arguments =
        ["--test", "--test-reporter=spec", &format!("--test-name-pattern=^{tests}"), "verify.mjs"];
    crate::cargo::check(tools::node("site").env("WUZZY_STACK", setting.to_string()).args(arguments))
}
