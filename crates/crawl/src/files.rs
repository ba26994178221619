//! What is particular to PDF and OpenAPI files: how much of one is downloaded, and why one yields no page.

use wuzzy_canonicalize::MAX_BODY_BYTES;
use wuzzy_formats::{Error, OPENING_BYTES, may_be_openapi};

use crate::Miss;
use crate::body::{MIB, decoded, read_at_most};
use crate::http::Response;

/// A whole manual or API is one file, so it may be larger than a page.
pub(crate) const MAX_FILE_MIB: u64 = MAX_BODY_BYTES as u64 / MIB;

/// The whole body of JSON or YAML. Of one that does not start like an OpenAPI description, only that start is read.
pub(crate) fn read_description(response: Response) -> Result<Vec<u8>, Miss> {
    let mut stream = decoded(response)?;
    let mut body = read_at_most(&mut stream, OPENING_BYTES as u64)?;
    if !may_be_openapi(&body) {
        return Err(Error::NotOpenApi.into());
    }
    body.extend(read_at_most(&mut stream, MAX_BODY_BYTES as u64)?);
    if body.len() > MAX_BODY_BYTES { Err(Miss::TooLarge(MAX_FILE_MIB)) } else { Ok(body) }
}

impl From<Error> for Miss {
    fn from(error: Error) -> Self {
        match error {
            Error::NotOpenApi | Error::Encrypted | Error::NoText | Error::UnknownGlyphs => {
                Self::NoText(error.to_string())
            }
            Error::NotRun(_) => Self::Interrupted(error.to_string()),
            _ => Self::Unreadable(error.to_string()),
        }
    }
}
