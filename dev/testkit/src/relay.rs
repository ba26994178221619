//! A go-between for a real peer, which records its requests and can keep them waiting.

use std::sync::{Arc, Condvar, Mutex};

use crate::{Reply, Seen, Site, request};

/// Where a request is kept waiting.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hold {
    /// Before the peer sees it.
    Request,
    /// After the peer has acted on it.
    Reply,
}

#[derive(Default)]
struct State {
    hold: Option<(String, Hold)>,
    waiting: usize,
    /// What the waiting requests get when let go: the peer's answer, or a 502.
    abandon: bool,
}

/// Passes JSON requests on to a loopback peer.
pub struct Relay {
    site: Site,
    state: Arc<(Mutex<State>, Condvar)>,
}

impl Relay {
    /// Starts relaying to `origin`.
    pub fn to(origin: &str) -> Self {
        let (site, state) = (Site::start(), Arc::<(Mutex<State>, Condvar)>::default());
        let (origin, shared) = (origin.to_owned(), state.clone());
        site.otherwise(move |seen| pass_on(&origin, seen, &shared).unwrap_or(Reply::status(502)));
        Self { site, state }
    }

    /// Its own origin.
    pub fn url(&self) -> String {
        self.site.url("")
    }

    /// The requests for `path` so far.
    pub fn requests(&self, path: &str) -> Vec<Seen> {
        self.site.requests().into_iter().filter(|seen| seen.path == path).collect()
    }

    /// Keeps requests for `path` waiting from now on.
    pub fn hold(&self, path: &str, at: Hold) {
        self.state.0.lock().unwrap().hold = Some((path.to_owned(), at));
    }

    /// How many are waiting.
    pub fn waiting(&self) -> usize {
        self.state.0.lock().unwrap().waiting
    }

    /// Lets the waiting requests go on.
    pub fn release(&self) {
        self.let_go(false);
    }

    /// Fails the waiting requests where they stand.
    pub fn abandon(&self) {
        self.let_go(true);
    }

    fn let_go(&self, abandon: bool) {
        let mut state = self.state.0.lock().unwrap();
        (state.hold, state.abandon) = (None, abandon);
        self.state.1.notify_all();
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.abandon();
    }
}

fn pass_on(origin: &str, seen: &Seen, (state, changed): &(Mutex<State>, Condvar)) -> Option<Reply> {
    let wait = |at| {
        let mut state = state.lock().unwrap();
        if state.hold != Some((seen.path.clone(), at)) {
            return Some(());
        }
        state.waiting += 1;
        state = changed.wait_while(state, |state| state.hold.is_some()).unwrap();
        state.waiting -= 1;
        (!state.abandon).then_some(())
    };
    wait(Hold::Request)?;
    let body = str::from_utf8(&seen.body).ok().filter(|body| !body.is_empty());
    let answer = request(&seen.method, &format!("{origin}{}", seen.path), &[], body).ok()?;
    wait(Hold::Reply)?;
    let mut reply = Reply::status(answer.status).header("content-type", "application/json");
    if let Some(value) = answer.header("extension-responses") {
        reply = reply.header("extension-responses", value);
    }
    Some(reply.body(answer.text))
}
