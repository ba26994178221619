//! What a nest's users ask of it.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use wuzzy_ao_process::Outgoing;
use wuzzy_ao_process::protocol::{MAX_REQUESTS_PER_MESSAGE, RegistrationStatus};
use wuzzy_arweave::{Address, Id};

use crate::units::body_of;
use crate::{Client, Error, Reader};

/// One page of a search.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Results {
    /// How many documents match.
    pub total: u64,
    /// Whether there is a further page.
    pub has_more: bool,
    /// The hits, as the nest gave them.
    pub hits: Vec<Value>,
}

/// Searches a nest by dry run.
pub fn search(reader: &Reader, nest: &Id, query: &str, limit: u32, offset: u32) -> Result<Results, Error> {
    let reply = reader
        .dry_run(nest, Outgoing::new("Search").tag("Limit", limit).tag("Offset", offset).data(query))?;
    Ok(Results {
        total: reply.required("total").unwrap_or(0),
        has_more: reply.tag("has_more") == Some("true"),
        hits: body_of(&reply, nest)?,
    })
}

/// Has a nest ask its queue for these addresses.
pub fn request_crawls(client: &Client, nest: &Id, addresses: &[Address]) -> Result<(), Error> {
    // The queue's refusal would go to the nest, after this has returned.
    if registration_status(&client.reader, nest)? != RegistrationStatus::Registered {
        return Err(Error::Other(format!(
            "a queue serves only registered nests, and this one is not; run `wuzzy-cli ao send {nest} Register --tag Registration-Code=CODE`"
        )));
    }
    for batch in addresses.chunks(MAX_REQUESTS_PER_MESSAGE) {
        let lines: Vec<_> = batch.iter().map(Address::canonical_id).collect();
        client.send(nest, Outgoing::new("Request-Crawl").data(lines.join("\n")))?;
    }
    Ok(())
}

/// What a nest has heard from its registry.
pub(crate) fn registration_status(reader: &Reader, nest: &Id) -> Result<RegistrationStatus, Error> {
    #[derive(Deserialize)]
    struct Info {
        registration: RegistrationStatus,
    }
    Ok(reader.view::<Info>(nest, "Nest-Info")?.registration)
}
