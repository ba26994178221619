//! Seeds as people type them, and lists of seeds as people save them.

use std::collections::HashSet;

use serde_json::Value;
use url::Url;

use crate::urls::{UrlError, parse_url, refuse_private};
use crate::{PathFilter, PatternError};

/// Where a crawl starts, and the patterns that its list gives for it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Seed {
    pub url: Url,
    pub include: Vec<String>,
    pub exclude: Vec<String>,
}

impl From<Url> for Seed {
    fn from(url: Url) -> Self {
        Self { url, include: Vec::new(), exclude: Vec::new() }
    }
}

/// Why a list of URLs cannot be used. The message reads on from the file's name and a colon.
#[derive(Debug, thiserror::Error)]
pub enum SeedsError {
    #[error("it is not UTF-8 text; save it as UTF-8")]
    Encoding,
    #[error("it is not valid JSON ({0}); fix that, or list one URL a line")]
    Json(#[from] serde_json::Error),
    #[error(r#"expected {{"seeds": [{{"url": "https://…"}}]}}, a JSON list of URLs, or one URL a line"#)]
    Shape,
    #[error(r#"entry {0} has no "url" text"#)]
    NoUrl(usize),
    #[error("{place}: {entry:?} {error}")]
    Entry { place: String, entry: String, error: UrlError },
    #[error(r#""{0}" must be a pattern or a list of them, such as ["/docs/"]"#)]
    Patterns(String),
    #[error(transparent)]
    Pattern(#[from] PatternError),
    #[error("it lists no URLs; add at least one")]
    Empty,
}

/// Parses a URL that a person typed or pasted. Without a scheme it is https, or http for a local address.
pub fn parse_seed(typed: &str) -> Result<Url, UrlError> {
    let is_wrapping = |c: char| c.is_whitespace() || "\u{feff}\u{200b}\"'“”‘’<>,;".contains(c);
    let text = typed.trim_matches(is_wrapping);
    let is_list = text.split([',', ';']).skip(1).any(|rest| has_scheme(rest.trim_matches(is_wrapping)));
    if is_list || text.contains(char::is_whitespace) {
        return Err(UrlError::Several);
    }
    if has_scheme(text) {
        return parse_url(text);
    }
    let text = text.strip_prefix("//").unwrap_or(text);
    if text.is_empty() || text.starts_with(['/', '.', '\\', '~']) {
        return Err(UrlError::NotAHost);
    }
    let secure = parse_url(&format!("https://{text}"))?;
    let local = refuse_private(&secure).is_err();
    match secure.domain() {
        Some(name) if name.contains([',', ';']) => Err(UrlError::Several),
        Some(name) if !local && !name.contains('.') && secure.port().is_none() => Err(UrlError::NotAHost),
        _ if local || secure.port() == Some(80) => parse_url(&format!("http://{text}")),
        _ => Ok(secure),
    }
}

/// Tells `https://host` and `mailto:name` from `host:8080`.
fn has_scheme(text: &str) -> bool {
    text.split_once(':').is_some_and(|(scheme, rest)| {
        !scheme.is_empty()
            && scheme.bytes().all(|byte| byte.is_ascii_alphabetic())
            && !rest.starts_with(|c: char| c.is_ascii_digit())
    })
}

/// The URLs of [`parse_seeds`]. Repeats are merged and the order is kept.
pub fn parse_seed_list(file: &[u8]) -> Result<Vec<Url>, SeedsError> {
    let mut seen = HashSet::new();
    Ok(parse_seeds(file)?.into_iter().map(|seed| seed.url).filter(|url| seen.insert(url.clone())).collect())
}

/// Parses `{"seeds": [{"url": …}]}`, a JSON list of URLs, or one URL a line with `#` comments. An entry, or the file
/// for all its entries, may have `include` and `exclude`.
pub fn parse_seeds(file: &[u8]) -> Result<Vec<Seed>, SeedsError> {
    // A byte order mark overrules UTF-8, so what Windows saves as UTF-16 is read too.
    let (text, _, false) = encoding_rs::UTF_8.decode(file) else { return Err(SeedsError::Encoding) };
    let text = text.trim_start_matches('\u{feff}');
    let seeds = if text.lines().any(opens_json) { from_json(text) } else { from_lines(text) }?;
    if seeds.is_empty() { Err(SeedsError::Empty) } else { Ok(seeds) }
}

/// On any line, so that JSON under a comment is refused as JSON. `[::1]` is an address.
fn opens_json(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with(['{', '[']) && parse_seed(without_comment(line)).is_err()
}

fn from_json(text: &str) -> Result<Vec<Seed>, SeedsError> {
    let file: Value = serde_json::from_str(text)?;
    let list = file.get("seeds").or(file.get("urls")).unwrap_or(&file).as_array().ok_or(SeedsError::Shape)?;
    let seed = |(number, item): (usize, &Value)| {
        let typed = item.get("url").unwrap_or(item).as_str().ok_or(SeedsError::NoUrl(number))?;
        let (include, exclude) = (patterns([&file, item], "include")?, patterns([&file, item], "exclude")?);
        PathFilter::new(&include, &exclude)?;
        Ok(Seed { url: entry("entry", number, typed)?, include, exclude })
    };
    (1..).zip(list).map(seed).collect()
}

/// The patterns that some objects have under this name. `Excludes` counts too, since to ignore it would index too much.
fn patterns(objects: [&Value; 2], name: &str) -> Result<Vec<String>, SeedsError> {
    let fields = objects.into_iter().filter_map(Value::as_object).flatten();
    let mut patterns = Vec::new();
    for (key, value) in fields.filter(|(key, value)| key.to_lowercase().starts_with(name) && !value.is_null())
    {
        for one in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
            patterns.push(one.as_str().ok_or_else(|| SeedsError::Patterns(key.clone()))?.to_owned());
        }
    }
    Ok(patterns)
}

fn from_lines(text: &str) -> Result<Vec<Seed>, SeedsError> {
    (1..)
        .zip(text.lines().flat_map(|line| line.split('\r')))
        .map(|(number, line)| (number, without_comment(line).trim()))
        .filter(|(_, line)| !line.is_empty())
        .map(|(number, line)| entry("line", number, line).map(Seed::from))
        .collect()
}

/// A `#` that follows other text directly starts a fragment, not a comment.
fn without_comment(line: &str) -> &str {
    let mut before = line.match_indices('#').map(|(at, _)| &line[..at]);
    before.find(|text| text.is_empty() || text.ends_with(char::is_whitespace)).unwrap_or(line)
}

fn entry(kind: &str, number: usize, typed: &str) -> Result<Url, SeedsError> {
    parse_seed(typed).map_err(|error| SeedsError::Entry {
        place: format!("{kind} {number}"),
        entry: typed.chars().take(120).collect(),
        error,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typed_seeds_give_the_clean_url() {
        for (typed, clean) in [
            ("docs.example.test", "https://docs.example.test/"),
            ("  Docs.Example.TEST/Guide\r\n", "https://docs.example.test/Guide"),
            ("\u{feff}HTTPS://EXAMPLE.TEST\u{a0}", "https://example.test/"),
            ("<https://example.test/a>,", "https://example.test/a"),
            ("“example.test”", "https://example.test/"),
            ("//example.test/a,b", "https://example.test/a,b"),
            ("https:/example.test", "https://example.test/"),
            ("example.test:8443/go?to=https://x.test", "https://example.test:8443/go?to=https://x.test"),
            ("example.test:80", "http://example.test/"),
            ("LocalHost:8000/docs", "http://localhost:8000/docs"),
            ("127.0.0.1:8000", "http://127.0.0.1:8000/"),
            ("[::1]:8000", "http://[::1]:8000/"),
        ] {
            assert_eq!(parse_seed(typed).map(String::from), Ok(clean.to_owned()), "{typed:?}");
        }
    }

    #[test]
    fn what_is_not_a_seed_is_named() {
        for (typed, error) in [
            ("", UrlError::NotAHost),
            ("url", UrlError::NotAHost),
            ("./docs", UrlError::NotAHost),
            ("https//example.test", UrlError::NotAHost),
            ("htps://example.test", UrlError::Scheme),
            ("file:///srv/docs", UrlError::Scheme),
            ("a.test b.test", UrlError::Several),
            ("a.test,b.test", UrlError::Several),
            ("https://a.test/,https://b.test/", UrlError::Several),
            ("me@example.test", UrlError::Credentials),
        ] {
            assert_eq!(parse_seed(typed), Err(error), "{typed:?}");
        }
    }

    #[test]
    fn every_way_to_save_a_list_gives_the_same_seeds() {
        for file in [
            r#"{"_comment": "x", "seeds": [{"url": "https://a.test/", "note": "n"}, {"url": " B.test "}]}"#,
            "\u{feff}\r\n{\"seeds\": [\"a.test\",\r\n \"b.test\"]}\r\n",
            r#"["https://a.test", {"url": "b.test"}, "a.test"]"#,
            "\u{feff}# docs\r\n\r\n https://a.test/#top \r\nb.test  # the other\r\nA.test",
            "a.test\rb.test\r",
        ] {
            let seeds: Vec<String> =
                parse_seed_list(file.as_bytes()).unwrap().into_iter().map(Into::into).collect();
            assert_eq!(seeds, ["https://a.test/", "https://b.test/"], "{file:?}");
        }
    }

    #[test]
    fn patterns_come_from_an_entry_and_from_its_file() {
        let file =
            br#"{"exclude": "/old", "seeds": [{"url": "a.test", "include": ["/v2"], "Excludes": ["/fr"]}]}"#;
        let Seed { include, exclude, .. } = parse_seeds(file).unwrap().remove(0);
        assert_eq!((include.join(" "), exclude.join(" ")), ("/v2".to_owned(), "/old /fr".to_owned()));
    }

    #[test]
    fn a_list_may_be_saved_as_utf16() {
        let file: Vec<u8> = "\u{feff}a.test/é\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(parse_seed_list(&file).unwrap()[0].as_str(), "https://a.test/%C3%A9");
    }

    #[test]
    fn a_list_may_start_with_an_ipv6_address() {
        assert_eq!(parse_seed_list(b"[::1]:8000\n").unwrap()[0].as_str(), "http://[::1]:8000/");
    }

    #[test]
    fn a_bad_list_names_the_place_and_the_cause() {
        for (file, message) in [
            (&b"a.test/caf\xe9"[..], "save it as UTF-8"),
            (b"a.test\r\n\r\nftp://b.test", r#"line 3: "ftp://b.test" is not an http"#),
            (br#"{"seeds": [{"url": "a.test"},]}"#, "trailing comma at line 1"),
            (br#"{"seeds": [{"url": "a.test"}, {"link": "b.test"}]}"#, "entry 2 has no"),
            (b"// mine\n[\"a.test\"]", "not valid JSON (expected value at line 1"),
            (br#"[{"url": "a.test", "include": true}]"#, "must be a pattern"),
            (br#"[{"url": "a.test", "exclude": "^/a"}]"#, "regular expression"),
            (br#"{"sites": []}"#, "expected {\"seeds\""),
            (br#"{"seeds": []}"#, "lists no URLs"),
            (b"# nothing yet\n", "lists no URLs"),
        ] {
            let error = parse_seed_list(file).unwrap_err().to_string();
            assert!(error.contains(message), "{error}");
        }
    }
}
