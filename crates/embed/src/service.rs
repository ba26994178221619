//! A service that speaks OpenAI's `POST /embeddings`.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use url::Url;

use crate::{EmbedError, Model};

/// Texts in one request.
pub(crate) const MOST_TEXTS: usize = 64;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
/// Room for a full request's answer at the greatest width.
const LARGEST_ANSWER: u64 = 64 << 20;

/// How long to keep trying one request.
#[derive(Clone, Copy)]
pub(crate) struct Patience {
    /// For one attempt.
    timeout: Duration,
    /// For a service that asks us to slow down.
    when_limited: Duration,
    /// For one that fails.
    when_failing: Duration,
}

impl Patience {
    pub const QUERY: Self = Self {
        timeout: Duration::from_secs(5),
        when_limited: Duration::from_secs(2),
        when_failing: Duration::from_millis(500),
    };
    pub const BACKGROUND: Self = Self {
        timeout: Duration::from_secs(120),
        when_limited: Duration::from_secs(180),
        when_failing: Duration::from_secs(4),
    };
}

pub(crate) struct Service {
    agent: ureq::Agent,
    endpoint: Url,
    api_key: Option<String>,
    model: Model,
    /// Some servers refuse `dimensions` for a model that has only one width.
    takes_dimensions: AtomicBool,
}

#[derive(Serialize)]
struct Request<'a> {
    model: &'a str,
    input: &'a [&'a str],
    #[serde(skip_serializing_if = "Option::is_none")]
    dimensions: Option<usize>,
}

#[derive(Deserialize)]
struct Answer {
    data: Vec<Embedding>,
}

#[derive(Deserialize)]
struct Embedding {
    /// Servers built on protocol buffers leave out a zero.
    #[serde(default)]
    index: usize,
    embedding: Vec<f32>,
}

struct Reply {
    status: u16,
    retry_after: Option<Duration>,
    body: Vec<u8>,
}

impl Service {
    pub fn new(endpoint: Url, api_key: Option<String>, model: Model) -> Self {
        let agent = wuzzy_net::agent(Patience::BACKGROUND.timeout);
        Self { agent, endpoint, api_key, model, takes_dimensions: AtomicBool::new(true) }
    }

    pub fn embed(&self, texts: &[&str], patience: Patience) -> Result<Vec<Vec<f32>>, EmbedError> {
        let mut vectors = Vec::with_capacity(texts.len());
        for batch in texts.chunks(MOST_TEXTS) {
            vectors.extend(self.embed_batch(batch, patience)?);
        }
        Ok(vectors)
    }

    fn embed_batch(&self, texts: &[&str], patience: Patience) -> Result<Vec<Vec<f32>>, EmbedError> {
        let (began, mut backoff) = (Instant::now(), FIRST_PAUSE);
        loop {
            let dimensions = self.takes_dimensions.load(Ordering::Relaxed).then_some(self.model.width);
            let request = Request { model: &self.model.name, input: texts, dimensions };
            let (cause, retry_after, allowance) = match self.post(&request, patience.timeout) {
                Err(error) => (error.to_string(), None, patience.when_failing),
                Ok(reply) => match (reply.status, self.complaint(&reply)) {
                    (200, _) => return self.vectors(&reply.body, texts.len()),
                    (429, complaint) => (complaint, reply.retry_after, patience.when_limited),
                    (408 | 500.., complaint) => (complaint, reply.retry_after, patience.when_failing),
                    (400 | 422, complaint) if dimensions.is_some() && complaint.contains("dimensions") => {
                        self.takes_dimensions.store(false, Ordering::Relaxed);
                        continue;
                    }
                    (400 | 413 | 422, complaint) => return Err(EmbedError::Refused(complaint)),
                    (401 | 403, _) => {
                        return Err(mismatch(format!("answered HTTP {}", reply.status), "EMBEDDING_API_KEY"));
                    }
                    (_, complaint) => {
                        return Err(mismatch(
                            format!("answered {complaint}"),
                            "EMBEDDING_BASE_URL and EMBEDDING_MODEL",
                        ));
                    }
                },
            };
            let pause = retry_after.unwrap_or_default().max(backoff);
            if pause > allowance.saturating_sub(began.elapsed()) {
                return Err(EmbedError::Unavailable(cause));
            }
            std::thread::sleep(pause);
            backoff *= 2;
        }
    }

    fn post(&self, request: &Request, timeout: Duration) -> Result<Reply, ureq::Error> {
        let mut post = self.agent.post(self.endpoint.as_str()).config().timeout_global(Some(timeout)).build();
        if let Some(key) = &self.api_key {
            post = post.header("authorization", format!("Bearer {key}"));
        }
        let mut response = post.send_json(request)?;
        let seconds =
            response.headers().get("retry-after").and_then(|value| value.to_str().ok()?.parse().ok());
        Ok(Reply {
            status: response.status().as_u16(),
            retry_after: seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()),
            body: response.body_mut().with_config().limit(LARGEST_ANSWER).read_to_vec()?,
        })
    }

    /// The status and the start of the body, in which a service may quote the key.
    fn complaint(&self, reply: &Reply) -> String {
        let mut body = String::from_utf8_lossy(&reply.body[..reply.body.len().min(2000)]).into_owned();
        if let Some(key) = &self.api_key {
            body = body.replace(key, "…");
        }
        let words: Vec<_> = body.split_whitespace().collect();
        format!("HTTP {} {}", reply.status, wuzzy_net::quote(&words.join(" "))).trim_end().to_owned()
    }

    fn vectors(&self, body: &[u8], expected: usize) -> Result<Vec<Vec<f32>>, EmbedError> {
        let Answer { mut data } = serde_json::from_slice(body).map_err(|_| {
            mismatch("did not answer with a list of embeddings".to_owned(), "EMBEDDING_BASE_URL")
        })?;
        data.sort_by_key(|item| item.index);
        if !data.iter().map(|item| item.index).eq(0..expected) {
            return Err(mismatch(
                format!("did not give one vector for each of {expected} texts"),
                "EMBEDDING_BASE_URL",
            ));
        }
        if let Some(odd) = data.iter().find(|item| item.embedding.len() != self.model.width) {
            let problem = format!("gave {} dimensions, not {}", odd.embedding.len(), self.model.width);
            return Err(mismatch(problem, "EMBEDDING_DIMENSIONS"));
        }
        Ok(data.into_iter().map(|item| item.embedding).collect())
    }
}

fn mismatch(problem: String, settings: &str) -> EmbedError {
    EmbedError::Mismatch(format!("{problem}; check {settings}"))
}
