//! The verdict on a stored page, for a caller who has no node to ask.

use std::sync::Arc;

use serde::Serialize;
use wuzzy_client::{Finding, Outcome, Verifier};
use wuzzy_eas::Provenance;
use wuzzy_store::blocking::blocking;

use crate::{Call, ErrorKind, Reply, ServiceError, Services, quotation::evidence};

#[derive(Serialize)]
struct Verdicts {
    results: Vec<Verdict>,
}

/// A finding quotes its page, so it has the receipt by which a removal knows a kept answer.
#[derive(Serialize)]
struct Verdict {
    #[serde(flatten)]
    finding: Finding,
    provenance: Provenance,
}

impl Services {
    /// Sells a finding for each page that a body of `/contents` names. No verdict means no charge.
    pub async fn check(&self, call: Call, verifier: Arc<Verifier>) -> Result<Reply, ServiceError> {
        self.gate(call)
            .run(async |gate| {
                let (buyer, pages) = self.charge_for_pages(gate).await?;
                let evidence = Vec::from_iter(pages.response.results.into_iter().map(evidence));
                let results = blocking(move || {
                    let findings = verifier.check(&evidence, false).into_iter().zip(evidence);
                    findings
                        .map(|(finding, page)| verdict(finding, page.receipt.provenance))
                        .collect::<Result<_, _>>()
                });
                Ok(buyer.sell(&Verdicts { results: results.await? }))
            })
            .await
    }
}

fn verdict(finding: Finding, provenance: Provenance) -> Result<Verdict, ServiceError> {
    match finding.outcome {
        Outcome::Unchecked => Err(ServiceError::unavailable("the chain's node", finding.details.join("; "))),
        Outcome::Unattested | Outcome::Unproved => {
            Err(ServiceError::new(ErrorKind::Conflict, "this page has no proof to check yet"))
        }
        _ => Ok(Verdict { finding, provenance }),
    }
}
