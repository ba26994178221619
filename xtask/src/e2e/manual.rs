//! Types the commands of the manual's task pages into a shell, and compares what they print with what the pages show.

mod shell;
mod transcript;

use std::{env, fs, os::unix::fs::symlink, path::Path};

use anyhow::{Context, ensure};
use regex::Regex;
use shell::Shell;
use wuzzy_testkit::{Chain, Site, Wuzzy, free_port, program, repository, tools};

use super::attesting;

const ONE_DOLLAR: u64 = 1_000_000;

pub fn suite() -> anyhow::Result<()> {
    let (chain, site) =
        (Chain::start_with(&["--no-schemas"]), Site::of_folder(repository("fixtures/manual/site")));
    let [owner, seller, buyer] = [(); 3].map(|()| Reader::new(&chain, &site));

    symlink(repository("fixtures/manual/handbook"), owner.wuzzy.folder().join("handbook"))?;
    owner.follows("own-docs", &seller)?;

    fs::write(seller.wuzzy.folder().join("attester.key"), &chain.account("attester").key)?;
    let _service = seller.follows("selling", &seller)?;
    buyer.follows("agent", &seller)?;
    buyer.follows("quotation", &seller)?;

    // These stand for the page's `npm install` lines.
    tools::node_in(buyer.wuzzy.folder(), "chain");
    tools::node("document");
    symlink(repository(""), buyer.wuzzy.folder().join("wuzzy"))?;
    fs::write(buyer.wuzzy.folder().join("check.mjs"), attesting::example()?)?;
    buyer.follows("verifier", &seller).map(drop)
}

/// Someone with a new installation, whose port stands for 3000.
struct Reader<'a> {
    wuzzy: Wuzzy,
    origin: String,
    chain: &'a Chain,
    site: &'a Site,
}

impl<'a> Reader<'a> {
    fn new(chain: &'a Chain, site: &'a Site) -> Self {
        let (mut wuzzy, port) = (Wuzzy::as_installed(), free_port());
        wuzzy.set("PORT", port.to_string()).set("PATH", search_path()).set("WUZZY_DB_IDLE_SECONDS", "20");
        // The defaults of the first two are public services, and `verify --live` would refuse a site on loopback.
        wuzzy.set("X402_FACILITATOR_URL", &chain.facilitator_url).set("BASE_RPC_URL", &chain.rpc_url);
        wuzzy.set("WUZZY_ALLOW_PRIVATE", "true");
        Self { wuzzy, origin: format!("http://127.0.0.1:{port}"), chain, site }
    }

    /// Runs a page in a new shell. What it left in the background lasts as long as that shell.
    fn follows(&self, page: &str, seller: &Self) -> anyhow::Result<Shell> {
        let path = format!("docs/{page}.md");
        let supplied = [
            ("http://127.0.0.1:3000", &self.origin),
            ("https://search.example/api", &seller.origin),
            ("https://docs.example.com", &self.site.url("")),
            ("https://sepolia.base.org", &self.chain.rpc_url),
            ("0xYOUR_WALLET", &self.chain.account("payTo").address),
            ("0xATTESTER", &self.chain.account("attester").address),
        ];
        let text = fs::read_to_string(repository(&path))?;
        let steps =
            transcript::steps(&supplied.iter().fold(text, |text, (shown, real)| text.replace(shown, real)));
        ensure!(!steps.is_empty(), "{path} has no commands");

        let (mut shell, new_wallet) = (Shell::open(&self.wuzzy), Regex::new(r"^address +(0x\w+)")?);
        for step in steps {
            let printed = shell.run(&step).with_context(|| format!("{path}: $ {}", step.command))?;
            // The page now tells its reader to send money there.
            if let Some(wallet) = new_wallet.captures(&printed) {
                self.chain.mint(&wallet[1], ONE_DOLLAR);
            }
        }
        shell.check_jobs().context(path)?;
        Ok(shell)
    }
}

/// A PATH with the workspace's programs, and the others that the pages use.
fn search_path() -> String {
    let folder_of = |program: &Path| program.with_file_name("");
    let first = [
        folder_of(&program("wuzzy-cli")),
        folder_of(tools::node("chain").get_program().as_ref()),
        tools::conda("curl-and-jq", &["curl 8.*", "jq 1.*"]),
    ];
    let inherited = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths(first.into_iter().chain(env::split_paths(&inherited)));
    path.expect("a valid PATH").to_string_lossy().into_owned()
}
