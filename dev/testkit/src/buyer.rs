//! A buyer that signs in process, for tests that make many payments or must handle them by hand.

use wuzzy_x402::{Authorization, Header, Key, Network, PAYMENT_REQUIRED, Quote, Version};

use crate::{Answer, Chain, request};

/// Added to an authorization's life, so that a busy machine cannot make it expire.
const EXTRA_LIFE_SECONDS: u64 = 1800;

/// A request that can be sent more than once, to any server.
#[derive(Debug, Clone)]
pub struct Call {
    pub method: String,
    pub path: String,
    pub body: Option<String>,
    /// Its payment or sign-in.
    pub credential: Option<Header>,
}

impl Call {
    /// A request with no credential. An empty `body` is none.
    pub fn new(method: &str, path: &str, body: &str) -> Self {
        let body = Some(body.to_owned()).filter(|body| !body.is_empty());
        Self { method: method.to_owned(), path: path.to_owned(), body, credential: None }
    }

    /// The same request with this credential.
    pub fn with(&self, credential: Header) -> Self {
        Self { credential: Some(credential), ..self.clone() }
    }

    /// Sends it to the server at `origin`.
    pub fn send(&self, origin: &str) -> Result<Answer, ureq::Error> {
        let headers: Vec<_> =
            self.credential.iter().map(|header| (header.name, header.value.as_str())).collect();
        request(&self.method, &format!("{origin}{}", self.path), &headers, self.body.as_deref())
    }
}

impl Answer {
    /// The quote of a 402, as a client of `version` reads it.
    #[track_caller]
    pub fn quote(&self, version: Version) -> Quote {
        assert_eq!(self.status, 402, "{}", self.text);
        let header =
            (version == Version::V2).then(|| self.header(PAYMENT_REQUIRED).expect("a version 2 quote"));
        Quote::read(header, self.text.as_bytes()).expect("a readable quote")
    }
}

/// A new wallet on a [`Chain`].
#[derive(Debug, Clone)]
pub struct Buyer {
    pub key: Key,
}

impl Buyer {
    /// One that holds this many millionths of a dollar.
    pub fn funded(chain: &Chain, micros: u64) -> Self {
        let buyer = Self { key: Key::random() };
        chain.mint(&buyer.address(), micros);
        buyer
    }

    /// Its address, in lower case.
    pub fn address(&self) -> String {
        self.key.wallet().to_string()
    }

    /// A payment for `quote`.
    pub fn sign(&self, quote: &Quote) -> Header {
        self.sign_changed(quote, |_| ())
    }

    /// A payment for `quote`, changed before it is signed.
    pub fn sign_changed(&self, quote: &Quote, change: impl FnOnce(&mut Authorization)) -> Header {
        let offer = quote.offer(Network::BaseSepolia).expect("an offer on the local chain");
        let mut authorization = offer.authorization(self.key.wallet());
        authorization.valid_before += EXTRA_LIFE_SECONDS;
        change(&mut authorization);
        offer.sign_authorization(authorization, &self.key)
    }
}
