//! One request: guarded, paced, and under one deadline.

use std::error::Error as _;
use std::io;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use ureq::http::{HeaderName, HeaderValue, header};
use ureq::unversioned::resolver::Resolver;
use ureq::unversioned::transport::{Connector, DefaultConnector};
use url::Url;
use wuzzy_net::quote;

use crate::guard::{Guard, Refused};
use crate::transport::StrictConnector;
use crate::urls::resolve;
use crate::{Answer, BotKey, Clearance, CrawlConfig, Host, Login, MAX_PAUSE, MAX_WAIT, Miss, Pacer};

/// Fixed for each procedure, because a site that negotiates would send a verifier other bytes. It does not name
/// `text/plain`, which some sites take for a wish for markdown in place of the page.
pub(crate) const ACCEPT: &str = "text/html,application/xhtml+xml,*/*;q=0.8";
/// What the article procedures were released with.
pub(crate) const ACCEPT_FOR_ARTICLES: &str = "text/html,application/xhtml+xml,text/plain;q=0.9";
/// A lookup or a connection attempt cannot be interrupted, so this also bounds how long stopping takes.
const CONNECTING: Duration = Duration::from_secs(10);
pub(crate) const MAX_REDIRECTS: usize = 5;

pub(crate) type Response = ureq::http::Response<ureq::Body>;

/// What a server said to recognise this version of a page by, exactly as it said it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Validators {
    pub etag: Option<String>,
    pub last_modified: Option<String>,
}

impl Validators {
    pub(crate) fn of(response: &Response) -> Self {
        let verbatim = |name| Some(str::from_utf8(response.headers().get(name)?.as_bytes()).ok()?.to_owned());
        Self { etag: verbatim(header::ETAG), last_modified: verbatim(header::LAST_MODIFIED) }
    }

    /// The headers that ask whether they still hold.
    pub(crate) fn conditions(&self) -> impl Iterator<Item = (HeaderName, &str)> {
        let both = [(header::IF_NONE_MATCH, &self.etag), (header::IF_MODIFIED_SINCE, &self.last_modified)];
        both.into_iter().filter_map(|(name, value)| Some((name, value.as_deref()?)))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.etag.is_none() && self.last_modified.is_none()
    }
}

pub(crate) struct Client {
    agent: ureq::Agent,
    pub pacer: Arc<dyn Pacer>,
    key: Option<BotKey>,
    stopped: Mutex<bool>,
    on_stop: Condvar,
    login: Option<Login>,
}

impl Client {
    pub fn new(config: &CrawlConfig, guard: Guard<impl Resolver>, pacer: Arc<dyn Pacer>) -> Self {
        let settings = ureq::Agent::config_builder()
            .tls_config(wuzzy_net::tls())
            // Through a proxy the target never reaches the resolver, and the guard would be off.
            .proxy(None)
            .max_redirects(0)
            .http_status_as_error(false)
            .timeout_global(Some(config.timeout))
            .timeout_resolve(Some(CONNECTING))
            .timeout_connect(Some(CONNECTING))
            .user_agent(config.user_agent.as_str())
            .accept(ACCEPT)
            .accept_encoding("gzip, deflate, br, zstd")
            .output_buffer_size(16 * 1024)
            .max_idle_connections(256)
            .max_idle_connections_per_host(8)
            .build();
        let agent =
            ureq::Agent::with_parts(settings, DefaultConnector::default().chain(StrictConnector), guard);
        Self {
            agent,
            pacer,
            key: config.bot_key.clone(),
            stopped: Mutex::new(false),
            on_stop: Condvar::new(),
            login: config.login.clone(),
        }
    }

    /// Waits until the host may be asked, and returns once the response's headers are in.
    pub fn get<'a>(
        &self,
        url: &Url,
        headers: impl IntoIterator<Item = (HeaderName, &'a str)>,
    ) -> Result<Response, Miss> {
        let mut request = self.agent.get(wire_form(url));
        for (name, value) in headers {
            if let Ok(value) = HeaderValue::from_str(value) {
                request = request.header(name, value);
            }
        }
        if let Some((name, value)) = self.login.as_ref().and_then(|login| login.header_for(url)) {
            request = request.header(name, value);
        }
        let host = Host::of(url);
        self.wait_for_clearance(&host)?;
        // After the wait, which a signature might not outlast.
        for (name, value) in self.key.iter().flat_map(|key| key.sign_request(url)) {
            request = request.header(name, value);
        }
        let response = request.call();
        self.pacer.end_request(&host, response.as_ref().map_or(Answer::Ordinary, answer))?;
        response.map_err(|error| transport_miss(error, Miss::Network))
    }

    fn wait_for_clearance(&self, host: &Host) -> Result<(), Miss> {
        loop {
            self.check_running()?;
            match self.pacer.begin_request(host)? {
                Clearance::Now => return Ok(()),
                Clearance::After(wait) if wait > MAX_WAIT => return Err(Miss::Deferred(wait)),
                Clearance::After(wait) => {
                    let stopped = self.stopped.lock().unwrap_or_else(PoisonError::into_inner);
                    drop(self.on_stop.wait_timeout_while(stopped, wait, |stopped| !*stopped));
                }
            }
        }
    }

    pub fn check_running(&self) -> Result<(), Miss> {
        match *self.stopped.lock().unwrap_or_else(PoisonError::into_inner) {
            true => Err(Miss::Interrupted("stopped".to_owned())),
            false => Ok(()),
        }
    }

    pub fn stop(&self) {
        *self.stopped.lock().unwrap_or_else(PoisonError::into_inner) = true;
        self.on_stop.notify_all();
        self.agent.clone().shutdown();
    }
}

/// Browsers send a few characters bare that the `http` crate refuses.
fn wire_form(url: &Url) -> String {
    url.as_str().replace('`', "%60")
}

/// Where a response redirects to, if it is a redirect.
pub(crate) fn redirect_target(from: &Url, response: &Response) -> Option<Result<Url, Miss>> {
    matches!(response.status().as_u16(), 301..=303 | 307 | 308).then(|| {
        let location = header_text(response, header::LOCATION);
        let location = location.ok_or_else(|| Miss::BadRedirect("is missing".to_owned()))?;
        resolve(from, &location).map_err(|error| Miss::BadRedirect(error.to_string()))
    })
}

pub(crate) fn header_text(response: &Response, name: HeaderName) -> Option<String> {
    response.headers().get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned())
}

fn answer(response: &Response) -> Answer {
    match response.status().as_u16() {
        429 | 503 => {
            let asked = header_text(response, header::RETRY_AFTER);
            Answer::Busy(asked.and_then(|value| retry_after(&value, SystemTime::now())))
        }
        _ => Answer::Ordinary,
    }
}

fn retry_after(value: &str, now: SystemTime) -> Option<Duration> {
    let value = value.trim();
    let wait = match value.parse::<f64>() {
        Ok(seconds) if seconds.is_finite() && seconds >= 0.0 => {
            Duration::from_secs_f64(seconds.min(MAX_PAUSE.as_secs_f64()))
        }
        _ => httpdate::parse_http_date(value).ok()?.duration_since(now).ok()?,
    };
    Some(wait.min(MAX_PAUSE))
}

/// Names a refusal or a timeout; `otherwise` wraps any other cause.
pub(crate) fn transport_miss(error: ureq::Error, otherwise: fn(String) -> Miss) -> Miss {
    match error {
        ureq::Error::Other(cause) => match cause.downcast::<Refused>() {
            Ok(refused) => Miss::Private(refused.0),
            Err(cause) => otherwise(quote(&cause.to_string())),
        },
        ureq::Error::Timeout(_) => Miss::Timeout,
        ureq::Error::Io(cause) if cause.kind() == io::ErrorKind::TimedOut => Miss::Timeout,
        ureq::Error::Io(cause) => otherwise(quote(&cause.source().unwrap_or(&cause).to_string())),
        other => otherwise(quote(&other.to_string())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date_and_is_bounded() {
        let now = httpdate::parse_http_date("Sat, 02 Jan 2027 08:00:00 GMT").unwrap();
        for (value, seconds) in [
            (" 120 ", Some(120)),
            ("0", Some(0)),
            ("Sat, 02 Jan 2027 08:00:30 GMT", Some(30)),
            ("99999999999999999999999", Some(3600)),
            ("Sun, 02 Jan 2028 08:00:00 GMT", Some(3600)),
            ("Sat, 02 Jan 2027 07:00:00 GMT", None),
            ("-5", None),
            ("NaN", None),
            ("inf", None),
            ("soon", None),
            ("", None),
        ] {
            assert_eq!(retry_after(value, now), seconds.map(Duration::from_secs), "{value:?}");
        }
    }

    #[test]
    fn every_url_that_parses_can_be_sent() {
        for character in (' '..='~').chain(['é']) {
            let url = crate::parse_url(&format!("http://example.test/a{character}b?c{character}d")).unwrap();
            assert!(wire_form(&url).parse::<ureq::http::Uri>().is_ok(), "{url}");
        }
    }
}
