//! The query strings of the admin routes.

use std::collections::HashMap;

use serde::{Deserialize, de::DeserializeOwned};
use wuzzy_services::indexes::IndexError;
use wuzzy_store::{
    Conn,
    admin::{self, Window},
    indexes,
};

use crate::ApiError;

pub(super) const MOST_ROWS: i64 = 200;

/// A query string. As a form sends them, blank values count as absent.
#[derive(Deserialize)]
#[serde(transparent)]
pub(super) struct Parameters(HashMap<String, String>);

impl Parameters {
    pub fn text(&self, name: &str) -> Result<Option<&str>, ApiError> {
        match self.0.get(name).map(|value| value.trim()).filter(|value| !value.is_empty()) {
            Some(value) if value.contains('\0') => {
                Err(ApiError::bad_request(format!("{name} holds a NUL; remove it")))
            }
            value => Ok(value),
        }
    }

    pub fn number(&self, name: &str) -> Result<Option<i64>, ApiError> {
        let number = self.text(name)?.map(str::parse).transpose();
        number.map_err(|_| ApiError::bad_request(format!("{name} must be a whole number")))
    }

    /// An unknown filter lists everything.
    pub fn filter<T: DeserializeOwned + Default>(&self) -> Result<T, ApiError> {
        let filter = self.text("filter")?.unwrap_or_default().to_ascii_lowercase();
        Ok(serde_json::from_value(filter.into()).unwrap_or_default())
    }

    pub fn window(&self, usual: i64, most: i64) -> Result<Window, ApiError> {
        let offset = self.number("offset")?.unwrap_or(0).clamp(0, i32::MAX.into());
        Ok(Window { limit: self.number("limit")?.unwrap_or(usual).clamp(1, most), offset })
    }

    /// The `host`, which may be pasted as a URL.
    pub fn host(&self) -> Result<Option<String>, ApiError> {
        let host = |text: &str| match wuzzy_crawl::parse_seed(text) {
            Ok(url) => url.authority().to_owned(),
            Err(_) => text.to_lowercase(),
        };
        Ok(self.text("host")?.map(host))
    }

    /// The number of the index that `index` gives the id, the slug or the name of.
    pub async fn index_number(&self, conn: &mut Conn) -> Result<Option<i32>, ApiError> {
        let Some(text) = self.text("index")? else { return Ok(None) };
        if let Some(index) = indexes::find(conn, text).await? {
            return Ok(Some(index.number));
        }
        match &admin::indexes_named(conn, text).await?[..] {
            [] => Err(IndexError::NotFound.into()),
            [(number, _)] => Ok(Some(*number)),
            [(_, first), (_, second), ..] => Err(ApiError::bad_request(format!(
                "several indexes have that name; give a slug, such as {first} or {second}"
            ))),
        }
    }
}
