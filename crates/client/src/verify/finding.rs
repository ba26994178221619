//! What a check came to.

use serde::{Deserialize, Serialize};
use wuzzy_eas::Verdict;

/// From best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// The trusted attester attested this, and all the text that it quotes is attested text.
    Holds,
    /// The node or the site gave no answer.
    Unchecked,
    /// The receipt holds, and some of the text that comes with it has no proof.
    Unproved,
    /// The result names no attestation.
    Unattested,
    /// The receipt holds, and the live page is no longer the attested one.
    Changed,
    /// A witness has no receipt for the page.
    Unwitnessed,
    /// The attester has withdrawn the attestation.
    Revoked,
    /// The chain or a witness does not say what the receipt says, or the text is not the attested text.
    Disagrees,
}

impl Outcome {
    pub(super) fn of(verdict: &Verdict) -> Self {
        match verdict {
            Verdict::Holds { .. } => Self::Holds,
            Verdict::Unattested => Self::Unattested,
            Verdict::Revoked { .. } => Self::Revoked,
            Verdict::Disagrees(_) => Self::Disagrees,
        }
    }
}

/// Bytes `start` to `end` of an attested page.
#[derive(Debug, Clone, Deserialize, Serialize)]
pub struct ProvedText {
    pub text: String,
    pub start: usize,
    pub end: usize,
}

/// The verdict on one result.
#[derive(Debug, Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    pub url: String,
    pub outcome: Outcome,
    /// Whether the result has text, and all of it is proved to be attested text.
    pub text_proved: bool,
    /// The passages that are proved.
    pub proved: Vec<ProvedText>,
    /// One line for each thing that was checked.
    pub details: Vec<String>,
}

impl Finding {
    pub(super) fn of(url: &str) -> Self {
        let (text_proved, proved, details) = Default::default();
        Self { url: url.to_owned(), outcome: Outcome::Holds, text_proved, proved, details }
    }

    pub(super) fn note(&mut self, outcome: Outcome, detail: impl ToString) {
        self.outcome = self.outcome.max(outcome);
        self.details.push(detail.to_string());
    }

    /// Nothing is shown as proved of a result that is forged in part, or that lacks a witness.
    pub(super) fn concluded(mut self) -> Self {
        if self.outcome >= Outcome::Unwitnessed {
            (self.text_proved, self.proved) = (false, Vec::new());
        }
        self.details.dedup();
        self
    }
}
