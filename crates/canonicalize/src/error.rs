use crate::{Format, MAX_BODY_BYTES, MAX_DEPTH, MAX_NODES, Procedure};

/// Why a page has no outcome. The same input always gives the same error, so none is worth a retry.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The (protocol, version) pair names no procedure that this release knows.
    #[error("unknown procedure {protocol:?} version {version}: a newer verifier may know it")]
    UnknownProcedure {
        /// The protocol name that was asked for.
        protocol: String,
        /// The version that was asked for.
        version: u8,
    },
    /// An HTML page needs an absolute URL, because its links are resolved against it.
    #[error("{url:?} is not an absolute URL: give the page's full address, such as https://example.com/page")]
    InvalidUrl {
        /// The URL that was given.
        url: String,
    },
    /// The procedure does not read the format, as the article procedures read only HTML and markdown.
    #[error("{} does not read the format {format}", procedure.protocol())]
    WrongFormat {
        /// The procedure that was asked for.
        procedure: Procedure,
        /// The page's format.
        format: Format,
    },
    /// The format is one that the crate `wuzzy-formats` reads.
    #[error("this program was built to read only HTML, markdown and plain text")]
    NotBuiltIn,
    /// The body is longer than [`MAX_BODY_BYTES`].
    #[error("the page is larger than the limit of {} MiB", MAX_BODY_BYTES >> 20)]
    TooLarge,
    /// Elements nest deeper than [`MAX_DEPTH`].
    #[error("the page nests elements deeper than the limit of {MAX_DEPTH} levels")]
    TooDeep,
    /// The page has more than [`MAX_NODES`] elements and runs of text.
    #[error("the page has more than the limit of {MAX_NODES} elements and runs of text")]
    TooManyNodes,
    /// The markup would cost far more time or memory than its size warrants.
    #[error("the page's markup takes far more work than any real page of its size")]
    TooComplex,
}
