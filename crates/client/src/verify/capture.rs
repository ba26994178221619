//! Runs a receipt's procedure again, on the capture that came with it.

use base64::{Engine, prelude::BASE64_STANDARD};
use wuzzy_api_types::Capture;
use wuzzy_canonicalize::{Format, Page, Procedure, raw_hash};
use wuzzy_eas::Receipt;

use super::{Finding, Outcome};
use crate::Evidence;

/// Why a capture does not bear its receipt out.
#[derive(Debug, thiserror::Error)]
pub(super) enum ReplayError {
    #[error("the body does not have the receipt's rawHash")]
    OtherBody,
    #[error("the receipt's procedure does not make the attested text of the body")]
    OtherText,
    #[error("the body has the receipt's rawHash, but the result does not say in which format to read it")]
    NoFormat,
    #[error("the body has the receipt's rawHash, but its procedure could not be run: {0}")]
    Procedure(#[from] wuzzy_formats::Error),
}

/// The markdown that a result's capture gives. `body` is in base64.
pub(super) fn replay(result: &Evidence, body: &str) -> Result<String, ReplayError> {
    let (Receipt { url, provenance }, Capture { content_type, format, .. }) =
        (&result.receipt, &result.capture);
    let body = BASE64_STANDARD.decode(body).ok().filter(|body| raw_hash(body).0 == provenance.raw_hash);
    let body = body.ok_or(ReplayError::OtherBody)?;
    let format = format.as_ref().and_then(|name| name.parse::<Format>().ok()).ok_or(ReplayError::NoFormat)?;
    let page = Page { body: &body, url, format, content_type: content_type.as_deref() };
    let procedure = Procedure::from_pair(&provenance.protocol, provenance.protocol_version);
    let content = wuzzy_formats::reproduce(procedure.map_err(wuzzy_formats::Error::from)?, &page)?.content;
    let attested = content.filter(|content| content.hash.0 == provenance.content_hash);
    attested.map(|content| content.markdown).ok_or(ReplayError::OtherText)
}

pub(super) fn note(replay: &Result<String, ReplayError>, finding: &mut Finding) {
    match replay {
        Ok(_) => {
            let detail =
                "the body has the receipt's rawHash, and its procedure makes the attested text of it";
            finding.note(Outcome::Holds, detail);
        }
        Err(error @ (ReplayError::OtherBody | ReplayError::OtherText)) => {
            finding.note(Outcome::Disagrees, error)
        }
        Err(error) => finding.note(Outcome::Unchecked, error),
    }
}
