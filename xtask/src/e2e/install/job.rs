//! What a new user does first: index a site, serve it, and search it.

use std::{os::unix::fs::symlink, path::Path, process::Command};

use anyhow::Context;
use serde_json::{Value, json};
use wuzzy_testkit::{Server, Site, TestDb, Wuzzy, is_root, run, tools, wait_until};

use crate::cargo::check;

/// It shares no word with the page that answers it, so the model has to work.
const QUESTION: &str = "has the company relocated?";
const ANSWER: &str = "/blog/news";

/// Does the job with the programs in `bin`, and says as whom. Only root can try two users.
pub fn as_each_user(bin: &Path) -> anyhow::Result<&'static str> {
    main_job(Wuzzy::as_installed().use_programs_in(bin));
    if !is_root() {
        return Ok("this user, who is not root");
    }
    // Root's cache may be shut to others, so this one is given Postgres and the model that root has downloaded.
    let mut wuzzy = Wuzzy::as_installed();
    let (cache, postgres) = (wuzzy.folder().join(".cache/wuzzy"), TestDb::programs());
    std::fs::create_dir_all(&cache)?;
    symlink(postgres.ancestors().nth(2).context("Postgres is in a cache")?, cache.join("programs"))?;
    check(Command::new("cp").arg("-R").arg(tools::cache().join("models")).arg(&cache))?;
    main_job(wuzzy.use_programs_in(bin).hand_to_nobody());
    Ok("root and as nobody")
}

fn main_job(wuzzy: &mut Wuzzy) {
    let (site, query) = (Site::start(), json!({"query": QUESTION}));
    site.publish_documentation();
    let finds_it = |found: Value| assert_eq!(found["results"][0]["url"], site.url(ANSWER), "{found}");

    let mut up = Server::announced_by(wuzzy.spawn(&["up", &site.url("/")]));
    wait_until("up to be ready", || {
        assert!(up.process.is_running(), "{}", up.process.stderr());
        up.process.stderr().contains("Ready: 4 pages")
    });
    finds_it(up.post("/search", &query).expect(200).json());
    for page in ["/", "/assets/public/search.js", "/manual/docs/operating/"] {
        up.get(page).expect(200);
    }
    up.process.terminate().succeeds();

    let api = wuzzy.set("X402_ENABLED", "false").api();
    let mut agent = wuzzy.set("WUZZY_URL", &api.origin).command("wuzzy-agent");
    finds_it(run(agent.args(["search", "--json", QUESTION])).succeeds().json());
}
