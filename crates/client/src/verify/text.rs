//! Whether the text that comes with a receipt is attested text.

use std::cell::OnceCell;

use wuzzy_eas::{Address, H256, Quotation, Reading, Verdict, text_tree::TextTree};

use super::{Finding, Outcome, ProvedText};
use crate::{Evidence, Passage};

/// A page's markdown.
pub(super) struct WholePage<'a> {
    text: &'a str,
    text_root: OnceCell<Option<H256>>,
}

impl<'a> WholePage<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, text_root: OnceCell::new() }
    }

    fn text_root(&self) -> Option<H256> {
        *self.text_root.get_or_init(|| TextTree::of(self.text.as_bytes())?.root())
    }
}

/// A result, and what its text can be compared with.
pub(super) struct TextCheck<'a, 'page> {
    pub result: &'a Evidence,
    /// What the node said and the trusted attester, if the receipt holds.
    pub chain: Option<(&'a Reading, Address)>,
    /// The page that has the receipt's content hash.
    pub page: Option<&'a WholePage<'page>>,
    /// The page as its site serves it now, if that is another.
    pub changed: Option<&'a WholePage<'page>>,
}

impl TextCheck<'_, '_> {
    pub fn run(&self, finding: &mut Finding) {
        let Evidence { markdown, snippet, .. } = self.result;
        let mut proved = Vec::from_iter(markdown.iter().map(|markdown| self.markdown(markdown, finding)));
        proved.extend(self.result.all_passages().map(|passage| self.passage(passage, finding)));
        if self.chain.is_some() && !proved.contains(&false) {
            proved.extend(snippet.iter().map(|snippet| self.snippet(snippet, finding)));
            finding.text_proved = !proved.is_empty() && !proved.contains(&false);
        }
    }

    fn markdown(&self, markdown: &str, finding: &mut Finding) -> bool {
        if self.page.is_none_or(|page| page.text != markdown) {
            finding.note(Outcome::Disagrees, "the markdown does not have the receipt's contentHash");
            return false;
        }
        finding.note(Outcome::Holds, "the markdown has the receipt's contentHash");
        self.result.whole_quotation().is_none_or(|whole| self.proof("the markdown", whole, finding))
    }

    fn passage(&self, passage: &Passage, finding: &mut Finding) -> bool {
        let &Passage { ref text, start, end, .. } = passage;
        if start.checked_add(text.len()) != Some(end) {
            finding.note(Outcome::Disagrees, "the passage's text is not as long as its start and end say");
            return false;
        }
        if self.page.is_some_and(|page| page.text.get(start..end) != Some(text)) {
            finding.note(Outcome::Disagrees, "the passage is not what the page has at that place");
            return false;
        }
        let is_proved = match (self.chain, passage.quotation(), self.page) {
            (None, ..) => false,
            (_, Some(quotation), _) => self.proof("the passage", quotation, finding),
            (_, None, Some(_)) => {
                finding.note(Outcome::Holds, format!("the passage is bytes {start} to {end} of that page"));
                true
            }
            (_, None, None) => {
                let problem = "the passage has no proof; search again, or give its whole page too";
                finding.note(Outcome::Unproved, problem);
                false
            }
        };
        if let Some(now) = self.changed {
            let state = if now.text.contains(text) { "on" } else { "not on" };
            finding.note(Outcome::Holds, format!("the passage is {state} the page now"));
        }
        finding.proved.extend(is_proved.then(|| ProvedText { text: text.clone(), start, end }));
        is_proved
    }

    /// Whether the proof of `subject` holds, and its tree is that of the page if that is at hand.
    fn proof(&self, subject: &str, quotation: Quotation, finding: &mut Finding) -> bool {
        let Some((reading, trusted)) = self.chain else { return false };
        let (outcome, detail) = match reading.quotation(&self.result.receipt, quotation, trusted) {
            Ok(Verdict::Holds { .. })
                if self.page.is_some_and(|page| page.text_root() != quotation.text_root()) =>
            {
                (
                    Outcome::Disagrees,
                    "is proved against another text than the one with this contentHash".into(),
                )
            }
            Ok(Verdict::Holds { attested_at }) => {
                let (start, end) = (quotation.start, quotation.start + quotation.text.len());
                (Outcome::Holds, format!("is bytes {start} to {end} of the text attested at {attested_at}"))
            }
            Ok(Verdict::Disagrees(mismatch)) => {
                (Outcome::Disagrees, format!("disagrees with the chain: {mismatch}"))
            }
            Ok(verdict) => (Outcome::of(&verdict), format!("is not proved: {verdict}")),
            Err(error) => (Outcome::Unchecked, format!("is not checked: {error}")),
        };
        finding.note(outcome, format!("{subject} {detail}"));
        outcome == Outcome::Holds
    }

    /// A snippet is a stretch of a passage without its markup. Another release may take markup out otherwise, so one
    /// that is not found is called unproved, not forged.
    fn snippet(&self, snippet: &str, finding: &mut Finding) -> bool {
        let stretch = snippet.trim_matches('…');
        let passages = self.result.all_passages().map(|passage| passage.text.as_str());
        let mut texts = passages.chain(self.page.map(|page| page.text));
        let is_found = texts.any(|text| wuzzy_text::plain(text).contains(stretch));
        if !is_found {
            finding.note(
                Outcome::Unproved,
                "the snippet is no part of the text that is proved; do not rely on it",
            );
        }
        is_found
    }
}
