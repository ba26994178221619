//! A saved result, as far as it can be checked.

use serde::Deserialize;
use serde_json::{Deserializer, value::RawValue};
use wuzzy_api_types::Capture;
use wuzzy_eas::{H256, Quotation, Receipt, ReceiptError, TextProof};

use crate::Passage;

/// A result of a search or a read: its receipt, and the text that is said to be attested.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct Evidence {
    #[serde(flatten)]
    pub receipt: Receipt,
    pub snippet: Option<String>,
    pub passage: Option<Passage>,
    #[serde(default)]
    pub passages: Vec<Passage>,
    pub markdown: Option<String>,
    /// Of `markdown`.
    pub proof: Option<TextProof>,
    #[serde(flatten)]
    pub capture: Capture,
}

impl Evidence {
    /// A receipt that comes with no text.
    pub fn bare(receipt: Receipt) -> Self {
        let (snippet, passage, passages, markdown, proof, capture) = Default::default();
        Self { receipt, snippet, passage, passages, markdown, proof, capture }
    }

    /// Every passage that it quotes. In a genuine result `passage` is also the first of `passages`.
    pub fn all_passages(&self) -> impl Iterator<Item = &Passage> {
        self.passage.iter().filter(|first| !self.passages.contains(first)).chain(&self.passages)
    }

    /// Those of its passages that have a proof, and its markdown if that has one.
    pub fn quotations(&self) -> impl Iterator<Item = Quotation<'_>> {
        self.all_passages().filter_map(Passage::quotation).chain(self.whole_quotation())
    }

    /// The attestations that a check of it reads: its receipt's, and that of each proof.
    pub fn attestation_uids(&self) -> impl Iterator<Item = H256> {
        let of_proofs = self.quotations().map(|quoted| quoted.proof.attestation_uid);
        self.receipt.provenance.attestation_uid.into_iter().chain(of_proofs)
    }

    pub(crate) fn whole_quotation(&self) -> Option<Quotation<'_>> {
        Some(Quotation { start: 0, text: self.markdown.as_ref()?, proof: self.proof.as_ref()? })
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
