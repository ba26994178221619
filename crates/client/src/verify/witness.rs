//! Second opinions: what other attesters' own receipts say of the same URL.

use std::collections::HashMap;

use wuzzy_eas::{Address, Quotation, Reading, Verdict, checksummed};

use super::{Finding, Outcome};
use crate::Evidence;

pub(super) struct Witnesses<'a> {
    addresses: &'a [Address],
    /// The results that name a witness as their attester, by that witness and their URL.
    results: HashMap<(Address, &'a str), Vec<&'a Evidence>>,
}

impl<'a> Witnesses<'a> {
    pub fn among(evidence: &'a [Evidence], addresses: &'a [Address]) -> Self {
        let witness_of =
            |result: &Evidence| result.receipt.provenance.attester.filter(|one| addresses.contains(one));
        let mut results = HashMap::<_, Vec<_>>::new();
        // With nothing else to judge, the witnesses' results are judged themselves, and fail.
        if evidence.iter().any(|result| witness_of(result).is_none()) {
            for (witness, result) in evidence.iter().filter_map(|result| Some((witness_of(result)?, result)))
            {
                results.entry((witness, result.receipt.url.as_str())).or_default().push(result);
            }
        }
        Self { addresses, results }
    }

    /// Whether this is a witness's result. One that only names a witness, and that the chain contradicts, is not.
    pub fn gave(&self, result: &Evidence, reading: &Reading) -> bool {
        result.receipt.provenance.attester.is_some_and(|witness| {
            let quotations =
                result.quotations().map(|quoted| reading.quotation(&result.receipt, quoted, witness));
            let mut verdicts = [reading.receipt(&result.receipt, witness)].into_iter().chain(quotations);
            !self.said(witness, result).is_empty()
                && !verdicts.any(|verdict| matches!(verdict, Ok(Verdict::Disagrees(_))))
        })
    }

    /// Notes what each witness says of a result whose receipt holds. `has_page`: its whole page was at hand.
    pub fn hear(&self, result: &Evidence, reading: &Reading, has_page: bool, finding: &mut Finding) {
        for &witness in self.addresses {
            let heard = self
                .said(witness, result)
                .iter()
                .map(|theirs| opinion(result, theirs, reading, witness, has_page));
            // One receipt that agrees is enough, since a witness may have attested several versions of a page.
            let telling =
                heard.min_by_key(|(outcome, _)| (*outcome != Outcome::Holds, *outcome != Outcome::Disagrees));
            let absent = || {
                (
                    Outcome::Unwitnessed,
                    "has no result for this URL here; give one from its service too".into(),
                )
            };
            let (outcome, detail) = telling.unwrap_or_else(absent);
            finding.note(outcome, format!("the witness {} {detail}", checksummed(witness)));
        }
    }

    fn said<'s>(&'s self, witness: Address, result: &'s Evidence) -> &'s [&'s Evidence] {
        let results: &HashMap<(Address, &str), Vec<&Evidence>> = &self.results;
        results.get(&(witness, result.receipt.url.as_str())).map_or(&[], Vec::as_slice)
    }
}

fn opinion(
    ours: &Evidence,
    theirs: &Evidence,
    reading: &Reading,
    witness: Address,
    has_page: bool,
) -> (Outcome, String) {
    match reading.receipt(&theirs.receipt, witness) {
        Ok(Verdict::Holds { .. }) => {}
        Ok(verdict) => return (Outcome::Unwitnessed, format!("has no receipt that holds: {verdict}")),
        Err(error) => return (Outcome::Unchecked, format!("is not checked: {error}")),
    }
    let (said, seen) = (&ours.receipt.provenance, &theirs.receipt.provenance);
    if said.content_hash != seen.content_hash {
        let (procedure, fetched_at) = (&seen.protocol, seen.fetched_at);
        return match (procedure, seen.protocol_version) == (&said.protocol, said.protocol_version) {
            true => {
                (Outcome::Disagrees, format!("attested another text for this URL, fetched at {fetched_at}"))
            }
            false => (Outcome::Unwitnessed, format!("hashed this URL by another procedure, {procedure}")),
        };
    }
    // Only its attester's word ties a text root to a content hash, so the witness must have the same root too.
    let holds =
        |quoted: &Quotation| reading.quotation(&theirs.receipt, *quoted, witness).is_ok_and(|it| it.holds());
    let agrees = format!("attested the same contentHash, fetched at {}", seen.fetched_at);
    match theirs.quotations().find(holds).map(|quoted| quoted.text_root()) {
        Some(root) if ours.quotations().any(|quoted| quoted.text_root() != root) => {
            (Outcome::Disagrees, "attested the same contentHash, and another text than the one quoted".into())
        }
        None if !has_page && ours.quotations().next().is_some() => (
            Outcome::Holds,
            format!("{agrees}; its result has no proof, so it does not vouch for the passage"),
        ),
        _ => (Outcome::Holds, agrees),
    }
}
