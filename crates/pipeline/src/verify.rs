//! The verify stage: compares a stored page with the live page or file, or a rendered page with its capture, and, if a
//! node is set, with the chain. A page from behind a login is fetched with that login.

mod private;

use serde::Serialize;
use url::Url;
use wuzzy_canonicalize::{Format, Page, canonicalize};
use wuzzy_client::recheck::recheck;
use wuzzy_crawl::{CrawlConfig, Fetcher};
use wuzzy_eas::{AttesterKey, Checker, EasConfig, Provenance, Verdict};
use wuzzy_settings::{SettingError, Vars};
use wuzzy_store::{
    Db, StoreError,
    attestations::{self, Record},
    captures::{self, Capture},
    sources::{self, Source},
};

use crate::blocking::blocking;

/// How to fetch, and which chain and attester to ask.
#[derive(Clone)]
pub struct VerifyConfig {
    crawl: CrawlConfig,
    eas: EasConfig,
}

impl VerifyConfig {
    /// Reads the settings. An operator who has set the attester's key need not repeat its address.
    pub fn from_vars(vars: &Vars) -> Result<Self, SettingError> {
        let mut eas = EasConfig::from_vars(vars)?;
        if eas.rpc.is_some() && eas.attester.is_none() {
            eas.attester = AttesterKey::if_set(vars)?.map(|key| key.address());
        }
        Ok(Self { crawl: CrawlConfig::from_vars(vars)?, eas })
    }
}

/// The answer in a word. Of two findings the later in this list is the answer, so doubt never hides a fault.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Status {
    /// There was nothing to compare: the page is not attested, or no node is set.
    Skipped,
    Match,
    /// The site or the node could not be asked.
    Unchecked,
    /// The page has changed since it was stored.
    Changed,
    Revoked,
    /// The stored receipt disagrees with the chain, or with its capture.
    Disagrees,
    /// The store does not have the page, or has withdrawn it.
    Unindexed,
}

/// One half of the check.
#[derive(Debug, Clone, Serialize)]
pub struct Finding {
    pub status: Status,
    pub detail: String,
}

impl Finding {
    fn new(status: Status, detail: impl ToString) -> Self {
        Self { status, detail: detail.to_string() }
    }
}

/// The whole check. With `url` and `provenance`, it is also a receipt.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Verification {
    pub url: String,
    pub status: Status,
    /// None if the page is not indexed.
    #[serde(flatten)]
    pub checks: Option<Checks>,
}

/// What was compared, and with what outcome.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Checks {
    pub page: Finding,
    pub chain: Finding,
    pub live_content_hash: Option<String>,
    pub provenance: Provenance,
}

/// Checks the current snapshot of a URL that this machine's own user gave.
pub async fn verify(db: &Db, config: &VerifyConfig, url: &Url) -> Result<Verification, StoreError> {
    let record = attestations::find(&mut *db.conn().await?, url.as_str(), None).await?;
    let Some(record) = record.filter(|record| !record.withdrawn) else {
        return Ok(Verification { url: url.to_string(), status: Status::Unindexed, checks: None });
    };
    let capture = match record.format.parse() {
        Ok(Format::Rendered) => captures::of_snapshot(&mut *db.conn().await?, record.snapshot_id).await?,
        _ => None,
    };
    let sources = if record.is_private { sources::list(&mut *db.conn().await?).await? } else { Vec::new() };
    let (crawl, page, stored) = (config.crawl.clone(), url.clone(), record.clone());
    let (eas, attested) = (config.eas.clone(), record.clone());
    let ((page, live_content_hash), chain) = tokio::join!(
        blocking(move || match capture {
            Some(capture) => (check_rendering(&capture, &stored), None),
            None => check_page(&crawl, &sources, &page, &stored),
        }),
        blocking(move || check_chain(&eas, &attested))
    );
    Ok(Verification {
        url: record.receipt.url,
        status: page.status.max(chain.status),
        checks: Some(Checks { page, chain, live_content_hash, provenance: record.receipt.provenance }),
    })
}

fn check_page(
    config: &CrawlConfig,
    sources: &[Source],
    url: &Url,
    record: &Record,
) -> (Finding, Option<String>) {
    let (receipt, format) = (&record.receipt, record.format.parse().ok());
    let live = match record.is_private {
        true => private::recheck(config, sources, url, receipt, format),
        false => recheck(&Fetcher::trusting(config, std::slice::from_ref(url)), receipt, format)
            .map_err(Into::into),
    };
    match live {
        Ok(live) => {
            let status = if live.is_unchanged() { Status::Match } else { Status::Changed };
            (Finding::new(status, &live), live.content().map(|content| content.hash.to_string()))
        }
        Err(error) => (Finding::new(Status::Unchecked, error), None),
    }
}

fn check_rendering(capture: &Capture, record: &Record) -> Finding {
    let (body, said) = (capture.unpack().unwrap_or_default(), &record.receipt.provenance);
    let page = Page { body: &body, url: &record.receipt.url, format: Format::Rendered, content_type: None };
    let hashes =
        canonicalize(&page).ok().and_then(|outcome| Some((outcome.raw_hash.0, outcome.content?.hash.0)));
    if hashes == Some((said.raw_hash, said.content_hash)) {
        let detail = "its text follows from the DOM that was captured in a browser; \
                      the live site cannot confirm or refute that it showed this";
        Finding::new(Status::Match, detail)
    } else {
        Finding::new(
            Status::Disagrees,
            "the DOM that was captured in a browser does not give the receipt's hashes",
        )
    }
}

fn check_chain(config: &EasConfig, record: &Record) -> Finding {
    if record.revoked {
        return Finding::new(Status::Revoked, "the attestation was revoked");
    }
    if record.receipt.provenance.attestation_uid.is_none() {
        return Finding::new(Status::Skipped, "not attested yet");
    }
    if config.rpc.is_none() {
        return Finding::new(
            Status::Skipped,
            "not read; set BASE_RPC_URL and EAS_ATTESTER to check the attestation",
        );
    }
    match Checker::from_config(config).map(|checker| checker.check(&record.receipt)) {
        Ok(Ok(verdict @ Verdict::Holds { .. })) => Finding::new(Status::Match, verdict),
        Ok(Ok(verdict @ Verdict::Unattested)) => Finding::new(Status::Skipped, verdict),
        Ok(Ok(verdict @ Verdict::Revoked { .. })) => Finding::new(Status::Revoked, verdict),
        Ok(Ok(verdict @ Verdict::Disagrees(_))) => Finding::new(Status::Disagrees, verdict),
        Ok(Err(error)) => Finding::new(Status::Unchecked, error),
        Err(unset) => Finding::new(Status::Unchecked, unset),
    }
}
