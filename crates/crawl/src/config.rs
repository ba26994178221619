//! The crawler's settings.

use std::path::PathBuf;
use std::time::Duration;

use wuzzy_canonicalize::{BOT_NAME, Extraction, names_our_bot};
use wuzzy_settings::{SettingError, Vars};

use crate::render::find_chromium;
use crate::{BotKey, Login, Logins};

const BROWSER_WORDS: [&str; 7] = ["mozilla", "chrome", "safari", "gecko", "webkit", "edge/", "opera/"];
const DAY: u32 = 24 * 60 * 60;

/// How the crawler names itself, how fast it goes and what it may reach.
#[derive(Debug, Clone)]
pub struct CrawlConfig {
    /// Sent with every request.
    pub user_agent: String,
    /// Signs every request, if there is one.
    pub bot_key: Option<BotKey>,
    /// The browser for pages that are rendered, if the `PATH` has one.
    pub chromium: Option<PathBuf>,
    /// The least time between a host's answer and the next request to it.
    pub host_interval: Duration,
    /// Lets every fetch reach non-public addresses.
    pub allow_private: bool,
    /// One deadline for a request, from the lookup to the last byte.
    pub timeout: Duration,
    /// The wait before the first retry. Each later one waits three times as long.
    pub retry_delay: Duration,
    /// The age at which a stored page is asked for again.
    pub max_age: Duration,
    /// How long a change that looks like a placeholder is held back before it is believed.
    pub hold: Duration,
    /// How long the captures of superseded snapshots are kept. `None`: for good.
    pub keep_captures: Option<Duration>,
    /// The procedure for new pages.
    pub extraction: Extraction,
    /// Where following links stops.
    pub limits: Limits,
    /// The logins that the operator has set.
    pub logins: Logins,
    /// The one of them that is in use, for the crawl of a private site alone.
    pub login: Option<Login>,
}

/// Bounds on discovery, which end calendars, filters and other endless sets of URLs.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// Links followed from a seed or a sitemap entry.
    pub depth: u32,
    /// Linked URLs that share a path and differ in their query.
    pub query_variants: u32,
    /// URLs kept for one host.
    pub urls_per_host: u32,
}

impl Default for CrawlConfig {
    fn default() -> Self {
        Self {
            user_agent: format!("{BOT_NAME}/{}", env!("CARGO_PKG_VERSION")),
            bot_key: None,
            chromium: None,
            host_interval: Duration::from_millis(250),
            allow_private: false,
            timeout: Duration::from_secs(30),
            retry_delay: Duration::from_secs(2),
            max_age: Duration::from_secs(14 * u64::from(DAY)),
            hold: Duration::from_secs(7 * u64::from(DAY)),
            keep_captures: None,
            extraction: Extraction::default(),
            limits: Limits { depth: 100, query_variants: 100, urls_per_host: 200_000 },
            logins: Logins::default(),
            login: None,
        }
    }
}

impl CrawlConfig {
    /// Reads the settings that `.env.example` lists under Crawling.
    pub fn from_vars(vars: &Vars) -> Result<Self, SettingError> {
        let default = Self::default();
        let millis = |name, default: Duration, least| {
            vars.number(name, default.as_millis() as u64, least..=600_000).map(Duration::from_millis)
        };
        let days = |name| {
            let count = vars.text(name).map(|_| vars.number(name, 0, 0..=36_500)).transpose()?;
            Ok::<_, SettingError>(count.map(|count| Duration::from_secs(count) * DAY))
        };
        let limit = |name, default: u32| vars.number(name, default, 1..=100_000_000);
        Ok(Self {
            user_agent: user_agent(
                vars.text("WUZZY_USER_AGENT"),
                vars.text("WUZZY_CONTACT"),
                &default.user_agent,
            )?,
            bot_key: BotKey::if_set(vars)?,
            chromium: vars.text("PATH").and_then(find_chromium),
            host_interval: millis("CRAWL_MIN_HOST_INTERVAL_MS", default.host_interval, 0)?,
            allow_private: vars.flag("WUZZY_ALLOW_PRIVATE", default.allow_private)?,
            timeout: millis("CRAWL_TIMEOUT_MS", default.timeout, 100)?,
            retry_delay: millis("CRAWL_RETRY_DELAY_MS", default.retry_delay, 1)?,
            max_age: days("CRAWL_MAX_AGE_DAYS")?.unwrap_or(default.max_age),
            hold: days("CRAWL_HOLD_DAYS")?.unwrap_or(default.hold),
            keep_captures: days("CRAWL_KEEP_CAPTURES_DAYS")?,
            extraction: vars.parse("WUZZY_PROCEDURE")?.unwrap_or(default.extraction),
            limits: Limits {
                depth: limit("CRAWL_MAX_DEPTH", default.limits.depth)?,
                query_variants: limit("CRAWL_MAX_QUERY_VARIANTS", default.limits.query_variants)?,
                urls_per_host: limit("CRAWL_MAX_URLS_PER_HOST", default.limits.urls_per_host)?,
            },
            logins: Logins::from_vars(vars),
            login: None,
        })
    }

    /// The wait after a URL's `failures`-th failure in a row, counted from 1.
    pub fn backoff(&self, failures: u32) -> Duration {
        self.retry_delay.saturating_mul(3u32.saturating_pow(failures.saturating_sub(1)))
    }

    /// The waits that a transient fault is given to clear: 80 seconds in all, by default.
    pub fn patience(&self) -> [Duration; 4] {
        [1, 2, 3, 4].map(|failures| self.backoff(failures))
    }
}

fn user_agent(chosen: Option<&str>, contact: Option<&str>, default: &str) -> Result<String, SettingError> {
    let (setting, agent) = match (chosen, contact) {
        (Some(agent), _) => ("WUZZY_USER_AGENT", agent.to_owned()),
        (None, Some(contact)) => ("WUZZY_CONTACT", format!("{default} (+{contact})")),
        (None, None) => return Ok(default.to_owned()),
    };
    let refuse = |problem: String| Err(SettingError::new(setting, problem));
    if !agent.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return refuse("is sent in an HTTP header; write it in plain ASCII, on one line".to_owned());
    }
    if !names_our_bot(&agent) {
        return refuse(format!(
            "must start with {BOT_NAME}, the name that robots.txt addresses, as in {default}"
        ));
    }
    // A contact address may hold any word: operator@chromecast.example is no disguise.
    let lower = agent.to_ascii_lowercase();
    let mut words = lower.split([' ', '(', ')', ';', ',']).filter(|w| !w.contains('@') && !w.contains("://"));
    match words.find(|word| *word == "opera" || BROWSER_WORDS.iter().any(|browser| word.contains(browser))) {
        Some(word) => refuse(format!("would pass for a browser; remove {word:?}")),
        None => Ok(agent),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agent(chosen: Option<&str>, contact: Option<&str>) -> Result<String, String> {
        user_agent(chosen, contact, "WuzzyBot/1").map_err(|error| error.to_string())
    }

    #[test]
    fn the_user_agent_names_the_operator_when_it_can() {
        assert_eq!(agent(None, None).unwrap(), "WuzzyBot/1");
        assert_eq!(agent(None, Some("operator@safari.test")).unwrap(), "WuzzyBot/1 (+operator@safari.test)");
        let chosen = "wuzzybot/2 (+https://chrome.test/bot; operations team)";
        assert_eq!(agent(Some(chosen), Some("ignored")).unwrap(), chosen);
    }

    #[test]
    fn a_disguise_is_refused() {
        for (chosen, cause) in [
            ("Mozilla/5.0 (compatible; WuzzyBot)", "must start with WuzzyBot"),
            ("WuzzyBotany/1", "must start with WuzzyBot"),
            ("WuzzyBot/1 AppleWebKit/537", "browser"),
            ("WuzzyBot/1 (like Opera)", "browser"),
            ("WuzzyBot/1\r\nCookie: x", "one line"),
        ] {
            assert!(agent(Some(chosen), None).unwrap_err().contains(cause), "{chosen}");
        }
        assert!(agent(None, Some("x) Chrome/120 (")).unwrap_err().contains("WUZZY_CONTACT"));
    }

    #[test]
    fn backoff_triples() {
        let waits = CrawlConfig::default().patience().map(|wait| wait.as_secs());
        assert_eq!(waits, [2, 6, 18, 54]);
    }
}
