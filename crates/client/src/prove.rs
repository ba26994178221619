//! The smallest file that proves one quotation.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use wuzzy_eas::{Quotation, Receipt, TextProof};

use crate::Evidence;

/// A receipt and one quotation, with nothing else of the answer that they came in. It reads back as [`Evidence`].
#[derive(Debug, Clone, Deserialize, Serialize)]
pub struct QuotationFile {
    #[serde(flatten)]
    pub receipt: Receipt,
    pub passage: Quoted,
}

/// Bytes `start` to `end` of a page, as its markdown has them.
#[derive(Debug, Clone, Deserialize, Serialize)]
pub struct Quoted {
    pub text: String,
    pub start: usize,
    pub end: usize,
    pub proof: TextProof,
}

/// Why no file was made.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum ProveError {
    #[error("the quotation has no words")]
    Blank,
    #[error(
        "no passage or page here has those words; copy them from one passage, or read the whole page first"
    )]
    NotFound,
    #[error(
        "the text that has those words came with no proof; search or read again once its page is attested"
    )]
    NoProof,
    #[error("the proof does not fit the text that has those words, so one of them has been changed")]
    Damaged,
}

/// Cuts `quote` out of the first text that has it, with a proof of just those bytes. No service or node is asked.
///
/// If no text has it exactly, it may be written as a reader sees it: with other white space, and without markup.
pub fn prove(evidence: &[Evidence], quote: &str) -> Result<QuotationFile, ProveError> {
    let quote = quote.trim();
    let letters = String::from_iter(as_read(quote.trim_matches('…')).map(|(_, letter)| letter));
    if letters.is_empty() {
        return Err(ProveError::Blank);
    }
    let exactly = |text: &str| text.find(quote).map(|start| start..start + quote.len());
    let loosely = |text: &str| find_as_read(text, &letters);
    let first_by = |find: &dyn Fn(&str) -> Option<Range<usize>>| {
        let in_result =
            |result| Evidence::quotations(result).find_map(|wide| Some((result, wide, find(wide.text)?)));
        evidence.iter().find_map(in_result)
    };
    if let Some((result, wide, part)) = first_by(&exactly).or_else(|| first_by(&loosely)) {
        let passage = narrow(wide, part).ok_or(ProveError::Damaged)?;
        return Ok(QuotationFile { receipt: result.receipt.clone(), passage });
    }
    let passages = evidence.iter().flat_map(Evidence::all_passages).map(|passage| &passage.text);
    let mut texts = passages.chain(evidence.iter().flat_map(|result| &result.markdown));
    Err(if texts.any(|text| loosely(text).is_some()) { ProveError::NoProof } else { ProveError::NotFound })
}

/// `part` counts from the start of the wide quotation.
fn narrow(wide: Quotation, part: Range<usize>) -> Option<Quoted> {
    let (start, end) = (wide.start.checked_add(part.start)?, wide.start.checked_add(part.end)?);
    Some(Quoted { text: wide.text[part].to_owned(), start, end, proof: wide.prover()(start..end)? })
}

fn find_as_read(markdown: &str, letters: &str) -> Option<Range<usize>> {
    let read = String::from_iter(as_read(markdown).map(|(_, letter)| letter));
    let skipped = read[..read.find(letters)?].chars().count();
    let places = as_read(markdown).skip(skipped).take(letters.chars().count()).map(|(place, _)| place);
    places.reduce(|first, last| first.start..last.end)
}

/// The characters that a reader would copy, each with its bytes. Quotation marks come out straight.
fn as_read(markdown: &str) -> impl Iterator<Item = (Range<usize>, char)> {
    let mut target_end = 0;
    markdown.char_indices().filter_map(move |(at, written)| {
        if at >= target_end
            && let Some(length) = wuzzy_text::link_target(&markdown.as_bytes()[at..])
        {
            target_end = at + length;
        }
        let letter = match written {
            _ if at < target_end || written.is_whitespace() => return None,
            '\\' | '`' | '*' | '_' | '#' | '[' | ']' => return None,
            '‘' | '’' => '\'',
            '“' | '”' => '"',
            other => other,
        };
        Some((at..at + written.len_utf8(), letter))
    })
}

#[cfg(test)]
mod tests {
    use wuzzy_eas::{Provenance, text_tree::TextTree};

    use super::*;

    const PAGE: &str =
        "# Größe\n\nThe **free** plan’s [storage](https://a.test/s_(1)) is\nunlimited in `eu_west`.\n";

    fn page(has_proof: bool) -> [Evidence; 1] {
        let provenance = Provenance::unattested("p".into(), 1, [0; 32], [0; 32], Default::default());
        let opening = TextTree::of(PAGE.as_bytes()).unwrap().open(0..PAGE.len()).unwrap();
        let proof = has_proof.then(|| TextProof {
            opening,
            merkle_proof: Vec::new(),
            attestation_uid: [1; 32].into(),
        });
        let bare = Evidence::bare(Receipt { url: "https://a.test/".into(), provenance });
        [Evidence { markdown: Some(PAGE.into()), proof, ..bare }]
    }

    #[test]
    fn a_quotation_is_found_as_written_or_as_read() {
        for (quote, proved) in [
            (" **free** plan\n", "**free** plan"),
            ("Größe The", "Größe\n\nThe"),
            ("…plan's storage is unlimited…", "plan’s [storage](https://a.test/s_(1)) is\nunlimited"),
            ("in eu_west.", "in `eu_west`."),
        ] {
            let Quoted { text, start, end, proof } = prove(&page(true), quote).unwrap().passage;
            assert_eq!([&text, &PAGE[start..end]], [proved; 2]);
            let root = Quotation { start, text: &text, proof: &proof }.text_root();
            assert_eq!(root, TextTree::of(PAGE.as_bytes()).unwrap().root());
        }
    }

    #[test]
    fn a_failure_names_its_cause() {
        let error = |has_proof, quote| prove(&page(has_proof), quote).unwrap_err();
        assert_eq!(error(true, "storage is tiny"), ProveError::NotFound);
        assert_eq!(error(false, "storage is unlimited"), ProveError::NoProof);
        assert_eq!(error(true, " ** "), ProveError::Blank);
    }
}
