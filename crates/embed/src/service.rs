//! A service that speaks OpenAI's `POST /embeddings`.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::config::Endpoint;
use crate::{EmbedError, Model};

/// Texts in one request.
pub(crate) const MOST_TEXTS: usize = 64;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
/// Room for a full request's answer at the greatest width.
const LARGEST_ANSWER: u64 = 64 << 20;

/// How long to keep trying one request.
#[derive(Clone, Copy)]
struct Patience {
    /// For one attempt.
    timeout: Duration,
    /// For a service that asks us to slow down.
    when_limited: Duration,
    /// For one that fails.
    when_failing: Duration,
}

impl Patience {
    const QUERY: Self = Self {
        timeout: Duration::from_secs(5),
        when_limited: Duration::from_secs(2),
        when_failing: Duration::from_millis(500),
    };
    const BACKGROUND: Self = Self {
        timeout: Duration::from_secs(120),
        when_limited: Duration::from_secs(180),
        when_failing: Duration::from_secs(4),
    };
}

pub(crate) struct Service {
    agent: ureq::Agent,
    endpoint: Endpoint,
    /// Lowered once the service has shown that it takes fewer, as TEI does.
    most_texts: AtomicUsize,
    /// Some servers refuse `dimensions` for a model that has only one width.
    takes_dimensions: AtomicBool,
}

#[derive(Serialize)]
struct Request<'a> {
    model: &'a str,
    input: &'a [String],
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
    pub fn new(endpoint: Endpoint) -> Self {
        let agent = wuzzy_net::agent(Patience::BACKGROUND.timeout);
        Self { agent, endpoint, most_texts: MOST_TEXTS.into(), takes_dimensions: true.into() }
    }

    pub fn embed_query(&self, model: &Model, query: &str) -> Result<Vec<f32>, EmbedError> {
        let query = format!("{}{query}", self.endpoint.query_prefix);
        Ok(self.embed_batch(model, &[query], Patience::QUERY)?.swap_remove(0))
    }

    /// Halves a batch that is refused. The smaller size is kept only if that cured it.
    pub fn embed(&self, model: &Model, texts: &[&str]) -> Result<Vec<Vec<f32>>, EmbedError> {
        let texts: Vec<_> = texts.iter().map(|text| format!("{}{text}", model.document_prefix)).collect();
        let mut most_texts = self.most_texts.load(Ordering::Relaxed);
        let mut vectors = Vec::with_capacity(texts.len());
        while let Some(batch) = texts[vectors.len()..].chunks(most_texts).next() {
            match self.embed_batch(model, batch, Patience::BACKGROUND) {
                Err(EmbedError::Refused(_)) if batch.len() > 1 => most_texts = batch.len().div_ceil(2),
                outcome => vectors.extend(outcome?),
            }
        }
        self.most_texts.fetch_min(most_texts, Ordering::Relaxed);
        Ok(vectors)
    }

    /// Tries without `dimensions` after a complaint that mentions it, and goes on so only if that cured it.
    fn embed_batch(
        &self,
        model: &Model,
        input: &[String],
        patience: Patience,
    ) -> Result<Vec<Vec<f32>>, EmbedError> {
        let ask = |dimensions| {
            let body = self.send(&Request { model: &model.name, input, dimensions }, patience)?;
            self.vectors(&body, input.len(), model.width)
        };
        if !self.takes_dimensions.load(Ordering::Relaxed) {
            return ask(None);
        }
        match ask(Some(model.width)) {
            Err(EmbedError::Refused(complaint)) if complaint.contains("dimensions") => {
                ask(None).inspect(|_| self.takes_dimensions.store(false, Ordering::Relaxed))
            }
            outcome => outcome,
        }
    }

    /// The body of a successful answer, after as many attempts as `patience` allows.
    fn send(&self, request: &Request, patience: Patience) -> Result<Vec<u8>, EmbedError> {
        let Endpoint { url_setting, key_setting, .. } = self.endpoint;
        let (began, mut backoff) = (Instant::now(), FIRST_PAUSE);
        loop {
            let (cause, retry_after, allowance) = match self.post(request, patience.timeout) {
                Err(error) => (error.to_string(), None, patience.when_failing),
                Ok(reply) if reply.status == 200 => return Ok(reply.body),
                Ok(reply) => match (reply.status, self.complaint(&reply)) {
                    (429, complaint) => (complaint, reply.retry_after, patience.when_limited),
                    (408 | 500.., complaint) => (complaint, reply.retry_after, patience.when_failing),
                    (400 | 413 | 422, complaint) => return Err(EmbedError::Refused(complaint)),
                    (401 | 403, _) => {
                        return Err(mismatch(format!("answered HTTP {}", reply.status), key_setting));
                    }
                    (_, complaint) => {
                        let settings = format!("{url_setting} and EMBEDDING_MODEL");
                        return Err(mismatch(format!("answered {complaint}"), &settings));
                    }
                },
            };
            let pause = retry_after.unwrap_or_default().max(backoff);
            if pause > allowance.saturating_sub(began.elapsed()) {
                return Err(EmbedError::Unavailable(format!("{cause}; try again, or check {url_setting}")));
            }
            std::thread::sleep(pause);
            backoff *= 2;
        }
    }

    fn post(&self, request: &Request, timeout: Duration) -> Result<Reply, ureq::Error> {
        let mut post =
            self.agent.post(self.endpoint.url.as_str()).config().timeout_global(Some(timeout)).build();
        if let Some(key) = &self.endpoint.api_key {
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
        if let Some(key) = &self.endpoint.api_key {
            body = body.replace(key, "…");
        }
        let words: Vec<_> = body.split_whitespace().collect();
        format!("HTTP {} {}", reply.status, wuzzy_net::quote(&words.join(" "))).trim_end().to_owned()
    }

    fn vectors(&self, body: &[u8], expected: usize, width: usize) -> Result<Vec<Vec<f32>>, EmbedError> {
        let Answer { mut data } = serde_json::from_slice(body).map_err(|_| {
            mismatch("did not answer with a list of embeddings".to_owned(), self.endpoint.url_setting)
        })?;
        data.sort_by_key(|item| item.index);
        if !data.iter().map(|item| item.index).eq(0..expected) {
            return Err(mismatch(
                format!("did not give one vector for each of {expected} texts"),
                self.endpoint.url_setting,
            ));
        }
        if let Some(odd) = data.iter().find(|item| item.embedding.len() != width) {
            let problem = format!("gave {} dimensions, not {width}", odd.embedding.len());
            return Err(mismatch(problem, "EMBEDDING_DIMENSIONS"));
        }
        Ok(data.into_iter().map(|item| item.embedding).collect())
    }
}

fn mismatch(problem: String, settings: &str) -> EmbedError {
    EmbedError::Mismatch(format!("{problem}; check {settings}"))
}
