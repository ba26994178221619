//! One page's run, in a tab that shares nothing with any other.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use url::Url;
use wuzzy_net::quote;

use super::browser::Browser;
use super::requests::{Reply, Requests};
use crate::body::MIB;
use crate::{Download, MAX_PAGE_BYTES, Miss, parse_url};

/// How far the page's clock runs before its DOM is read. That clock stands still while a request is under way, and
/// skips idle time, so the result depends on neither the site's speed nor this machine's.
const ROUND_MILLIS: u32 = 5000;
/// A page that has no text yet gets another round.
const ROUNDS: u32 = 3;
/// With the waits for spacing.
const MAX_TIME: Duration = Duration::from_secs(5 * 60);
/// For a tab to open, which includes the browser's own start.
const OPENING_TIME: Duration = Duration::from_secs(2 * 60);
/// How often to look whether the crawl has been stopped.
const TICK: Duration = Duration::from_millis(100);

/// Chromium draws frames by the real clock, so the page's own would run out before the next one. These follow the page's
/// clock, at ten a second so that an endless animation costs little.
const FRAMES_BY_TIMER: &str = "{
    const { setTimeout, clearTimeout } = window;
    window.requestAnimationFrame = draw => setTimeout(() => draw(performance.now()), 100);
    window.cancelAnimationFrame = frame => clearTimeout(frame);
}";

/// A browser that runs scripts shows nothing of a `<noscript>`. A DOM that is too large is cut, and then refused.
const SERIALISE: &str = "(limit => {
    const root = document.documentElement.cloneNode(true);
    root.querySelectorAll('noscript').forEach(element => element.remove());
    return ('<!DOCTYPE html>' + root.outerHTML).slice(0, limit + 1).toWellFormed();
})";

pub(super) enum Shown {
    Page(Box<Download>),
    /// A script sent the browser here.
    Redirect(Url),
}

struct Tab<'a> {
    browser: &'a mut Browser,
    requests: Requests<'a>,
    /// The reply to the tab's first request, until that comes.
    shell: Option<Reply>,
    session: Option<String>,
    frame: Value,
    began: Instant,
    /// How long the browser has kept us waiting, and may.
    waited: Duration,
    patience: Duration,
}

pub(super) fn show<'a>(
    browser: &'a mut Browser,
    shell: &Download,
    requests: Requests<'a>,
    patience: Duration,
) -> Result<Shown, Miss> {
    let mut tab = Tab {
        browser,
        requests,
        shell: Some(Reply::of_type(&shell.content_type, &shell.body)),
        session: None,
        frame: Value::Null,
        began: Instant::now(),
        waited: Duration::ZERO,
        patience: OPENING_TIME,
    };
    let context = tab.call("Target.createBrowserContext", json!({}))?;
    let shown = tab.open(&context["browserContextId"], &shell.url).and_then(|()| {
        (tab.waited, tab.patience) = (Duration::ZERO, patience);
        tab.read(shell)
    });
    tab.browser.send(None, "Target.disposeBrowserContext", context)?;
    shown
}

impl Tab<'_> {
    fn open(&mut self, context: &Value, url: &Url) -> Result<(), Miss> {
        self.call("Browser.setDownloadBehavior", json!({ "behavior": "deny", "browserContextId": context }))?;
        let target =
            self.call("Target.createTarget", json!({ "url": "about:blank", "browserContextId": context }))?;
        self.frame = target["targetId"].clone();
        let attached =
            self.call("Target.attachToTarget", json!({ "targetId": self.frame, "flatten": true }))?;
        self.session = attached["sessionId"].as_str().map(str::to_owned);
        self.call("Fetch.enable", json!({}))?;
        self.call("Page.enable", json!({}))?;
        self.call("Page.addScriptToEvaluateOnNewDocument", json!({ "source": FRAMES_BY_TIMER }))?;
        self.call("Emulation.setVirtualTimePolicy", json!({ "policy": "pause" }))?;
        self.send("Page.navigate", json!({ "url": url.as_str() })).map(drop)
    }

    fn read(&mut self, shell: &Download) -> Result<Shown, Miss> {
        let mut round = 1;
        loop {
            if let Some(target) = self.run_round()? {
                return Ok(Shown::Redirect(target));
            }
            let rendered = shell.clone().rendered(self.dom()?);
            let has_text = rendered.clone().into_page()?.outcome.content.is_some();
            match self.requests.first_miss.clone() {
                Some(miss) if !has_text && round == ROUNDS => return Err(miss),
                _ if has_text || round == ROUNDS => return Ok(Shown::Page(Box::new(rendered))),
                _ => round += 1,
            }
        }
    }

    /// Lets the page run until its time is up, or it leaves for another.
    fn run_round(&mut self) -> Result<Option<Url>, Miss> {
        let clock = json!({
            "policy": "pauseIfNetworkFetchesPending", "budget": ROUND_MILLIS, "maxVirtualTimeTaskStarvationCount": 1000,
        });
        self.send("Emulation.setVirtualTimePolicy", clock)?;
        loop {
            let event = self.browser.backlog.pop_front().map_or_else(|| self.receive(), Ok)?;
            match event["method"].as_str().filter(|_| event["sessionId"].as_str() == self.session.as_deref())
            {
                Some("Emulation.virtualTimeBudgetExpired") => return Ok(None),
                Some("Inspector.targetCrashed") => {
                    return Err(Miss::Unrendered("the page crashed".to_owned()));
                }
                Some("Page.javascriptDialogOpening") => {
                    self.send("Page.handleJavaScriptDialog", json!({ "accept": false }))?;
                }
                // The page's clock does not wait for a navigation, so its request may come after the last round.
                Some("Page.frameRequestedNavigation") => {
                    if let Some(target) = self.leaves_for(&event["params"]) {
                        return Ok(Some(target));
                    }
                }
                Some("Fetch.requestPaused") => {
                    if let Some(target) = self.answer(&event["params"])? {
                        return Ok(Some(target));
                    }
                }
                _ => {}
            }
        }
    }

    /// The page that a script has told this tab to GET.
    fn leaves_for(&self, navigation: &Value) -> Option<Url> {
        let is_this_tab = navigation["frameId"] == self.frame && navigation["disposition"] == "currentTab";
        let url = parse_url(navigation["url"].as_str()?).ok();
        url.filter(|_| is_this_tab && navigation["reason"] != "formSubmissionPost")
    }

    /// Answers a request, unless it takes the tab to another page. That page's URL is returned.
    fn answer(&mut self, paused: &Value) -> Result<Option<Url>, Miss> {
        let (kind, request) = (paused["resourceType"].as_str().unwrap_or_default(), &paused["request"]);
        let url = parse_url(request["url"].as_str().unwrap_or_default())
            .ok()
            .filter(|_| request["method"] == "GET");
        let reply = match url {
            Some(url) if kind == "Document" && paused["frameId"] == self.frame => match self.shell.take() {
                None => return Ok(Some(url)),
                shell => shell,
            },
            Some(url) => self.requests.answer(kind, &url, &request["headers"])?,
            None => None,
        };
        let id = &paused["requestId"];
        match reply {
            Some(reply) => self.send("Fetch.fulfillRequest", reply.fulfilling(id)),
            None => self.send("Fetch.failRequest", json!({ "requestId": id, "errorReason": "Aborted" })),
        }?;
        Ok(None)
    }

    fn dom(&mut self) -> Result<String, Miss> {
        let answer =
            self.call("Runtime.evaluate", json!({ "expression": format!("{SERIALISE}({MAX_PAGE_BYTES})") }))?;
        match answer["result"]["value"].as_str() {
            Some(dom) if dom.len() > MAX_PAGE_BYTES => Err(Miss::TooLarge(MAX_PAGE_BYTES as u64 / MIB)),
            Some(dom) => Ok(dom.to_owned()),
            None => Err(Miss::Unrendered("its DOM could not be read".to_owned())),
        }
    }

    fn send(&mut self, method: &str, params: Value) -> Result<u64, Miss> {
        self.browser.send(self.session.as_deref(), method, params)
    }

    fn call(&mut self, method: &str, params: Value) -> Result<Value, Miss> {
        let id = self.send(method, params)?;
        loop {
            let mut message = self.receive()?;
            if message["id"] != id {
                self.browser.backlog.push_back(message);
            } else if let Some(error) = message["error"]["message"].as_str() {
                return Err(Miss::Unrendered(format!("Chromium refused {method} ({})", quote(error))));
            } else {
                return Ok(message["result"].take());
            }
        }
    }

    fn receive(&mut self) -> Result<Value, Miss> {
        loop {
            self.requests.fetcher.client.check_running()?;
            for (spent, limit) in [(self.waited, self.patience), (self.began.elapsed(), MAX_TIME)] {
                if spent > limit {
                    return Err(Miss::Unrendered(format!("it did not finish within {} s", limit.as_secs())));
                }
            }
            let asked_at = Instant::now();
            let message = self.browser.receive(TICK)?;
            self.waited += asked_at.elapsed();
            if let Some(message) = message {
                return Ok(message);
            }
        }
    }
}
