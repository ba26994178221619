//! `<meta http-equiv="refresh">`, which is how a static site redirects.

use std::sync::LazyLock;

use regex::bytes::Regex;
use url::Url;
use wuzzy_canonicalize::{Format, canonicalize_with_outline};

use crate::Download;
use crate::urls::resolve;

/// Spares nearly every page a second parse.
static TAG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?i-u)http-equiv\s*=\s*["']?\s*refresh"#).expect("a valid pattern"));

const MAX_STUB_BYTES: usize = 1 << 20;
/// Longer than any "this page has moved" notice.
const MAX_NOTICE_BYTES: usize = 1000;
/// A page that stays longer is there to be read, as one that signs its reader out after a while is.
const MAX_DELAY_SECONDS: f64 = 10.0;
const MAX_NOTICE_DELAY_SECONDS: f64 = 60.0;

/// Where the page sends its readers, if that is what it is for.
pub(crate) fn target(download: &Download) -> Option<Url> {
    if download.format != Format::Html || download.body.len() > MAX_STUB_BYTES {
        return None;
    }
    let tag = TAG.find(&download.body)?;
    let (outcome, outline) = canonicalize_with_outline(&download.as_page()).ok()?;
    let (delay, href) = parse(outline.refresh.as_deref()?)?;
    let is_notice = outcome.content.as_ref().is_none_or(|text| text.markdown.len() <= MAX_NOTICE_BYTES);
    let is_stub = if is_in_noscript(&download.body[..tag.start()]) {
        // A stub has a script or a link that leads to the same place. An app only turns away those without scripts.
        is_notice && String::from_utf8_lossy(&download.body).matches(href).count() > 1
    } else {
        delay <= if is_notice { MAX_NOTICE_DELAY_SECONDS } else { MAX_DELAY_SECONDS }
    };
    // Following a bot filter's refresh would be an attempt to pass it.
    if !is_stub || download.is_challenge(outcome.content.as_ref()) {
        return None;
    }
    resolve(&download.base(&outline), href).ok().filter(|target| *target != download.url)
}

/// The delay and the URL of `0; url=/new`.
fn parse(content: &str) -> Option<(f64, &str)> {
    let (delay, rest) = content.trim().split_once([';', ',', ' '])?;
    let rest = rest.trim_start_matches([';', ',', ' ']);
    let labelled = rest.split_once('=').filter(|(label, _)| label.trim().eq_ignore_ascii_case("url"));
    Some((delay.parse().ok()?, labelled.map_or(rest, |(_, url)| url).trim().trim_matches(['\'', '"'])))
}

fn is_in_noscript(before: &[u8]) -> bool {
    let before = String::from_utf8_lossy(before).to_ascii_lowercase();
    before.rfind("<noscript") > before.rfind("</noscript")
}

#[cfg(test)]
mod tests {
    use wuzzy_canonicalize::Extraction;

    use super::*;

    #[test]
    fn a_stub_is_told_from_a_page_that_also_refreshes() {
        let tag = |content| format!("<META HTTP-EQUIV=Refresh content=\"{content}\">");
        let (prose, unscripted) =
            ("Words. ".repeat(200), format!("<noscript>{}</noscript>", tag("1;url=v2/")));
        for (html, path) in [
            (tag("0; url=new#part"), Some("/docs/new")),
            (tag(" 0.5 , URL = '/new?a=1&amp;b' "), Some("/new")),
            (tag("0 new"), Some("/docs/new")),
            (format!("<base href=/v2/>{}", tag("30;new")), Some("/v2/new")),
            (format!("{}<p>{prose}", tag("3;url=/new")), Some("/new")),
            (format!("{unscripted}<script>location.replace('v2/')</script>"), Some("/docs/v2/")),
            (format!("{unscripted}<div id=app></div><script src=app.js></script>"), None),
            (format!("{}<p>{prose}", tag("30;url=/sign-out")), None),
            (format!("{}<script id=\"anubis_challenge\"></script>", tag("2;url=/pass")), None),
            (format!("<!-- {} -->", tag("0;url=/new")), None),
            (tag("5"), None),
            (tag("0;url=old"), None),
            (tag("0;url=javascript:go()"), None),
        ] {
            let (url, now) = ("http://a.test/docs/old".parse().unwrap(), chrono::Utc::now());
            let page =
                Download::stored(url, now, "text/html".into(), html.clone().into(), Extraction::Document);
            assert_eq!(target(&page.unwrap()).as_ref().map(Url::path), path, "{html}");
        }
    }
}
