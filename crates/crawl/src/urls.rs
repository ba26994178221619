//! The one spelling of a URL that Wuzzy fetches, stores and compares.

use std::fmt;

use url::Url;
use wuzzy_net::is_public;

/// The longest URL that is fetched, after percent-encoding.
pub const MAX_URL_BYTES: usize = 2048;

/// Why a URL cannot be fetched. The message reads on from the URL: "`ftp://x` is not an http…".
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum UrlError {
    #[error("is not a URL ({0})")]
    Malformed(url::ParseError),
    #[error("has no scheme; start it with https://")]
    NoScheme,
    #[error("is not an http or https URL")]
    Scheme,
    #[error("holds a user name or password; only public pages are fetched")]
    Credentials,
    #[error("is longer than {MAX_URL_BYTES} bytes")]
    TooLong,
    #[error("holds a line break or another control character; give one URL at a time")]
    Control,
    #[error("holds more than one URL, or other text; give one URL at a time, with any space in it as %20")]
    Several,
    #[error("is neither a URL nor a host name such as docs.example.com")]
    NotAHost,
    #[error("is a private address; only public sites are fetched")]
    Private,
}

/// Parses an absolute http(s) URL as a browser would, and drops its fragment. The trailing slash, the
/// path's case and the query's order are kept, since servers tell them apart.
pub fn parse_url(text: &str) -> Result<Url, UrlError> {
    let text = text.trim();
    // The URL algorithm drops line breaks, which would join two URLs into one.
    if text.contains(char::is_control) {
        return Err(UrlError::Control);
    }
    fetchable(Url::parse(text))
}

/// [`parse_url`] for looking up a stored page, which may be a file. Never use it for what is to be fetched.
pub fn parse_page_url(text: &str) -> Result<Url, UrlError> {
    crate::parse_file_url(text).map_or_else(|| parse_url(text), Ok)
}

/// Resolves a link, a `Location` or a sitemap entry by the same rules as [`parse_url`].
pub(crate) fn resolve(base: &Url, reference: &str) -> Result<Url, UrlError> {
    fetchable(base.join(reference))
}

fn fetchable(parsed: Result<Url, url::ParseError>) -> Result<Url, UrlError> {
    let mut url = parsed.map_err(|error| match error {
        url::ParseError::RelativeUrlWithoutBase => UrlError::NoScheme,
        other => UrlError::Malformed(other),
    })?;
    url.set_fragment(None);
    if !matches!(url.scheme(), "http" | "https") {
        Err(UrlError::Scheme)
    } else if !url.username().is_empty() || url.password().is_some() {
        Err(UrlError::Credentials)
    } else if url.as_str().len() > MAX_URL_BYTES {
        Err(UrlError::TooLong)
    } else {
        Ok(url)
    }
}

/// Refuses a URL that is written as `localhost` or as a non-public address, in any spelling. It looks
/// nothing up: a name that resolves to such an address is refused when it is fetched.
pub fn refuse_private(url: &Url) -> Result<(), UrlError> {
    let public = match url.host() {
        Some(url::Host::Ipv4(address)) => is_public(address.into()),
        Some(url::Host::Ipv6(address)) => is_public(address.into()),
        Some(url::Host::Domain(name)) => name.trim_end_matches('.').rsplit('.').next() != Some("localhost"),
        None => false,
    };
    if public { Ok(()) } else { Err(UrlError::Private) }
}

/// A name and a port: the unit of scope, spacing and pauses. A scheme's default port is left out, so
/// a site's http and https addresses are one host.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Host(String);

impl Host {
    /// The host that serves this URL.
    pub fn of(url: &Url) -> Self {
        Self(url.authority().to_owned())
    }

    /// The host whose [`Host::as_str`] was kept.
    pub fn stored(name: String) -> Self {
        Self(name)
    }

    /// Its `http` and its `https` origin, with no slash after them.
    pub fn origins(&self) -> [String; 2] {
        ["http", "https"].map(|scheme| format!("{scheme}://{}", self.0))
    }

    /// Whether this host serves the URL.
    pub fn serves(&self, url: &Url) -> bool {
        url.authority() == self.0
    }

    /// As written in a URL: `example.com` or `example.com:8080`.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_url_agree() {
        for (typed, clean) in [
            ("HTTPS://Example.TEST:443/a/./b/../c#part", "https://example.test/a/c"),
            (" http://example.test:80 ", "http://example.test/"),
            ("https://bücher.test/é x", "https://xn--bcher-kva.test/%C3%A9%20x"),
            ("https://example.test/Path/?b=2&a=1", "https://example.test/Path/?b=2&a=1"),
        ] {
            assert_eq!(parse_url(typed).unwrap().as_str(), clean);
        }
    }

    #[test]
    fn what_cannot_be_fetched_is_named() {
        let long = format!("https://example.test/{}", "a".repeat(MAX_URL_BYTES));
        for (typed, error) in [
            ("example.test/a", UrlError::NoScheme),
            ("ftp://example.test/", UrlError::Scheme),
            ("https://user@example.test/", UrlError::Credentials),
            ("https://:secret@example.test/", UrlError::Credentials),
            ("https://a.test/\nhttps://b.test/", UrlError::Control),
            ("https://a.test/\0x", UrlError::Control),
            ("https://", UrlError::Malformed(url::ParseError::EmptyHost)),
            (&long, UrlError::TooLong),
        ] {
            assert_eq!(parse_url(typed), Err(error), "{typed}");
        }
    }

    #[test]
    fn private_literals_are_refused_in_every_spelling() {
        let verdict = |host| refuse_private(&parse_url(&format!("http://{host}/")).unwrap());
        for host in
            "127.0.0.1 2130706433 0x7f000001 0177.0.0.1 127.1 10.1 0 [::1] [::ffff:10.0.0.1] localhost \
                     LOCALHOST.:8080 app.localhost １２７.０.０.１"
                .split_whitespace()
        {
            assert_eq!(verdict(host), Err(UrlError::Private), "{host}");
        }
        for host in ["example.test", "11.0.0.1", "localhost.example.test", "notlocalhost"] {
            assert_eq!(verdict(host), Ok(()), "{host}");
        }
    }

    #[test]
    fn a_host_is_a_name_and_a_port() {
        let host = Host::of(&parse_url("http://example.test/").unwrap());
        let serves = |url| host.serves(&parse_url(url).unwrap());
        assert!(serves("https://EXAMPLE.test:443/x"));
        assert!(!serves("http://example.test:8080/") && !serves("http://www.example.test/"));
    }
}
