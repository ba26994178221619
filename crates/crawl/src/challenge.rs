//! Recognises the pages that bot filters send in place of a site's own. We never try to pass one.

use ureq::http::HeaderMap;
use wuzzy_canonicalize::Content;

/// Cloudflare, AWS WAF and Vercel set these only on a response that they made themselves.
const HEADERS: [&str; 3] = ["cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated"];

/// Markup of challenges that may come with status 200 and no such header.
const MARKS: [&str; 8] = [
    "<title>Just a moment...<",
    "<title>Attention Required! | Cloudflare<",
    "_cf_chl_opt",
    "cf-browser-verification",
    "id=\"anubis_challenge\"",
    "<title>Client Challenge<",
    "<title>DDoS-Guard<",
    "<title>Vercel Security Checkpoint<",
];

/// A challenge says little. Longer pages are not searched for the marks.
const MAX_TEXT_BYTES: usize = 4000;

pub(crate) fn is_in_headers(headers: &HeaderMap) -> bool {
    HEADERS.iter().any(|name| headers.contains_key(*name))
}

/// A mark that readers can see is on a page about challenges, and does not count.
pub(crate) fn is_in_body(body: &[u8], content: Option<&Content>) -> bool {
    let text = content.map_or("", |content| &content.markdown);
    if text.len() > MAX_TEXT_BYTES {
        return false;
    }
    let html = String::from_utf8_lossy(body);
    MARKS.iter().any(|mark| html.contains(mark) && !text.replace('\\', "").contains(mark))
}
