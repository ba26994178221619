//! What a running page is given of all that it asks for.

use std::collections::HashMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use ureq::http::header;
use url::Url;

use crate::body::{MIB, read_whole};
use crate::http::redirect_target;
use crate::{Fetcher, Miss};

/// What one page may have fetched.
const MAX_REQUESTS: u32 = 300;
const MAX_MIB: u64 = 50;
/// What the browser needs to read a reply, follow it, and decide whether the page may see it.
const PASSED_HEADERS: [&str; 3] = ["content-type", "location", "access-control-allow-origin"];

#[derive(Clone)]
pub(super) struct Reply {
    status: u16,
    headers: Vec<(&'static str, String)>,
    body: Vec<u8>,
}

impl Reply {
    pub fn of_type(content_type: &str, body: &[u8]) -> Self {
        let headers =
            vec![("content-type", content_type.to_owned()), ("access-control-allow-origin", "*".to_owned())];
        Self { status: 200, headers, body: body.to_vec() }
    }

    /// The parameters of `Fetch.fulfillRequest`.
    pub fn fulfilling(&self, request_id: &Value) -> Value {
        let headers: Value =
            self.headers.iter().map(|(name, value)| json!({ "name": name, "value": value })).collect();
        json!({
            "requestId": request_id, "responseCode": self.status, "responsePhrase": "Relayed",
            "responseHeaders": headers, "body": STANDARD.encode(&self.body),
        })
    }
}

/// The scripts fetched so far, which an app's pages share. When full it starts afresh.
#[derive(Default)]
pub(super) struct Scripts {
    by_url: HashMap<Url, Reply>,
    bytes: u64,
}

impl Scripts {
    fn keep(&mut self, url: &Url, reply: &Reply) {
        if self.bytes > MAX_MIB * MIB {
            *self = Self::default();
        }
        self.bytes += reply.body.len() as u64;
        self.by_url.insert(url.clone(), reply.clone());
    }
}

/// The requests of one page.
pub(super) struct Requests<'a> {
    pub fetcher: &'a Fetcher,
    page: &'a Url,
    scripts: &'a mut Scripts,
    count: u32,
    bytes: u64,
    /// What to report if the page ends with no text.
    pub first_miss: Option<Miss>,
}

impl<'a> Requests<'a> {
    pub fn new(fetcher: &'a Fetcher, page: &'a Url, scripts: &'a mut Scripts) -> Self {
        Self { fetcher, page, scripts, count: 0, bytes: 0, first_miss: None }
    }

    /// The reply to a GET, or `None` to refuse it. Only scripts and data can add text, so nothing else is fetched.
    pub fn answer(&mut self, kind: &str, url: &Url, headers: &Value) -> Result<Option<Reply>, Miss> {
        match kind {
            "Script" | "XHR" | "Fetch" => {}
            // Some apps stop if a style sheet fails to load.
            "Stylesheet" => return Ok(Some(Reply::of_type("text/css", b""))),
            _ => return Ok(None),
        }
        let fetched = self.fetch(kind == "Script", url, headers);
        self.count += 1;
        self.bytes += fetched.as_ref().map_or(0, |reply| reply.body.len() as u64);
        if self.count > MAX_REQUESTS || self.bytes > MAX_MIB * MIB {
            return Err(Miss::Unrendered(format!(
                "it loads more than {MAX_REQUESTS} files or {MAX_MIB} MiB"
            )));
        }
        match fetched {
            Ok(reply) => return Ok(Some(reply)),
            // What the page would show next is an error message, which must not replace its text.
            Err(miss) if miss.is_transient() && url.authority() == self.page.authority() => return Err(miss),
            Err(miss) if miss.is_transient() => {
                self.first_miss = Some(Miss::Unrendered(format!("it needs {url}: {miss}")));
            }
            Err(miss) => _ = self.first_miss.get_or_insert(Miss::ScriptRefused(format!("{url}: {miss}"))),
        }
        Ok(None)
    }

    /// A redirect goes back to the browser, which asks again. So it knows whose data it is shown.
    fn fetch(&mut self, is_script: bool, url: &Url, headers: &Value) -> Result<Reply, Miss> {
        self.fetcher.client.pacer.admit(url)?;
        if !self.fetcher.allows(url)? {
            return Err(Miss::Forbidden);
        }
        if let Some(script) = self.scripts.by_url.get(url) {
            return Ok(script.clone());
        }
        let asked = [(header::ACCEPT, &headers["Accept"]), (header::ORIGIN, &headers["Origin"])];
        let asked = asked.into_iter().filter_map(|(name, value)| Some((name, value.as_str()?)));
        let response = self.fetcher.client.get(url, asked)?;
        let status = response.status().as_u16();
        if Miss::Http(status).is_transient() {
            return Err(Miss::Http(status));
        }
        let passed = |name| Some((name, response.headers().get(name)?.to_str().ok()?.to_owned()));
        let headers = PASSED_HEADERS.into_iter().filter_map(passed).collect();
        let is_redirect = redirect_target(url, &response).transpose()?.is_some();
        let body = if is_redirect { Vec::new() } else { read_whole(response, MAX_MIB)? };
        let reply = Reply { status, headers, body };
        if is_script && status == 200 {
            self.scripts.keep(url, &reply);
        }
        Ok(reply)
    }
}
