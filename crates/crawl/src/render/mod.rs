//! Runs the pages that need JavaScript in Chromium. The browser has no network: the fetcher answers what it asks for.

mod browser;
mod requests;
mod tab;

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use url::Url;
use wuzzy_canonicalize::Format;

use self::browser::Browser;
pub(crate) use self::browser::find_chromium;
use self::requests::{Requests, Scripts};
use self::tab::Shown;
use crate::trail::Trail;
use crate::{CrawlConfig, Download, Fetcher, Hop, Miss, Validators, Visit};

/// Why `--render` cannot work on this machine.
pub const NO_CHROMIUM: &str = "there is no Chromium on the PATH; install chromium or google-chrome";

/// One browser, which starts with the first page that needs it and shows one page at a time.
pub struct Renderer {
    config: CrawlConfig,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    browser: Option<Browser>,
    scripts: Scripts,
}

impl Renderer {
    /// Starts nothing yet.
    pub fn new(config: &CrawlConfig) -> Self {
        Self { config: config.clone(), state: Mutex::default() }
    }

    /// Puts the DOM that a page's scripts build in place of a page that has no text without them. A script that
    /// sends the browser elsewhere is a temporary redirect, which `check` is asked about.
    pub fn render(&self, fetcher: &Fetcher, visit: Visit, check: &dyn Fn(&Url) -> Hop) -> Visit {
        let mut trail = Trail::resuming(&visit, check);
        let result = visit.result.and_then(|mut download| {
            while needs_script(&download) {
                match self.show(fetcher, &download)? {
                    Shown::Page(rendered) => return Ok(*rendered),
                    Shown::Redirect(target) => trail.go_to(target, false, fetcher)?,
                }
                download = fetcher.follow(&mut trail, &Validators::default(), false)?;
            }
            Ok(download)
        });
        trail.end(result)
    }

    fn show(&self, fetcher: &Fetcher, shell: &Download) -> Result<Shown, Miss> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let mut browser = match state.browser.take() {
            Some(browser) => browser,
            None => Browser::start(self.program()?, &self.config.user_agent)?,
        };
        let requests = Requests::new(fetcher, &shell.url, &mut state.scripts);
        let shown = tab::show(&mut browser, shell, requests, self.config.timeout);
        // A browser that a page has brought to a limit is not given another.
        if !matches!(shown, Err(Miss::Unrendered(_))) {
            state.browser = Some(browser);
        }
        fetcher.client.check_running().and(shown)
    }

    fn program(&self) -> Result<&PathBuf, Miss> {
        self.config.chromium.as_ref().ok_or_else(|| Miss::Unrendered(NO_CHROMIUM.to_owned()))
    }
}

fn needs_script(download: &Download) -> bool {
    download.format == Format::Html
        && download.clone().into_page().is_ok_and(|page| page.content().err() == Some(Miss::NeedsScript))
}
