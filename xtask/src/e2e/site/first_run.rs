//! A first `wuzzy-cli up`, with nothing crawled and the meter off, behind an nginx of its own.

use wuzzy_testkit::{Server, Wuzzy, free_port};

use super::nginx::Nginx;

pub struct FirstRun {
    pub nginx: Nginx,
    _up: Server,
    _wuzzy: Wuzzy,
}

impl FirstRun {
    pub fn start() -> Self {
        let (mut wuzzy, mut nginx) = (Wuzzy::new(), Nginx::plan());
        wuzzy
            .set("ADMIN_PORT", free_port().to_string())
            .set("WUZZY_CONTACT", format!("{}/bot", nginx.public));
        wuzzy.cli(&["site", &nginx.folder().to_string_lossy()]).succeeds();
        let up = Server::announced_by(wuzzy.spawn(&["up"]));
        nginx.start(&up.origin);
        Self { nginx, _up: up, _wuzzy: wuzzy }
    }
}
