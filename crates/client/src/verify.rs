//! Checking what was bought, with no Wuzzy service: the receipt against the chain, and the text against the receipt.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::{Deserializer, value::RawValue};
use wuzzy_canonicalize::content_hash;
use wuzzy_crawl::{CrawlConfig, Fetcher};
use wuzzy_eas::{CheckError, Checker, EasConfig, Receipt, ReceiptError, Verdict};
use wuzzy_settings::{SettingError, Vars};

use crate::{
    Passage,
    recheck::{Live, recheck},
};

/// A result of a search or a read: its receipt, and the text that is said to be attested.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct Evidence {
    #[serde(flatten)]
    pub receipt: Receipt,
    pub passage: Option<Passage>,
    #[serde(default)]
    pub passages: Vec<Passage>,
    pub markdown: Option<String>,
}

impl Evidence {
    /// Every passage that it quotes. In a genuine result `passage` is also the first of `passages`.
    pub fn all_passages(&self) -> impl Iterator<Item = &Passage> {
        self.passage.iter().filter(|first| !self.passages.contains(first)).chain(&self.passages)
    }

    /// The results in saved JSON: a response, a list of results, one result, or several of those in a row.
    pub fn all_in(saved: &str) -> Result<Vec<Self>, ReceiptError> {
        let mut all = Vec::new();
        for value in Deserializer::from_str(saved).into_iter::<&RawValue>() {
            match Receipt::results_in(value.map_err(ReceiptError::NotJson)?.get()) {
                Ok(results) => all.extend(results),
                Err(ReceiptError::Empty) => {}
                Err(ReceiptError::Incomplete { number, cause }) => {
                    return Err(ReceiptError::Incomplete { number: all.len() + number, cause });
                }
                Err(error) => return Err(error),
            }
        }
        if all.is_empty() { Err(ReceiptError::Empty) } else { Ok(all) }
    }
}

/// What a check came to, from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// The trusted attester attested this, and all the text that could be checked is the attested text.
    Holds,
    /// The node or the site gave no answer.
    Unchecked,
    /// The result names no attestation.
    Unattested,
    /// The receipt holds, and the live page is no longer the attested one.
    Changed,
    /// The attester has withdrawn the attestation.
    Revoked,
    /// The chain does not say what the receipt says, or the text is not the attested text.
    Disagrees,
}

/// The verdict on one result.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    pub url: String,
    pub outcome: Outcome,
    /// Whether the result's passage or markdown is proved to be attested text. A receipt can hold without that.
    pub text_proved: bool,
    /// One line for each thing that was checked.
    pub details: Vec<String>,
}

impl Finding {
    fn note(&mut self, outcome: Outcome, detail: impl ToString) {
        self.outcome = self.outcome.max(outcome);
        self.details.push(detail.to_string());
    }
}

/// Checks results against a node and the one attester that the caller trusts.
pub struct Verifier {
    checker: Checker,
    crawl: CrawlConfig,
}

impl Verifier {
    /// A verifier whose live checks fetch as `crawl` says.
    pub fn new(checker: Checker, crawl: CrawlConfig) -> Self {
        Self { checker, crawl }
    }

    /// The verifier that `BASE_RPC_URL` and `EAS_ATTESTER` describe. Both must be set.
    pub fn from_vars(vars: &Vars) -> Result<Self, SettingError> {
        Ok(Self::new(Checker::from_config(&EasConfig::from_vars(vars)?)?, CrawlConfig::from_vars(vars)?))
    }

    /// A finding for each result, in order.
    ///
    /// A passage can be proved only from its whole page: one that is among `evidence`, or with `live` the
    /// page as its site serves it now. Only URLs whose receipts hold are fetched, and no private address.
    pub fn check(&self, evidence: &[Evidence], live: bool) -> Vec<Finding> {
        let verdicts = self.checker.check_all(evidence.iter().map(|result| &result.receipt));
        let markdown = evidence.iter().filter_map(|result| result.markdown.as_deref());
        let pages: HashMap<_, _> = markdown.map(|text| (content_hash(text).0, text)).collect();
        let fetcher = live.then(|| Fetcher::new(&self.crawl));
        let judge = |(result, verdict): (&Evidence, _)| {
            let page = pages.get(&result.receipt.provenance.content_hash).copied();
            judge(result, verdict, page, fetcher.as_ref())
        };
        evidence.iter().zip(verdicts).map(judge).collect()
    }
}

/// `page` is the text that has the receipt's content hash, if it is at hand.
fn judge(
    result: &Evidence,
    verdict: Result<Verdict, CheckError>,
    page: Option<&str>,
    fetcher: Option<&Fetcher>,
) -> Finding {
    let url = result.receipt.url.clone();
    let mut finding = Finding { url, outcome: Outcome::Holds, text_proved: false, details: Vec::new() };
    match verdict {
        Ok(verdict @ Verdict::Holds { .. }) => finding.note(Outcome::Holds, verdict),
        Ok(verdict @ Verdict::Unattested) => finding.note(Outcome::Unattested, verdict),
        Ok(verdict @ Verdict::Revoked { .. }) => finding.note(Outcome::Revoked, verdict),
        Ok(verdict @ Verdict::Disagrees(_)) => finding.note(Outcome::Disagrees, verdict),
        Err(error) => finding.note(Outcome::Unchecked, error),
    }
    let holds = finding.outcome == Outcome::Holds;

    let live = fetcher.filter(|_| holds).map(|fetcher| recheck(fetcher, &result.receipt, None));
    match &live {
        Some(Ok(live)) => {
            finding.note(if live.is_unchanged() { Outcome::Holds } else { Outcome::Changed }, live)
        }
        Some(Err(error)) => finding.note(Outcome::Unchecked, error),
        None => {}
    }
    let live = live.and_then(Result::ok);
    let page = page.or(match &live {
        Some(Live::Unchanged(content)) => Some(&content.markdown),
        _ => None,
    });

    match (&result.markdown, page) {
        (Some(markdown), Some(page)) if markdown == page => {
            finding.note(Outcome::Holds, "the markdown has the receipt's contentHash");
        }
        (Some(_), _) => {
            finding.note(Outcome::Disagrees, "the markdown does not have the receipt's contentHash")
        }
        (None, _) => {}
    }
    for Passage { text, start, end, .. } in result.all_passages() {
        let now = live.as_ref().and_then(Live::content).map(|now| now.markdown.contains(text));
        match (page, now) {
            (Some(page), _) if page.get(*start..*end) == Some(text) => {
                finding.note(Outcome::Holds, format!("the passage is bytes {start} to {end} of that page"));
            }
            (Some(_), _) => {
                finding.note(Outcome::Disagrees, "the passage is not what the page has at that place")
            }
            (None, _) if !holds => {}
            (None, Some(true)) => {
                finding.note(
                    Outcome::Holds,
                    "the passage is on the page now, but is not proved to have been attested",
                );
            }
            (None, Some(false)) => finding.note(Outcome::Holds, "the passage is not on the page now"),
            (None, None) => {
                finding.note(Outcome::Holds, "the passage is not checked, since that takes the whole page")
            }
        }
    }
    finding.details.dedup();
    let has_text = result.markdown.is_some() || result.all_passages().next().is_some();
    finding.text_proved = holds && has_text && page.is_some() && finding.outcome != Outcome::Disagrees;
    finding
}
