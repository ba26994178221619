//! The header that opens a site to the operator. It comes from the settings, and goes to one origin.

use std::fmt;

use memchr::memmem;
use ureq::http::{HeaderName, HeaderValue};
use url::{Origin, Url};
use wuzzy_settings::{SettingError, Vars};

use crate::CrawlConfig;

/// Only settings that start so can be sent to a site, so that no key of Wuzzy's own ever is.
const PREFIX: &str = "WUZZY_LOGIN_";
const EXAMPLE: &str = "WUZZY_LOGIN_WIKI";
/// No page has a piece of a header this long by chance. A shorter one counts only as a word by itself.
const LONG_SECRET: usize = 16;
/// Shorter still, it is a word such as `en` or `true`, which most pages have.
const SHORTEST_SECRET: usize = 6;

/// The `WUZZY_LOGIN_…` settings. None is sent anywhere until [`CrawlConfig::logged_in`] names it.
#[derive(Clone, Default)]
pub struct Logins(Vars);

/// A header, and the one origin that it is sent to.
#[derive(Debug, Clone)]
pub struct Login {
    origin: Origin,
    name: HeaderName,
    /// Marked as sensitive, so that `Debug` hides it.
    value: HeaderValue,
}

impl Logins {
    pub(crate) fn from_vars(vars: &Vars) -> Self {
        Self(vars.starting_with(PREFIX))
    }
}

impl fmt::Debug for Logins {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Logins")
    }
}

impl CrawlConfig {
    /// A copy whose fetchers send the header in `setting` to the origin of `site`. No error repeats a secret.
    pub fn logged_in(&self, setting: &str, site: &Url) -> Result<Self, SettingError> {
        let is_name = |rest: &str| rest.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if !setting.strip_prefix(PREFIX).is_some_and(is_name) {
            let problem =
                format!("takes the name of a setting, such as {EXAMPLE}, and never the header itself");
            return Err(SettingError::new("--login", problem));
        }
        let refuse = |problem| {
            SettingError::new(
                setting,
                format!("{problem}; write it like \"Authorization: Bearer …\" or \"Cookie: …\""),
            )
        };
        let header = self.logins.0.text(setting).ok_or_else(|| refuse("is not set"))?;
        let parts = header.split_once(':').and_then(|(name, value)| {
            let value = HeaderValue::from_str(value.trim()).ok().filter(|value| !value.is_empty())?;
            Some((name.trim().parse().ok()?, value))
        });
        let (name, mut value) = parts.ok_or_else(|| refuse("is not one HTTP header with its name"))?;
        value.set_sensitive(true);
        Ok(Self { login: Some(Login { origin: site.origin(), name, value }), ..self.clone() })
    }
}

impl Login {
    /// The header for a request, unless that is to another scheme, host or port.
    pub(crate) fn header_for(&self, url: &Url) -> Option<(&HeaderName, &HeaderValue)> {
        (url.origin() == self.origin).then_some((&self.name, &self.value))
    }

    /// Whether a page or a URL repeats the secret, as an account's settings may.
    pub fn is_shown_in(&self, text: &[u8]) -> bool {
        let (long, short): (Vec<_>, Vec<_>) = self.values().partition(|value| value.len() >= LONG_SECRET);
        if !long.is_empty() {
            // Short values beside a long one are preferences or the user's name, which any page may show.
            return long.iter().any(|secret| memmem::find(text, secret).is_some());
        }
        let is_in_word =
            |at: Option<usize>| at.and_then(|at| text.get(at)).is_some_and(u8::is_ascii_alphanumeric);
        short.iter().filter(|value| value.len() >= SHORTEST_SECRET).any(|secret| {
            memmem::find_iter(text, secret)
                .any(|at| !is_in_word(at.checked_sub(1)) && !is_in_word(Some(at + secret.len())))
        })
    }

    /// The parts of the header, without its scheme, such as `Bearer`, or the names of its cookies.
    fn values(&self) -> impl Iterator<Item = &[u8]> {
        let header = self.value.as_bytes();
        let scheme = header.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
        let rest = header[scheme..].strip_prefix(b" ").unwrap_or(header);
        (rest.split(|byte| b" ;,".contains(byte)))
            .filter_map(|word| word.split(|byte| b"=\"".contains(byte)).rfind(|piece| !piece.is_empty()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn login(setting: &str, header: &str) -> Result<Login, String> {
        let config = CrawlConfig::from_vars(&Vars::from_iter([(setting, header)])).unwrap();
        let config = config.logged_in(setting, &"https://wiki.test/docs/".parse().unwrap());
        config.map(|config| config.login.unwrap()).map_err(|error| error.to_string())
    }

    #[test]
    fn the_header_goes_to_one_scheme_host_and_port() {
        let login = login("WUZZY_LOGIN_WIKI", "Authorization: Bearer hunter2").unwrap();
        let is_sent = |url: &str| login.header_for(&url.parse().unwrap()).is_some();
        assert!(is_sent("https://wiki.test:443/other"));
        for url in ["http://wiki.test/", "https://wiki.test:8443/", "https://a.wiki.test/"] {
            assert!(!is_sent(url), "{url}");
        }
        assert!(!format!("{login:?}").contains("hunter2"));
    }

    #[test]
    fn a_mistake_is_named_without_the_secret() {
        for (setting, header, cause) in [
            ("WUZZY_LOGIN_WIKI", "Bearer hunter2", "not one HTTP header"),
            ("WUZZY_LOGIN_WIKI", "Cookie: hunter2\r\nHost: other", "not one HTTP header"),
            ("WUZZY_LOGIN_WIKI", "", "is not set"),
            ("DATABASE_URL", "postgres://hunter2", "name of a setting"),
            ("Cookie: hunter2", "", "name of a setting"),
        ] {
            let error = login(setting, header).unwrap_err();
            assert!(error.contains(cause) && !error.contains("hunter2"), "{error}");
        }
    }

    #[test]
    fn only_the_secret_parts_of_a_header_count_as_shown() {
        let login =
            login("WUZZY_LOGIN_A", "Cookie: theme=dark; the_wiki_session_id=0123456789abcdef==").unwrap();
        assert!(login.is_shown_in(b"Your token is 0123456789abcdef."));
        assert!(!login.is_shown_in(b"A dark theme, and the cookie the_wiki_session_id."));
    }

    #[test]
    fn a_short_secret_counts_as_a_word_by_itself() {
        for header in
            ["Authorization: Bearer hunter2", "X-Key: hunter2", "Cookie: lang=en; session=\"hunter2\""]
        {
            let login = login("WUZZY_LOGIN_A", header).unwrap();
            assert!(login.is_shown_in(b"hunter2") && login.is_shown_in(b"Key: <b>hunter2</b>"), "{header}");
            assert!(!login.is_shown_in(b"Bearer of a session, en route to hunter25"), "{header}");
        }
        let login = login("WUZZY_LOGIN_A", "Cookie: user=operator; id=0123456789abcdef").unwrap();
        assert!(!login.is_shown_in(b"Signed in as operator"));
    }
}
