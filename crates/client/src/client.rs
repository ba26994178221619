//! One method for each route.

use std::time::{Duration, Instant};

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use ureq::http::Method;
use wuzzy_api_types::ContentsRequest;
use wuzzy_canonicalize::content_hash;
use wuzzy_x402::{Key, QuoteError, Wallet};

use crate::{
    Answer, Budget, Catalog, ClientConfig, Error, IndexStatus, Page, Query, Results, Stage, Wanted,
    http::{Call, Http},
    quotes::KnownQuotes,
};

/// Calls one Wuzzy service. Share it between threads, so that they share its budget.
pub struct Client {
    pub(crate) config: ClientConfig,
    pub(crate) budget: Budget,
    pub(crate) http: Http,
    pub(crate) quotes: KnownQuotes,
}

impl Client {
    /// A client with its whole budget left. Nothing is sent yet.
    pub fn new(config: ClientConfig) -> Self {
        let budget = Budget::new(config.max_price, config.budget);
        Self { budget, http: Http::new(&config.url), quotes: KnownQuotes::default(), config }
    }

    /// Its caps, and what is left.
    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    /// The address that it pays from.
    pub fn wallet(&self) -> Option<Wallet> {
        self.config.key.as_ref().map(Key::wallet)
    }

    /// True unless the service says that it is free.
    pub fn is_metered(&self) -> bool {
        let about = self.http.send(&self.call(Method::GET, &["about"], Value::Null), None);
        let about = about.and_then(|reply| reply.answer::<Value>());
        !about.is_ok_and(|about| about.value.get("meter") == Some(&Value::Null))
    }

    /// Pays for one search.
    pub fn search(&self, query: &Query) -> Result<Answer<Results>, Error> {
        self.buy_at_fixed_price(&self.call(Method::POST, &["search"], json!(query)))
    }

    /// Pays for one page of `index`, or else of the global index or the wallet's own, and checks its text against its hash.
    pub fn read(&self, wanted: &Wanted, index: Option<&str>) -> Result<Answer<Page>, Error> {
        self.read_page(wanted, index, None)
    }

    /// Like [`Self::read`], with the page's capture in the answer's JSON. A [`Verifier`](crate::Verifier) checks it.
    pub fn read_raw(&self, wanted: &Wanted, index: Option<&str>) -> Result<Answer<Page>, Error> {
        self.read_page(wanted, index, Some(true))
    }

    fn read_page(
        &self,
        wanted: &Wanted,
        index: Option<&str>,
        raw: Option<bool>,
    ) -> Result<Answer<Page>, Error> {
        #[derive(Deserialize)]
        struct Contents {
            results: Vec<Page>,
        }
        let request = ContentsRequest { raw, ..wanted.request(index) };
        let call = |request: &ContentsRequest| self.call(Method::POST, &["contents"], json!(request));
        let bought = call(&request);
        // Release 0.2.0 sent no `includeOwn`, and a payment that it left in doubt is bound to its bytes.
        let resumed = request
            .include_own
            .and_then(|_| self.resume(&call(&ContentsRequest { include_own: None, ..request })));
        let Answer { value: Contents { results }, json, paid } =
            resumed.unwrap_or_else(|| self.buy_at_fixed_price(&bought))?;
        let is_genuine = |page: &Page| {
            let hash = content_hash(&page.markdown);
            hash.0 == page.provenance.content_hash
                && !matches!(wanted, Wanted::Snapshot(asked) if *asked != hash)
        };
        let page = results.into_iter().next().filter(is_genuine).ok_or(Error::WrongPage)?;
        Ok(Answer { value: page, json, paid })
    }

    /// The catalog from `offset` on, with the unlisted indexes that the wallet owns or may read.
    pub fn indexes(&self, offset: u32) -> Result<Answer<Catalog>, Error> {
        let mut call = self.call(Method::GET, &["indexes"], Value::Null);
        call.url.query_pairs_mut().append_pair("offset", &offset.to_string());
        if let Some(own) = self.private_view(&call)? {
            return Ok(own);
        }
        let mut public = self.http.send(&call, None)?.answer::<Catalog>()?;
        public.value.public_only = self.config.key.is_some();
        Ok(public)
    }

    /// An index's status. The wallet signs in only if the index has an allowlist, which hides its URLs.
    pub fn status(&self, index: &str) -> Result<Answer<IndexStatus>, Error> {
        let call = self.call(Method::GET, &["indexes", reference(index)?], Value::Null);
        let mut public = self.http.send(&call, None)?.answer::<IndexStatus>()?;
        if public.value.index.read_policy == "open" {
            return Ok(public);
        }
        public.value.public_only = self.config.key.is_some();
        Ok(self.private_view(&call)?.unwrap_or(public))
    }

    /// The status of an index once it is ready, or as it stands after `limit`. `progress` sees each one
    /// on the way. A service that restarts meanwhile is waited for.
    pub fn wait(
        &self,
        index: &str,
        limit: Duration,
        mut progress: impl FnMut(&IndexStatus),
    ) -> Result<Answer<IndexStatus>, Error> {
        let mut call = self.call(Method::GET, &["indexes", reference(index)?], Value::Null);
        // Past the end of the list of URLs, so that only the counts are sent.
        call.url.query_pairs_mut().append_pair("offset", &u32::MAX.to_string());
        let (began, mut answered) = (Instant::now(), None::<Instant>);
        while began.elapsed() < limit {
            match self.http.send(&call, None).and_then(|reply| reply.answer::<IndexStatus>()) {
                Ok(answer) if answer.value.status == Stage::Ready => break,
                Ok(answer) => {
                    answered = Some(Instant::now());
                    progress(&answer.value);
                }
                Err(error)
                    if error.is_transient()
                        && answered.is_some_and(|at| at.elapsed() < self.config.patience) => {}
                Err(error) => return Err(error),
            }
            std::thread::sleep(
                (began.elapsed() / 5).clamp(Duration::from_millis(100), Duration::from_secs(2)),
            );
        }
        self.status(index)
    }

    /// What the wallet sees of a public route. `None` if there is none, or it cannot sign in at this address.
    pub(crate) fn private_view<T: DeserializeOwned>(
        &self,
        public: &Call,
    ) -> Result<Option<Answer<T>>, Error> {
        if self.config.key.is_none() {
            return Ok(None);
        }
        let mut call = public.clone();
        call.url.query_pairs_mut().append_pair("signIn", "true");
        match self.sign_in(&call) {
            Err(Error::Quote(QuoteError::ForeignSignIn)) => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    pub(crate) fn call(&self, method: Method, path: &[&str], body: Value) -> Call {
        let mut url = self.config.url.clone();
        url.set_fragment(None);
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path);
        }
        Call { method, url, body: if body.is_null() { Vec::new() } else { body.to_string().into_bytes() } }
    }
}

/// Refuses what is no id or slug, since `..` or a blank would name another route.
pub(crate) fn reference(index: &str) -> Result<&str, Error> {
    let reference = index.trim();
    let is_name = reference.starts_with(char::is_alphanumeric) && !reference.contains(['/', '\\']);
    if is_name { Ok(reference) } else { Err(Error::NotAReference(wuzzy_net::quote(index))) }
}
