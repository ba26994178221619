use std::sync::LazyLock;

use serde_json::Value;
use ureq::http::{HeaderMap, Request};

/// An HTTP response.
#[derive(Debug, Clone, Default)]
pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Answer {
    /// Its body, which must be JSON.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text)
            .unwrap_or_else(|error| panic!("the body is not JSON ({error}): {self:?}"))
    }

    /// One of its headers.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// Panics, showing the body, unless it has this status.
    #[track_caller]
    pub fn expect(self, status: u16) -> Self {
        assert_eq!(self.status, status, "{}", self.text);
        self
    }
}

/// Sends one request and follows no redirect. A body is labelled as JSON unless `headers` say otherwise.
pub fn request(
    method: &str,
    url: &str,
    headers: &[(&str, &str)],
    body: Option<&str>,
) -> Result<Answer, ureq::Error> {
    static AGENT: LazyLock<ureq::Agent> = LazyLock::new(|| {
        let config = ureq::Agent::config_builder().proxy(None).max_redirects(0).http_status_as_error(false);
        // Servers are killed and restarted in tests, so no connection is kept.
        config.max_idle_connections(0).timeout_global(Some(crate::PATIENCE)).build().into()
    });
    let mut request = Request::builder().method(method).uri(url);
    for (name, value) in headers {
        request = request.header(*name, *value);
    }
    if body.is_some() && !headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("content-type")) {
        request = request.header("content-type", "application/json");
    }
    let response = match body {
        Some(body) => AGENT.run(request.body(body)?),
        None => AGENT.run(request.body(())?),
    };
    let (head, body) = response?.into_parts();
    let text = body.into_with_config().limit(64 << 20).lossy_utf8(true).read_to_string()?;
    Ok(Answer { status: head.status.as_u16(), headers: head.headers, text })
}
