//! A request's filters, in the form of the SQL type `page_filter`.

use chrono::{DateTime, Datelike, NaiveDate, NaiveTime, Utc};
use serde::Serialize;
use url::{Position, Url};

use crate::keys::wording;
use crate::versions::{self, NamedVersion};
use crate::{InvalidSearch, SearchRequest, grams};

const MOST_HOSTS: usize = 100;
const MOST_PHRASES: usize = 20;
const LONGEST_PHRASE: usize = 1000;
/// More grams of a phrase would rule out few more pages.
const MOST_GRAMS: usize = 32;

/// Which pages may be results. The default lets all through.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Filters {
    include_hosts: Option<Vec<String>>,
    exclude_hosts: Option<Vec<String>>,
    url_prefix: Option<String>,
    fetched_after: Option<DateTime<Utc>>,
    phrases: Option<Vec<String>>,
    grams: Option<Vec<i32>>,
    version: Option<String>,
    product: Option<String>,
    only_version: Option<bool>,
}

impl Filters {
    /// The filters of a request.
    pub fn of(request: &SearchRequest) -> Result<Self, InvalidSearch> {
        const HOST: &str = "be a host name, such as docs.example.com; use urlPrefix for a path";
        let length = format!("have 1 to {LONGEST_PHRASE} characters of text");
        let phrases = list("phrases", &request.phrases, MOST_PHRASES, phrase, &length)?;
        let grams_of = |phrase: &String| grams::hashes(phrase).take(MOST_GRAMS).collect::<Vec<_>>();
        let version = given(request.version.as_deref()).map(version).transpose()?;
        Ok(Self {
            include_hosts: list("includeHosts", &request.include_hosts, MOST_HOSTS, host, HOST)?,
            exclude_hosts: list("excludeHosts", &request.exclude_hosts, MOST_HOSTS, host, HOST)?,
            url_prefix: given(request.url_prefix.as_deref()).map(url_prefix).transpose()?,
            fetched_after: given(request.fetched_after.as_deref()).map(instant).transpose()?,
            grams: phrases.as_ref().map(|phrases| phrases.iter().flat_map(grams_of).collect()),
            phrases,
            only_version: version.is_some().then_some(true),
            version,
            product: None,
        })
    }

    /// The same, but showing pages under that version in place of the current ones, unless the request named its own.
    pub(crate) fn preferring(&self, named: Option<NamedVersion>) -> Self {
        match named.filter(|_| self.version.is_none()) {
            Some(NamedVersion { label, product }) => {
                Self { version: Some(label), product: Some(product), ..self.clone() }
            }
            None => self.clone(),
        }
    }

    /// For `jsonb_populate_record(NULL::page_filter, …)`.
    pub(crate) fn to_json(&self) -> serde_json::Value {
        serde_json::to_value(self).expect("its fields are plain values")
    }
}

/// A blank field, as a form sends it, is no field.
pub(crate) fn given(field: Option<&str>) -> Option<&str> {
    field.map(str::trim).filter(|text| !text.is_empty())
}

/// Reads each entry of a list. An empty list is no filter.
fn list(
    field: &str,
    entries: &[String],
    most: usize,
    read: fn(&str) -> Option<String>,
    rule: &str,
) -> Result<Option<Vec<String>>, InvalidSearch> {
    if entries.is_empty() {
        return Ok(None);
    }
    if entries.len() > most {
        return Err(InvalidSearch::new(format!("{field} has over {most} entries; send fewer")));
    }
    let refuse = |place| InvalidSearch::new(format!("{field}[{place}] must {rule}"));
    entries
        .iter()
        .enumerate()
        .map(|(place, entry)| read(entry.trim()).ok_or_else(|| refuse(place)).map(Some))
        .collect()
}

/// The host as `documents.host` spells it. A site's root URL will do for its host.
fn host(entry: &str) -> Option<String> {
    let entry = entry.strip_suffix(":443").unwrap_or(entry);
    let url = if entry.contains("://") { web_url(entry) } else { web_url(&format!("http://{entry}")) }?;
    let is_bare =
        &url[Position::BeforePath..] == "/" && url.username().is_empty() && !entry.contains(['*', ',']);
    is_bare.then(|| url[Position::BeforeHost..Position::AfterPort].to_owned())
}

fn version(text: &str) -> Result<String, InvalidSearch> {
    versions::label(text).ok_or_else(|| {
        InvalidSearch::new(
            "version must be a number such as 3.2 or v2, or a name such as stable, latest or dev",
        )
    })
}

fn url_prefix(prefix: &str) -> Result<String, InvalidSearch> {
    let folder = || Url::parse(prefix).ok().filter(|url| url.scheme() == "file");
    let mut url = web_url(prefix).or_else(folder).ok_or_else(|| {
        InvalidSearch::new("urlPrefix must start with http:// or https:// and a host, or with file://")
    })?;
    url.set_fragment(None);
    Ok(url.into())
}

fn web_url(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

fn instant(text: &str) -> Result<DateTime<Utc>, InvalidSearch> {
    let midnight = || Some(text.parse::<NaiveDate>().ok()?.and_time(NaiveTime::MIN).and_utc());
    let instant =
        text.parse().ok().or_else(midnight).filter(|instant| (1000..=9999).contains(&instant.year()));
    instant.ok_or_else(|| {
        InvalidSearch::new(
            "fetchedAfter must be a date such as 2026-09-06, or a time such as 2026-09-06T04:28:39Z",
        )
    })
}

/// The phrase as a page's wording would hold it.
fn phrase(entry: &str) -> Option<String> {
    entry.chars().nth(LONGEST_PHRASE).is_none().then(|| wording(entry)).filter(|phrase| !phrase.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_may_be_written_as_people_do() {
        for (entry, expected) in [
            ("Docs.Example.com", "docs.example.com"),
            ("https://example.com/", "example.com"),
            ("example.com:443", "example.com"),
            ("127.0.0.1:8080", "127.0.0.1:8080"),
            ("bücher.example", "xn--bcher-kva.example"),
        ] {
            assert_eq!(host(entry).as_deref(), Some(expected));
        }
    }

    #[test]
    fn a_date_is_its_midnight_in_utc() {
        assert_eq!(instant("2026-09-06"), instant("2026-09-06T02:00:00+02:00"));
        assert!(instant("2026-09-06").is_ok());
    }
}
