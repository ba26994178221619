//! The proof that some bytes, at some place, belong to the text that an attester committed to for a page.

use std::ops::Range;

use ethers_core::types::{Address, H256};
use serde::{Deserialize, Serialize};

use crate::{
    CheckError, Mismatch, Reading, Receipt, Schema, Verdict,
    check::standing,
    merkle,
    text_tree::{Opening, TextTree},
};

/// The way from a quotation to the root of its page's text, and from there to a root onchain.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TextProof {
    #[serde(flatten)]
    pub opening: Opening,
    /// The hashes, end to end, that lead from the page's [text leaf](crate::Claim::text_leaf) to the attested root.
    #[serde(with = "crate::base64_text")]
    pub merkle_proof: Vec<u8>,
    /// The attestation of that root, which is not the one that the page's receipt names.
    pub attestation_uid: H256,
}

/// Text that is said to stand at byte `start` of a page, with its proof.
#[derive(Debug, Clone, Copy)]
pub struct Quotation<'a> {
    pub start: usize,
    pub text: &'a str,
    pub proof: &'a TextProof,
}

impl Quotation<'_> {
    /// The root of the page's text, if the quotation is genuine. `None` if the proof is not even of its shape.
    pub fn text_root(&self) -> Option<H256> {
        self.tree()?.root()
    }

    /// A maker of proofs for parts of this quotation, each given by its bytes in the page.
    pub fn prover(&self) -> impl FnMut(Range<usize>) -> Option<TextProof> {
        let (mut tree, proof) = (self.tree(), self.proof);
        move |part| {
            let opening = tree.as_mut()?.open(part)?;
            Some(TextProof { opening, merkle_proof: proof.merkle_proof.clone(), ..*proof })
        }
    }

    fn tree(&self) -> Option<TextTree<'static>> {
        TextTree::around(self.start, self.text.as_bytes(), &self.proof.opening)
    }
}

impl Reading {
    /// What the chain says of a quotation. It holds only while its page's receipt does, and so ends with a revocation.
    pub fn quotation(
        &self,
        receipt: &Receipt,
        quotation: Quotation,
        trusted: Address,
    ) -> Result<Verdict, CheckError> {
        let page = self.receipt(receipt, trusted)?;
        if !page.holds() {
            return Ok(page);
        }
        let TextProof { opening, merkle_proof, attestation_uid } = quotation.proof;
        let root = match (quotation.text_root(), merkle_proof.as_chunks()) {
            (Some(text_root), (steps, [])) => {
                let leaf = receipt.claim().text_leaf(opening.page_bytes, text_root);
                merkle::root_of(leaf, &Vec::from_iter(steps.iter().map(H256::from)))
            }
            _ => return Ok(Verdict::Disagrees(Mismatch::Quotation)),
        };
        Ok(match self.attestation(*attestation_uid)? {
            None => Verdict::Disagrees(Mismatch::UnknownUid),
            Some(found) if found.attester != trusted => {
                Verdict::Disagrees(Mismatch::Attester(found.attester))
            }
            Some(found) if found.schema == Schema::ROOT.uid() && found.data == root.as_bytes() => {
                standing(found)
            }
            Some(_) => Verdict::Disagrees(Mismatch::Quotation),
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, sample::Index};

    use crate::text_tree::{SEGMENT_BYTES, TextTree};

    fn part_of(whole: &std::ops::Range<usize>, (first, last): (Index, Index)) -> std::ops::Range<usize> {
        let [first, last] = [first, last].map(|place| whole.start + place.index(whole.len()));
        first.min(last)..first.max(last) + 1
    }

    proptest! {
        #[test]
        fn a_page_its_segments_and_a_wider_opening_all_open_a_part_alike(
            page in prop::collection::vec(any::<u8>(), 1..6000), wide: (Index, Index), narrow: (Index, Index)
        ) {
            let mut whole = TextTree::of(&page).unwrap();
            let wide = part_of(&(0..page.len()), wide);
            let narrow = part_of(&wide, narrow);
            let opening = whole.open(narrow.clone()).unwrap();
            prop_assert!(opening.before.len() < 64 && opening.after.len() < 64);
            let mut opened = TextTree::around(narrow.start, &page[narrow.clone()], &opening).unwrap();
            prop_assert_eq!(opened.root(), whole.root());

            let mut wider = TextTree::around(wide.start, &page[wide.clone()], &whole.open(wide).unwrap()).unwrap();
            prop_assert_eq!(wider.open(narrow.clone()), Some(opening.clone()));

            let segments = whole.segments().unwrap();
            let ends = [narrow.start, narrow.end - 1].map(|byte| segments[byte / SEGMENT_BYTES].clone());
            let mut stored = TextTree::from_segments(opening.page_bytes, whole.seed().unwrap(), ends).unwrap();
            prop_assert_eq!(stored.open(narrow), Some(opening));
        }

        #[test]
        fn the_same_text_is_not_proved_at_another_place(length in 1..3000usize, part: (Index, Index), start: Index) {
            let page = vec![b'a'; length];
            let (mut whole, part) = (TextTree::of(&page).unwrap(), part_of(&(0..length), part));
            let (opening, start) = (whole.open(part.clone()).unwrap(), start.index(length + 100));
            let root = TextTree::around(start, &page[part.clone()], &opening).and_then(|mut tree| tree.root());
            prop_assert_eq!(root == whole.root(), start == part.start);
        }
    }

    #[test]
    fn an_opening_confirms_no_guess_at_the_next_block() {
        let hashes = |last_block: &str| {
            let page = format!("{:64}{:64}{last_block}", "The quotation.", "The PIN is 1234.");
            TextTree::of(page.as_bytes()).unwrap().open(0..14).unwrap().hashes
        };
        let (real, guessed) = (hashes("What a guesser does not know."), hashes("Something else."));
        assert!(real.chunks(32).all(|hash| !guessed.chunks(32).any(|other| other == hash)));
    }

    #[test]
    fn nothing_and_what_lies_past_the_end_have_no_opening() {
        let mut tree = TextTree::of(b"short").unwrap();
        assert_eq!([tree.open(2..2), tree.open(2..6)], [None, None]);
        assert!(TextTree::around(usize::MAX, b"short", &tree.open(0..5).unwrap()).is_none());
        assert!(TextTree::of(b"").is_none());
    }
}
