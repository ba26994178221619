//! robots.txt, by RFC 9309, with `Content-Signal`, `Crawl-delay` and `Sitemap`.

use std::fmt::Write;
use std::time::Duration;

use url::{Position, Url};
use wuzzy_canonicalize::names_our_bot;

/// Half the time that a robots.txt may be relied on, which leaves time to ask for a page.
const MAX_CRAWL_DELAY: Duration = Duration::from_secs(12 * 60 * 60);

/// The uses that a search index for agents makes of a page. It trains no model.
const OUR_USES: [&str; 2] = ["search", "ai-input"];

/// What one robots.txt asks of us. The default asks nothing.
#[derive(Debug, Default)]
pub(crate) struct Robots {
    /// Longest first, and `Allow` first among equals, so the first match decides.
    rules: Vec<Rule>,
    /// For each of [`OUR_USES`]: longest first, and `no` first among equals.
    signals: [Vec<Rule>; 2],
    /// An empty `Disallow` counts, though it is no rule.
    has_rule_lines: bool,
    pub crawl_delay: Duration,
    pub sitemaps: Vec<String>,
}

#[derive(Debug)]
struct Rule {
    allow: bool,
    /// Normalised, so that `*` and a final `$` are its only special characters.
    pattern: String,
}

impl Rule {
    fn new(allow: bool, path: &[u8]) -> Self {
        let (body, anchor) = path.strip_suffix(b"$").map_or((path, ""), |body| (body, "$"));
        let pieces: Vec<String> = body.split(|byte| *byte == b'*').map(normalise).collect();
        Self { allow, pattern: pieces.join("*") + anchor }
    }
}

impl Robots {
    pub fn parse(file: &[u8]) -> Self {
        let (mut ours, mut everyones, mut sitemaps) = (Self::default(), Self::default(), Vec::new());
        let (mut for_us, mut for_everyone, mut in_rules, mut in_group) = (false, false, false, false);
        let mut site_wide = Vec::new();
        let file = file.strip_prefix(b"\xef\xbb\xbf").unwrap_or(file);
        for (key, value) in file.split(|byte| matches!(byte, b'\n' | b'\r')).filter_map(record) {
            match key.as_str() {
                "user-agent" | "useragent" | "user agent" => {
                    if std::mem::take(&mut in_rules) {
                        (for_us, for_everyone) = (false, false);
                    }
                    let agent = String::from_utf8_lossy(value);
                    for_us |= names_our_bot(&agent);
                    for_everyone |= agent.split_whitespace().next() == Some("*");
                    in_group = true;
                }
                "sitemap" | "site-map" => sitemaps.push(String::from_utf8_lossy(value).into_owned()),
                "allow" | "disallow" | "dissallow" | "dissalow" | "disalow" | "crawl-delay"
                | "content-signal" => {
                    in_rules = true;
                    // Above the first group, a rule is void, and a signal or a delay is meant for the whole site.
                    let is_site_wide = !in_group && matches!(key.as_str(), "crawl-delay" | "content-signal");
                    if for_us {
                        ours.add(&key, value);
                    } else if is_site_wide {
                        site_wide.push((key, value));
                    } else if for_everyone {
                        everyones.add(&key, value);
                    }
                }
                _ => {}
            }
        }
        let mut robots = Self { sitemaps, ..ours.over(everyones) };
        site_wide.iter().for_each(|(key, value)| robots.add(key, value));
        robots.rules.sort_by_key(|rule| std::cmp::Reverse((rule.pattern.len(), rule.allow)));
        for signals in &mut robots.signals {
            signals.sort_by_key(|rule| std::cmp::Reverse((rule.pattern.len(), !rule.allow)));
        }
        robots
    }

    /// RFC 9309 lets any group of our own replace the general one. But whoever writes one with no `Allow` or
    /// `Disallow`, as to slow us down, does not mean to open what the general one forbids.
    fn over(self, mut general: Self) -> Self {
        if self.has_rule_lines {
            return self;
        }
        for (inherited, own) in general.signals.iter_mut().zip(self.signals) {
            if !own.is_empty() {
                *inherited = own;
            }
        }
        if !self.crawl_delay.is_zero() {
            general.crawl_delay = self.crawl_delay;
        }
        general
    }

    fn add(&mut self, key: &str, value: &[u8]) {
        if key == "crawl-delay" {
            let seconds = String::from_utf8_lossy(value).parse::<f64>().ok().filter(|s| s.is_finite());
            let seconds = seconds.unwrap_or(0.0).clamp(0.0, MAX_CRAWL_DELAY.as_secs_f64());
            self.crawl_delay = self.crawl_delay.max(Duration::from_secs_f64(seconds.abs()));
        } else if key == "content-signal" {
            self.add_signals(&String::from_utf8_lossy(value));
        } else {
            self.has_rule_lines = true;
            self.rules.extend((!value.is_empty()).then(|| Rule::new(key == "allow", value)));
        }
    }

    /// Reads `search=yes, ai-input=no`, which may follow a path.
    fn add_signals(&mut self, line: &str) {
        let with_path = line.split_once(char::is_whitespace).filter(|_| line.starts_with(['/', '*']));
        let (path, list) = with_path.unwrap_or(("/", line));
        let list = list.to_ascii_lowercase();
        let words: Vec<&str> =
            list.split([',', ';', '=', ' ', '\t']).filter(|word| !word.is_empty()).collect();
        for (name, signals) in OUR_USES.into_iter().zip(&mut self.signals) {
            let said = |answer| words.windows(2).any(|pair| pair == [name, answer]);
            signals.extend((said("yes") || said("no")).then(|| Rule::new(!said("no"), path.as_bytes())));
        }
    }

    pub fn allows(&self, url: &Url) -> bool {
        let path = normalise_path(&url[Position::BeforePath..Position::AfterQuery]);
        let permit = |rules: &Vec<Rule>| {
            rules.iter().find(|rule| matches(&rule.pattern, &path)).is_none_or(|rule| rule.allow)
        };
        permit(&self.rules) && self.signals.iter().all(permit)
    }
}

/// A line's lower-cased key and its value. Like Google's parser, it forgives a missing colon.
fn record(line: &[u8]) -> Option<(String, &[u8])> {
    let line = line.split(|byte| *byte == b'#').next()?.trim_ascii();
    let colon = line.iter().position(|byte| *byte == b':');
    let at = colon.or_else(|| line.iter().position(u8::is_ascii_whitespace))?;
    let value = line[at + 1..].trim_ascii();
    let key = String::from_utf8_lossy(line[..at].trim_ascii()).to_ascii_lowercase();
    (colon.is_some() || !value.iter().any(u8::is_ascii_whitespace)).then_some((key, value))
}

pub(crate) fn normalise_path(path: &str) -> String {
    normalise(path.as_bytes())
}

/// One spelling for comparing: unreserved characters bare, delimiters as written, all else as `%XX`.
fn normalise(mut rest: &[u8]) -> String {
    let mut text = String::with_capacity(rest.len());
    while let Some((&first, tail)) = rest.split_first() {
        let digit = |at: usize| char::from(*tail.get(at)?).to_digit(16);
        let (byte, escaped) = match (first, digit(0), digit(1)) {
            (b'%', Some(high), Some(low)) => ((high * 16 + low) as u8, true),
            _ => (first, false),
        };
        rest = if escaped { &tail[2..] } else { tail };
        let unreserved = byte.is_ascii_alphanumeric() || b"-._~".contains(&byte);
        if unreserved || (!escaped && b"/?:@!&()+,;=".contains(&byte)) {
            text.push(byte.into());
        } else {
            let _ = write!(text, "%{byte:02X}");
        }
    }
    text
}

/// Takes each piece at its first occurrence, which is never wrong and never backtracks.
fn matches(pattern: &str, path: &str) -> bool {
    let (pattern, anchored) = pattern.strip_suffix('$').map_or((pattern, false), |body| (body, true));
    let mut pieces = pattern.split('*');
    let Some(rest) = path.strip_prefix(pieces.next().unwrap_or_default()) else { return false };
    let Some(last) = pieces.next_back() else { return !anchored || rest.is_empty() };
    let rest = pieces.try_fold(rest, |rest, piece| rest.split_once(piece).map(|(_, after)| after));
    rest.is_some_and(|rest| if anchored { rest.ends_with(last) } else { rest.contains(last) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(file: impl AsRef<[u8]>, allowed: &str, forbidden: &str) {
        let robots = Robots::parse(file.as_ref());
        let allows = |path| robots.allows(&format!("http://example.test{path}").parse().unwrap());
        allowed.split_whitespace().for_each(|path| assert!(allows(path), "{path} should be allowed"));
        forbidden.split_whitespace().for_each(|path| assert!(!allows(path), "{path} should be forbidden"));
    }

    #[test]
    fn untidy_files_keep_every_line_that_parses() {
        check(b"\xef\xbb\xbfUser-agent: *\rDisallow: /a\r\nDisallow:/b # why\n", "/c", "/a /b");
        check(b"# caf\xe9\nUSER-AGENT : *\n<br>\n\0\nDisallow: /caf\xe9\ndisallow /b\n", "/c", "/caf%e9 /b");
        check("Disallow: /before-any-group\nUser agent: *\nDissallow: /a", "/before-any-group", "/a");
        check("<!doctype html><title>Not found</title>", "/ /a", "");
        check("User-agent: *\nDisallow:", "/ /a", "");
    }

    #[test]
    fn our_groups_merge_and_replace_the_general_one() {
        let file = "User-agent: *\nDisallow: /\n\nUser-agent: WUZZYBOT\nDisallow: /a\n\n\
                    User-agent: other\nDisallow: /b\nUser-agent: x\nUser-agent: WuzzyBot/1.0\nDisallow: /c";
        check(file, "/ /b", "/a /c");
        check("User-agent: *\nDisallow: /\nUser-agent: WuzzyBot\nDisallow:", "/", "");
        check(
            "User-agent: *\nDisallow: /a\nUser-agent: x\nDisallow: /\nUser-agent: *\nDisallow: /b",
            "/",
            "/a /b",
        );
        check("User-agent: Wuzzy\nUser-agent: WuzzyBot-News\nUser-agent: bot\nDisallow: /", "/", "");
    }

    #[test]
    fn a_group_of_ours_with_no_rule_opens_nothing() {
        let general = "User-agent: *\nDisallow: /a\nContent-Signal: /b ai-input=no\nUser-agent: WuzzyBot\n";
        for ours in ["", "Crawl-delay: 10", "Content-Signal: ai-train=no", "Content-Signal: search=yes"] {
            check(format!("{general}{ours}"), "/", "/a /b");
        }
        check(format!("{general}Content-Signal: /b ai-input=yes"), "/b", "/a");
        check(format!("{general}Allow: /"), "/a /b", "");
    }

    #[test]
    fn a_signal_against_search_or_ai_input_forbids() {
        let general = |lines| format!("User-Agent: *\n{lines}\nAllow: /");
        check(general("Content-Signal: search=yes,ai-train=no"), "/", "");
        check(general("Content-Signal: research=no, search=maybe, ai-input= # search=no"), "/", "");
        check(general("Content-Signal: ai-train=no, search=yes, ai-input=no"), "", "/ /a");
        check(general("content-signal: Search = NO"), "", "/");
        check(general("Content-Signal: search=yes\nContent-Signal: / search=no"), "", "/");
        check(
            general("Content-Signal: /Blog/ ai-input=no\nContent-Signal: /*.pdf$ search=no"),
            "/blog/",
            "/Blog/a /a.pdf",
        );
        check(
            general(
                "Content-Signal: search=no\nContent-Signal: /a search=yes\nContent-Signal: /b ai-input=yes",
            ),
            "/a",
            "/b",
        );
        check("User-agent: *\nDisallow: /a\nContent-Signal: /a search=yes, ai-input=yes", "/", "/a");
        check("User-agent: other\nContent-Signal: search=no\n\nUser-agent: *\nAllow: /", "/", "");
        check("Content-Signal: search=no\nUser-agent: *\nAllow: /", "", "/");
        check("Content-Signal: ai-input=no\nUser-agent: WuzzyBot\nDisallow: /admin", "", "/");
    }

    #[test]
    fn sitemap_and_unknown_lines_do_not_end_a_group() {
        check("User-agent: WuzzyBot\nSitemap: /s.xml\nHost: x\n\nUser-agent: other\nDisallow: /a", "/", "/a");
        check("User-agent: *\nDisallow: /a\nSitemap: /s.xml\nDisallow: /b", "/", "/a /b");
        check("User-agent: *\nCrawl-delay: 1\n\nUser-agent: other\nDisallow: /", "/", "");
    }

    #[test]
    fn the_longest_rule_wins_and_allow_wins_a_tie() {
        check("User-agent: *\nAllow: /a/b\nDisallow: /a\nDisallow: /a/b/c", "/a/b /A", "/a /ab /a/b/c");
        check("User-agent: *\nDisallow: /page\nAllow: /page", "/page", "");
        check("User-agent: *\nAllow: /page\nDisallow: /*.html", "/page", "/page.html");
        check("User-agent: *\nAllow: /$\nDisallow: /", "/", "/a /?q");
    }

    #[test]
    fn wildcards_and_anchors() {
        check("User-agent: *\nDisallow: /*.php$", "/a.php?x /a.php5 /a.PHP", "/a.php /d/a.php /a.php.php");
        check(
            "User-agent: *\nDisallow: /fish*.php*z",
            "/fish.php /z/fish.php",
            "/fish.phpz /fishy/a.php?z=1",
        );
        check("User-agent: *\nDisallow: *?sort=\nDisallow: /a*a$", "/x?by= /a", "/x?sort=up /aa");
        check("User-agent: *\nDisallow: /a$b\nDisallow: /star-%2A", "/a /star-x", "/a$b /star-*");
        let endless = format!("User-agent: *\nDisallow: /{}b$\nDisallow: /x", "*a".repeat(50_000));
        check(endless, &format!("/{}", "a".repeat(2000)), "/x");
    }

    #[test]
    fn paths_are_compared_percent_encoded() {
        check("User-agent: *\nDisallow: /ツ\nDisallow: /%c3%a9", "/e", "/%E3%83%84 /%e3%83%84 /ツ /é");
        check("User-agent: *\nDisallow: /%7Eme\nDisallow: /baz", "/me", "/~me /%62%61%7A");
        check(
            "User-agent: *\nDisallow: /a%2Fb\nDisallow: /my file\nDisallow: /?q='",
            "/a/b",
            "/a%2fb /my%20file /?q='",
        );
    }

    #[test]
    fn crawl_delay_comes_from_the_group_that_applies() {
        let delay = |file: &str| Robots::parse(file.as_bytes()).crawl_delay.as_millis();
        assert_eq!(delay("User-agent: *\nCrawl-delay: 9\nUser-agent: wuzzybot\nCrawl-delay: 0.5"), 500);
        assert_eq!(delay("User-agent: *\nCrawl-delay: 9\nUser-agent: wuzzybot"), 9000);
        assert_eq!(delay("Crawl-delay: 9"), 9000);
        assert_eq!(delay("User-agent: other\nCrawl-delay: 9"), 0);
        assert_eq!(delay("User-agent: *\nCrawl-delay: 1e30"), MAX_CRAWL_DELAY.as_millis());
        for junk in ["-1", "-0", "NaN", "inf", "soon", ""] {
            assert_eq!(delay(&format!("User-agent: *\nCrawl-delay: {junk}")), 0);
        }
    }
}
