//! The file that proves one quotation, for a caller who keeps no results to make it from.

use wuzzy_api_types::Snapshot;
use wuzzy_client::Evidence;
use wuzzy_eas::Receipt;
use wuzzy_store::blocking;

use crate::{Call, Reply, ServiceError, Services};

/// The ledger keeps the file.
const MOST_QUOTE_BYTES: usize = 20_000;

impl Services {
    /// Sells the proof of `quote`, from the pages that a body of `/contents` names. No proof means no charge.
    pub async fn quotation(&self, call: Call, quote: &str) -> Result<Reply, ServiceError> {
        self.gate(call)
            .run(async |gate| {
                if !(1..=MOST_QUOTE_BYTES).contains(&quote.trim().len()) {
                    return Err(ServiceError::invalid(format!(
                        "quote must be 1 to {MOST_QUOTE_BYTES} bytes"
                    )));
                }
                let (buyer, pages) = self.charge_for_pages(gate).await?;
                let evidence = Vec::from_iter(pages.response.results.into_iter().map(evidence));
                let quote = quote.to_owned();
                let file = blocking::queued(move || wuzzy_client::prove(&evidence, &quote)).await;
                Ok(buyer.sell(&file.map_err(ServiceError::invalid)?))
            })
            .await
    }
}

pub(crate) fn evidence(Snapshot { url, markdown, proof, passages, provenance, .. }: Snapshot) -> Evidence {
    let passages = passages.unwrap_or_default();
    Evidence { markdown, proof, passages, ..Evidence::bare(Receipt { url, provenance }) }
}
