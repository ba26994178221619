//! The deployment under test, and the site that it has crawled.

use std::{ffi::OsStr, fs};

use serde_json::{Map, Value, json};
use wuzzy_testkit::{Chain, Reply, Server, Site, Wuzzy, request, run, wait_until};

use super::nginx::Nginx;

pub const TOKEN: &str = "a-token-for-the-tests";
pub const RATE_LIMIT: u32 = 30;
/// A page's title and text, and an index's name. Were it ever taken as markup, it would set `window.ran`.
pub const HOSTILE: &str = "<script>window.ran=1</script><img src=x onerror=window.ran=1>";
const SECOND_EDITION: &str = "</p><h2 id=spring>Spring</h2><p>The second edition of the almanac has <code>tide.at()</code>.</p>\
    <pre><code>if (moon &lt; 1) {\n  tide.at(&lt;b&gt;noon);\n}</code></pre><p>";
/// More than the retrieval window holds, so that their total is a floor.
const LANTERNS: u32 = 30;
/// Gives one page more snapshots and fetches than a screen shows, which real crawls would take minutes to do.
const LONG_HISTORY: &str = "
    INSERT INTO snapshots (document_id, number, title, markdown, format, content_hash, raw_hash, protocol,
                           protocol_version, fetched_at)
    SELECT document_id, n, title, markdown || convert_to('Edition ' || n, 'UTF8'), format, content_hash, raw_hash,
           protocol, protocol_version, fetched_at
    FROM snapshots, generate_series(2, 55) n WHERE title = 'Lantern 30';
    INSERT INTO fetch_log (url, document_id, http_status, fetched_at)
    SELECT url, id, 304, now() FROM documents, generate_series(2, 55) WHERE url LIKE '%/lanterns/30'";

pub struct Stack {
    pub nginx: Nginx,
    pub api: Server,
    pub wuzzy: Wuzzy,
    pub site: Site,
    pub chain: Chain,
}

impl Stack {
    pub fn start() -> Self {
        let (chain, mut wuzzy, mut nginx) = (Chain::start(), Wuzzy::new(), Nginx::plan());
        wuzzy.use_chain(&chain);
        for (name, value) in [
            ("X402_ENABLED", "true"),
            ("WUZZY_PUBLIC_URL", &format!("{}/api", nginx.public)),
            ("WUZZY_ALLOW_PRIVATE", "true"),
            ("WUZZY_CONTACT", "crawler@example.com"),
            ("WUZZY_BOT_KEY", &"07".repeat(32)),
            ("SEARCH_CANDIDATES", "25"),
            ("ADMIN_ENABLED", "true"),
            ("ADMIN_TOKEN", TOKEN),
            ("WEB_SEARCH_ENABLED", "true"),
            ("WEB_SEARCH_RATE_LIMIT", &RATE_LIMIT.to_string()),
            // A spent search comes back after 48 minutes, which no test outlasts.
            ("WEB_SEARCH_RATE_WINDOW_MS", "86400000"),
            // The tests stand for a proxy before nginx, so that each can be a visitor of its own.
            ("WEB_SEARCH_PROXY_HOPS", "2"),
        ] {
            wuzzy.set(name, value);
        }
        wuzzy.cli(&["site", &nginx.folder().to_string_lossy()]).succeeds();

        // The manual, as real pages, and beside it the pages that the tests know the words of.
        let site = Site::of_folder(nginx.folder().join("public"));
        let escaped = HOSTILE.replace('<', "&lt;");
        site.page("/hostile?x=%22%3E%3Cscript%3E", &escaped, &format!("marzipan {escaped}"));
        site.page("/changing", "Tide tables", "The first edition of the almanac.");
        site.serve("/picture", Reply::ok("image/png", "not a page"));
        let mut paths = ["/hostile?x=%22%3E%3Cscript%3E", "/changing", "/picture", "/dead-link"]
            .map(str::to_owned)
            .to_vec();
        for number in 1..=LANTERNS {
            let path = format!("/lanterns/{number}");
            site.page(
                &path,
                &format!("Lantern {number}"),
                &format!("Lighting lantern {number} takes paraffin and a wick."),
            );
            paths.push(path);
        }
        let links: String = paths.iter().map(|path| format!("<a href='{path}'>link</a> ")).collect();
        site.page("/start", "Start", &links);
        wuzzy.cli(&["crawl", &site.url("/start"), &site.url("/manual/")]).succeeds();
        wuzzy.cli(&["embed"]).succeeds();
        wuzzy.cli(&["attest"]).succeeds();
        site.page("/changing", "Tide tables", SECOND_EDITION);
        wuzzy.cli(&["crawl", "--all", "--max=1", &site.url("/changing")]).succeeds();
        wuzzy.cli(&["embed"]).succeeds();
        wuzzy.db().execute(LONG_HISTORY);

        let api = wuzzy.api();
        nginx.start(&api.origin);
        Self { nginx, api, wuzzy, site, chain }
    }

    /// How the browser tests run the operator's and a buyer's programs against this deployment.
    pub fn programs(&self) -> Value {
        let [cli, agent] = ["wuzzy-cli", "wuzzy-agent"].map(|name| self.wuzzy.command(name));
        let text = |text: &OsStr| text.to_string_lossy().into_owned();
        let mut env: Map<_, _> =
            cli.get_envs().filter_map(|(name, value)| Some((text(name), text(value?).into()))).collect();
        env.insert("WUZZY_URL".into(), format!("{}/api", self.nginx.public).into());
        env.insert("WUZZY_WALLET_KEY".into(), self.chain.account("bob").key.clone().into());
        json!({"cli": text(cli.get_program()), "agent": text(agent.get_program()), "env": env, "cwd": self.wuzzy.folder()})
    }

    /// Both official clients buy a search, one commissions an index, and our own client signs in.
    pub fn pay_through_the_prefix(&self) {
        let api = format!("{}/api", self.nginx.public);
        let (search, query) = (format!("{api}/search"), json!({"query": "paraffin"}).to_string());
        let quote = request("POST", &search, &[], Some(&query)).expect("nginx answers").expect(402);
        assert_eq!(quote.json()["accepts"][0]["resource"], search);

        let balance = || self.chain.usdc_balance(&self.chain.account("payTo").address);
        let before = balance();
        for version in [1, 2] {
            let paid = self.chain.pay(version, "alice", &["POST", &search, &query]);
            assert_eq!((&paid["status"], &paid["receipt"]["success"]), (&json!(200), &json!(true)), "{paid}");
            assert!(paid["body"]["results"][0]["provenance"]["attestationUid"].is_string(), "{paid}");
        }
        assert_eq!(balance() - before, 20_000);

        for (name, visibility) in [(HOSTILE, "listed"), ("Bob's reading", "unlisted")] {
            let urls = [self.site.url("/lanterns/1"), self.site.url("/not-fetched-yet")];
            let order = json!({"name": name, "visibility": visibility, "urls": urls}).to_string();
            let paid = self.chain.pay(2, "bob", &["POST", &format!("{api}/indexes"), &order]);
            assert_eq!(paid["status"], 201, "{paid}");
        }
        let mut agent = self.wuzzy.command("wuzzy-agent");
        agent.env("WUZZY_URL", &api).env("WUZZY_WALLET_KEY", &self.chain.account("bob").key);
        assert!(run(agent.arg("indexes")).succeeds().stdout.contains("Bob's reading"));

        let llms =
            request("GET", &format!("{}/llms.txt", self.nginx.public), &[], None).expect("nginx answers");
        assert!(llms.expect(200).text.contains(&api));
    }

    pub fn show_no_address_or_query_is_logged(&self) {
        let (visitor, body) =
            ([("x-forwarded-for", "203.0.113.77")], json!({"query": "confidential"}).to_string());
        let send =
            |method, path, body| request(method, &format!("{}{path}", self.nginx.public), &visitor, body);
        send("GET", "/missing?q=confidential", None).expect("nginx answers").expect(404);
        send("GET", "/assets/?q=confidential", None).expect("nginx answers").expect(404);
        let found = send("POST", "/api/web-search", Some(&body)).expect("nginx answers").expect(200);
        let id = found.header("x-request-id").expect("a request id");
        wait_until("both logs to have the request", || {
            self.nginx.logs().contains(id) && self.api.process.stderr().contains(id)
        });
        let logs = self.nginx.logs() + &self.api.process.stderr();
        assert!(!logs.contains("203.0.113.77") && !logs.contains("confidential"), "{logs}");
        assert!(!self.nginx.logs().contains("127.0.0.1"), "{}", self.nginx.logs());
    }

    pub fn show_an_outage_is_a_503(&mut self) {
        self.api.process.kill();
        let answer = request("POST", &format!("{}/api/search", self.nginx.public), &[], Some("{}"));
        let answer = answer.expect("nginx answers").expect(503);
        assert!(answer.json()["error"].is_string() && answer.header("retry-after").is_some(), "{answer:?}");
        assert_eq!(answer.header("content-type"), Some("application/json"));
        assert_eq!(fs::read_to_string(self.nginx.folder().join("error.log")).expect("a log"), "");
    }
}
