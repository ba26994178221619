//! Checking what was bought, with no Wuzzy service: the receipt against the chain, and the text against both.

mod capture;
mod finding;
mod text;
mod witness;

use std::collections::HashMap;

pub use finding::{Finding, Outcome, ProvedText};
use wuzzy_canonicalize::content_hash;
use wuzzy_crawl::{CrawlConfig, Fetcher};
use wuzzy_eas::{Address, Checker, EasConfig, Reading};
use wuzzy_settings::{SettingError, Vars};

use self::{
    text::{TextCheck, WholePage},
    witness::Witnesses,
};
use crate::{
    Evidence,
    recheck::{Live, recheck},
};

/// Checks results against a node and the one attester that the caller trusts.
pub struct Verifier {
    checker: Checker,
    crawl: CrawlConfig,
    witnesses: Vec<Address>,
}

impl Verifier {
    /// A verifier whose live checks fetch as `crawl` says.
    pub fn new(checker: Checker, crawl: CrawlConfig) -> Self {
        Self { checker, crawl, witnesses: Vec::new() }
    }

    /// The verifier that `BASE_RPC_URL` and `EAS_ATTESTER` describe. Both must be set.
    pub fn from_vars(vars: &Vars) -> Result<Self, SettingError> {
        Ok(Self::new(Checker::from_config(&EasConfig::from_vars(vars)?)?, CrawlConfig::from_vars(vars)?))
    }

    /// Also requires each of these attesters to have attested the same text for the same URL. Their own results
    /// go among the evidence, and get no findings.
    pub fn with_witnesses(self, witnesses: Vec<Address>) -> Result<Self, SettingError> {
        if witnesses.contains(&self.checker.attester()) {
            return Err(SettingError::new(
                "EAS_ATTESTER",
                "cannot be its own witness; name another attester",
            ));
        }
        Ok(Self { witnesses, ..self })
    }

    /// A finding for each result, in order.
    ///
    /// A passage is proved by its proof, or by its whole page: one that is among `evidence` as markdown or as a
    /// capture, or with `live` the page as its site serves it now. Only URLs whose receipts hold are fetched, and no
    /// private address.
    pub fn check(&self, evidence: &[Evidence], live: bool) -> Vec<Finding> {
        let reading = self.checker.read(evidence.iter().flat_map(Evidence::attestation_uids));

        // A parser is run only on bytes that the trusted attester has vouched for.
        let holds = |result: &Evidence| {
            reading.receipt(&result.receipt, self.checker.attester()).is_ok_and(|it| it.holds())
        };
        let replay = |result: &Evidence| {
            let body = result.capture.body.as_ref().filter(|_| holds(result))?;
            Some(capture::replay(result, body))
        };
        let replays = Vec::from_iter(evidence.iter().map(replay));
        let replayed = replays.iter().flatten().flatten().map(String::as_str);
        let texts = evidence.iter().filter_map(|result| result.markdown.as_deref()).chain(replayed);
        let pages: HashMap<_, _> = texts.map(|text| (content_hash(text).0, WholePage::new(text))).collect();

        let witnesses = Witnesses::among(evidence, &self.witnesses);
        let fetcher = live.then(|| Fetcher::new(&self.crawl));
        let judge = |(result, replay): (&Evidence, &Option<_>)| {
            let page = pages.get(&result.receipt.provenance.content_hash);
            let mut finding = self.judge(result, &reading, page, fetcher.as_ref(), &witnesses);
            if let Some(replay) = replay {
                capture::note(replay, &mut finding);
            }
            finding.concluded()
        };
        evidence
            .iter()
            .zip(&replays)
            .filter(|(result, _)| !witnesses.gave(result, &reading))
            .map(judge)
            .collect()
    }

    /// `page` is the text that has the receipt's content hash, if it is at hand.
    fn judge(
        &self,
        result: &Evidence,
        reading: &Reading,
        page: Option<&WholePage>,
        fetcher: Option<&Fetcher>,
        witnesses: &Witnesses,
    ) -> Finding {
        let (mut finding, trusted) = (Finding::of(&result.receipt.url), self.checker.attester());
        match reading.receipt(&result.receipt, trusted) {
            Ok(verdict) => finding.note(Outcome::of(&verdict), verdict),
            Err(error) => finding.note(Outcome::Unchecked, error),
        }
        let holds = finding.outcome == Outcome::Holds;
        let live = fetcher.filter(|_| holds).and_then(|fetcher| fetch_again(fetcher, result, &mut finding));
        let now = live.as_ref().and_then(Live::content).map(|content| WholePage::new(&content.markdown));
        let (unchanged, changed) = match live {
            Some(Live::Unchanged(_)) => (now.as_ref(), None),
            _ => (None, now.as_ref()),
        };
        let (chain, page) = (holds.then_some((reading, trusted)), page.or(unchanged));
        TextCheck { result, chain, page, changed }.run(&mut finding);
        if holds {
            witnesses.hear(result, reading, page.is_some(), &mut finding);
        }
        finding
    }
}

fn fetch_again(fetcher: &Fetcher, result: &Evidence, finding: &mut Finding) -> Option<Live> {
    let live = recheck(fetcher, &result.receipt, None);
    match &live {
        Ok(live) => finding.note(if live.is_unchanged() { Outcome::Holds } else { Outcome::Changed }, live),
        Err(error) => finding.note(Outcome::Unchecked, error),
    }
    live.ok()
}
