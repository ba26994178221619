//! Commissioning an index, and what only its owner can do with it.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::{Value, json};
use ureq::http::Method;
use url::Url;
use wuzzy_api_types::{AllowlistRequest, Deleted};
use wuzzy_x402::Wallet;

use crate::{
    Addition, Answer, Client, Commission, Consent, Error, IndexStatus, Price, client::reference,
    requests::as_text,
};

/// The highest page cap that a service can have, so that no list of URLs is followed for ever.
const MOST_LISTED: usize = 1_000_000;

impl Client {
    /// Pays for a new index, if `consent` agrees to the price. An unmetered service names none.
    pub fn commission(
        &self,
        commission: &Commission,
        consent: impl FnOnce(Price) -> Consent,
    ) -> Result<Answer<IndexStatus>, Error> {
        let body = json!(commission.request(self.wallet()));
        self.buy(&self.call(Method::POST, &["indexes"], body), consent)
    }

    /// Extends, tops up, schedules or refreshes one's own index. What buys no page needs only a sign-in, and
    /// `consent` is then not asked.
    pub fn append(
        &self,
        index: &str,
        addition: &Addition,
        consent: impl FnOnce(Price) -> Consent,
    ) -> Result<Answer<IndexStatus>, Error> {
        let (Addition { urls, max_pages, refresh, .. }, body) = (addition, json!(addition.request()));
        let call = self.call(Method::POST, &["indexes", reference(index)?, "urls"], body);
        if !urls.is_empty() || max_pages.is_some() {
            self.buy(&call, consent)
        } else if *refresh {
            // It has a price only if some of the index's pages were ordered by URL.
            self.sign_in_or_buy(&call, consent)
        } else {
            self.sign_in(&call)
        }
    }

    /// Those of `urls` that an index holds or is already fetching, as far as the wallet may see. Free.
    pub fn held(&self, index: &str, urls: &[Url]) -> Result<Vec<Url>, Error> {
        #[derive(Deserialize)]
        struct Listing {
            urls: Option<Vec<Listed>>,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Listed {
            url: String,
            state: String,
            redirected_to: Option<String>,
        }
        let (mut held, mut offset) = (HashSet::new(), 0);
        while offset < MOST_LISTED {
            let mut call = self.call(Method::GET, &["indexes", reference(index)?], Value::Null);
            call.url.query_pairs_mut().append_pair("offset", &offset.to_string());
            let listed = match self.http.send(&call, None)?.answer::<Listing>()?.value.urls {
                None => self.private_view::<Listing>(&call)?.and_then(|answer| answer.value.urls),
                public => public,
            };
            let Some(listed) = listed.filter(|listed| !listed.is_empty()) else { break };
            offset += listed.len();
            for entry in listed.into_iter().filter(|entry| entry.state != "failed") {
                held.insert(entry.url);
                held.extend(entry.redirected_to);
            }
        }
        Ok(urls.iter().filter(|url| held.contains(url.as_str())).cloned().collect())
    }

    /// Replaces the wallets that may read one's own allowlist index. Free.
    pub fn allow(&self, index: &str, wallets: &[Wallet]) -> Result<Answer<IndexStatus>, Error> {
        self.put_allowlist(
            index,
            AllowlistRequest { allowlist: Some(as_text(wallets)), ..Default::default() },
        )
    }

    /// Adds and removes readers, and leaves the others as they are. Free.
    pub fn change_readers(
        &self,
        index: &str,
        add: &[Wallet],
        remove: &[Wallet],
    ) -> Result<Answer<IndexStatus>, Error> {
        self.put_allowlist(
            index,
            AllowlistRequest { allowlist: None, add: as_text(add), remove: as_text(remove) },
        )
    }

    /// Deletes one's own index. Free. One that has a balance is refused, unless that is given up by `forfeit`.
    pub fn delete(&self, index: &str, forfeit: bool) -> Result<Answer<Deleted>, Error> {
        let mut call = self.call(Method::DELETE, &["indexes", reference(index)?], Value::Null);
        call.url.set_query(forfeit.then_some("forfeit=true"));
        self.sign_in(&call)
    }

    fn put_allowlist(&self, index: &str, request: AllowlistRequest) -> Result<Answer<IndexStatus>, Error> {
        self.sign_in(&self.call(Method::PUT, &["indexes", reference(index)?, "allowlist"], json!(request)))
    }
}
