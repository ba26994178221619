//! What an index covers, and how that has changed.

use serde_json::{Value, json};
use ureq::http::Method;
use wuzzy_api_types::{ChangesRequest, ChangesResponse, Sites};

use crate::{Answer, Catalog, Client, Error, client::reference};

impl Client {
    /// The sites and versions of `index`, from `offset` on. Free. The wallet signs in if the service asks it to.
    pub fn sites(&self, index: &str, offset: u32) -> Result<Answer<Sites>, Error> {
        let mut call = self.call(Method::GET, &["indexes", reference(index)?, "sites"], Value::Null);
        call.url.query_pairs_mut().append_pair("offset", &offset.to_string());
        self.sign_in(&call)
    }

    /// The slug that the operator has given the global index, which heads the catalog. Free.
    pub fn global_slug(&self) -> Result<String, Error> {
        let catalog =
            self.http.send(&self.call(Method::GET, &["indexes"], Value::Null), None)?.answer::<Catalog>()?;
        let global = catalog.value.indexes.into_iter().next();
        global.map(|index| index.slug).ok_or_else(|| Error::unreadable("its catalog is empty"))
    }

    /// Pays for one answer of changes.
    pub fn changes(&self, request: &ChangesRequest) -> Result<Answer<ChangesResponse>, Error> {
        self.buy_at_fixed_price(&self.call(Method::POST, &["changes"], json!(request)))
    }
}
