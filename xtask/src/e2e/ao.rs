//! The AO modules on the official loader, and `wuzzy-cli ao` against loopback units.

use std::process::Command;
use std::sync::OnceLock;

use anyhow::{anyhow, ensure};
use serde_json::{Value, json};
use wuzzy_testkit::{Reply, Running, Site, Wuzzy, article, repository, request, run, tools, wait_until};

const PEER: &str = "ao";

fn build_modules() -> anyhow::Result<()> {
    static BUILT: OnceLock<Result<(), String>> = OnceLock::new();
    BUILT
        .get_or_init(|| crate::ao_build::run().map_err(|error| format!("{error:#}")))
        .clone()
        .map_err(|error| anyhow!(error))
}

pub fn loader() -> anyhow::Result<()> {
    build_modules()?;
    crate::cargo::check(tools::node(PEER).arg("loader.test.mjs"))
}

/// Loopback units, and an installation of Wuzzy that is pointed at them.
struct Rig {
    wuzzy: Wuzzy,
    settings: Vec<(String, String)>,
    _units: Running,
}

impl Rig {
    fn start() -> Self {
        let units = Running::start(tools::node(PEER).arg("units.mjs"));
        let next_setting =
            || units.line().split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned()));
        let settings: Vec<_> = std::iter::from_fn(next_setting).collect();
        let mut wuzzy = Wuzzy::new();
        wuzzy.set("ARWEAVE_WALLET", wallet());
        for (name, value) in &settings {
            wuzzy.set(name, value);
        }
        Self { wuzzy, settings, _units: units }
    }

    #[track_caller]
    fn ao(&self, arguments: &[&str]) -> Value {
        self.wuzzy.cli(&[&["--json", "ao"], arguments].concat()).succeeds().json()
    }

    #[track_caller]
    fn refusal(&self, arguments: &[&str]) -> String {
        let run = self.wuzzy.cli(&[&["ao"], arguments].concat());
        assert_eq!(run.code, Some(1), "{run:?}");
        run.stderr
    }

    fn node(&self) -> Command {
        let mut node = tools::node(PEER);
        node.envs(self.settings.clone());
        node
    }

    fn gateway(&self, method: &str, path: &str, body: Option<Value>) -> anyhow::Result<String> {
        let (_, origin) =
            self.settings.iter().find(|(name, _)| name == "ARWEAVE_GATEWAY_URL").expect("a gateway");
        let answer =
            request(method, &format!("{origin}{path}"), &[], body.map(|body| body.to_string()).as_deref())?;
        ensure!(answer.status == 200, "{method} {path} answered {}", answer.status);
        Ok(answer.text)
    }

    /// Puts content on the gateway, signed by arbundles, and returns its id.
    fn put(&self, content_type: &str, data: &str, name: Option<&str>) -> anyhow::Result<String> {
        let receipt = self.gateway(
            "POST",
            "/content",
            Some(json!({"type": content_type, "data": data, "name": name})),
        )?;
        Ok(text(&serde_json::from_str::<Value>(&receipt)?["id"]))
    }
}

fn wallet() -> String {
    repository("fixtures/arweave/unfunded-wallet.json").to_string_lossy().into_owned()
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text")).to_owned()
}

pub fn units() -> anyhow::Result<()> {
    build_modules()?;
    let mut rig = Rig::start();
    let made = rig.ao(&["bootstrap", "--modules", &repository("target/ao").to_string_lossy()]);
    let [registry, crawler, module] = ["registry", "crawler", "nestModule"].map(|name| text(&made[name]));
    let codes = [(); 2].map(|()| text(&rig.ao(&["invite", &registry])["code"]));
    let spawn = |code| ["spawn", "nest", &module, "--registry", &registry, "--code", code];
    let nests = [&codes[0], &codes[1]].map(|code| text(&rig.ao(&spawn(code))["id"]));
    ensure!(rig.refusal(&spawn(&codes[0])).contains("already spent"));
    let misspelt = rig.refusal(&["spawn", "nest", &module, "--tag", "Crawl-Request-Queue=no id"]);
    ensure!(misspelt.contains("Invalid Crawl-Request-Queue"), "{misspelt}");

    crawl_a_site(&rig, &nests, &crawler)?;

    let answer = run(rig.node().args(["aoconnect.mjs", &nests[0], &wallet(), "otters"])).succeeds().json();
    let urls: Vec<_> =
        answer["hits"].as_array().into_iter().flatten().map(|hit| text(&hit["DocumentId"])).collect();
    ensure!(
        urls.len() == 2 && urls.contains(&"https://example.test/otters".to_owned()),
        "aoconnect found {answer}"
    );

    let successor = text(&rig.ao(&["spawn", "nest", &module])["id"]);
    ensure!(rig.refusal(&["crawl", &successor, "ar://docs"]).contains("only registered nests"));
    ensure!(rig.ao(&["copy-state", &nests[0], &successor])["records"] == 3);
    ensure!(rig.ao(&["search", &successor, "otters"])["hits"] == answer["hits"]);

    submit_a_file(&rig, &successor)?;
    archive_a_page(&rig)?;
    survive_a_bad_gateway(&mut rig, &nests[1], &crawler)
}

/// Both nests ask for one manifest, and the first for a page by name too.
fn crawl_a_site(rig: &Rig, nests: &[String; 2], crawler: &str) -> anyhow::Result<()> {
    let html = article("Otters", "River otters slide down <a href='banks.html'>muddy banks</a> for fun.");
    let page = rig.put("text/html", &html, None)?;
    let paths = json!({
        "guides/otters.html": {"id": page},
        "thin.html": {"id": rig.put("text/html", "<p>Soon</p>", None)?},
        "logo.png": {"id": "A".repeat(43)},
    });
    let manifest = json!({"manifest": "arweave/paths", "version": "0.1.0", "paths": paths});
    let site =
        format!("ar://{}", rig.put("application/x.arweave-manifest+json", &manifest.to_string(), None)?);
    rig.put("text/html", &article("Herons", "Herons stand still in the shallows."), Some("birds"))?;
    rig.ao(&["crawl", &nests[0], &site, "ar://birds"]);
    rig.ao(&["crawl", &nests[1], &site]);
    ensure!(rig.ao(&["oracle", crawler, "--once", "--interval-ms", "50"])["delivered"] == 3);
    let fetches: Value = serde_json::from_str(&rig.gateway("GET", "/fetches", None)?)?;
    ensure!(fetches[&page] == 1, "the page was not fetched once: {fetches}");

    let url = format!("{site}/guides/otters.html");
    std::fs::write(rig.wuzzy.folder().join("page.html"), html)?;
    let canonical = rig.wuzzy.cli(&["--json", "canonicalize", "page.html", "--url", &url]).succeeds().json();
    for nest in nests {
        let results = rig.ao(&["search", nest, "muddy", "otter"]);
        let proof = &results["hits"][0]["Provenance"];
        ensure!(results["total"] == 1 && results["hits"][0]["URL"] == url, "{results}");
        ensure!(proof["idVerified"] == true && proof["arweaveId"] == page, "{proof}");
        ensure!(
            ["protocol", "protocolVersion", "contentHash", "rawHash"]
                .iter()
                .all(|name| proof[name] == canonical[name]),
            "{proof} {canonical}"
        );
        let info = rig.ao(&["send", nest, "Nest-Info", "--tag", "Reference=7", "--dry-run"]);
        ensure!(text(&info["data"]["failed_crawls"][0]["error"]).contains("thin"), "{info}");
    }
    ensure!(rig.ao(&["search", &nests[0], "heron"])["hits"][0]["URL"] == "ar://birds");
    ensure!(rig.ao(&["search", &nests[1], "heron"])["total"] == 0);
    Ok(())
}

fn submit_a_file(rig: &Rig, nest: &str) -> anyhow::Result<()> {
    let file = repository("docs/ao.md").to_string_lossy().into_owned();
    let tags = [
        "Document-Url=https://example.test/ao",
        "Document-Content-Type=text/markdown",
        "Document-Last-Crawled-At=1",
    ];
    let tags = tags.map(|tag| ["--tag", tag]).concat();
    rig.ao(&[&["send", nest, "Index-Document", "--data-file", &file], &tags[..]].concat());
    let shown = rig.wuzzy.cli(&["ao", "search", nest, "content", "hash"]).succeeds().stdout;
    ensure!(shown.starts_with("1. Wuzzy on AO\n   https://example.test/ao"), "{shown}");
    Ok(())
}

/// The gateway keeps only what arbundles accepts.
fn archive_a_page(rig: &Rig) -> anyhow::Result<()> {
    let site = Site::start();
    site.page("/", "Beavers", "Beavers build dams.");
    rig.wuzzy.cli(&["crawl", &site.url("/")]).succeeds();
    let id = text(&rig.ao(&["archive"])["pages"][0]["id"]);
    ensure!(rig.gateway("GET", &format!("/raw/{id}"), None)?.starts_with("Beavers build dams."));
    Ok(())
}

/// A resident oracle waits out a gateway that is down, and delivers nothing from one that lies.
fn survive_a_bad_gateway(rig: &mut Rig, nest: &str, crawler: &str) -> anyhow::Result<()> {
    let page = rig.put("text/html", &article("Lynx", "The lynx hunts at dusk."), None)?;
    let query = json!({"variables": {"id": page}});
    let signed_fields = rig.gateway("POST", "/graphql", Some(query))?;
    let liar = Site::start();
    liar.otherwise(|_| Reply::status(503));
    rig.wuzzy.set("ARWEAVE_GATEWAY_URL", liar.url(""));
    rig.ao(&["crawl", nest, &format!("ar://{page}")]);

    let oracle = rig.wuzzy.spawn(&["ao", "oracle", crawler, "--interval-ms", "200"]);
    wait_until("the oracle to outlast three failures", || {
        oracle.stderr().matches("Trying again").count() > 3
    });
    liar.serve("/graphql", Reply::ok("application/json", signed_fields));
    liar.serve(&format!("/tx/{page}"), Reply::status(404));
    liar.serve(&format!("/raw/{page}"), Reply::html(article("Lynx", "The lynx has been forged.")));
    wait_until("the nest to hear of the forgery", || {
        rig.ao(&["send", nest, "Nest-Info", "--dry-run"])["data"]["failed_crawls"]
            .to_string()
            .contains("does not match its signature")
    });
    ensure!(rig.ao(&["search", nest, "lynx"])["total"] == 0);
    Ok(())
}
