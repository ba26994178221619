use crate::Error;

/// A hashing procedure. A receipt names one by its (protocol, version) pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Procedure {
    /// (`wuzzy/crawl-experimental`, 1): the published procedure, which reads every body as UTF-8.
    V1,
    /// (`wuzzy/crawl-charset-experimental`, 1): the same steps, after a body that is not valid UTF-8
    /// is decoded by the charset that it declares.
    CharsetV1,
    /// (`wuzzy/document-experimental`, 1): all of a page's content, in any charset that it declares.
    DocumentV1,
    /// (`wuzzy/rendered-experimental`, 1): the document procedure's steps, on the DOM that a browser built.
    RenderedV1,
    /// (`wuzzy/pdf-experimental`, 1): a PDF file's text. The crate `wuzzy-formats` runs it.
    PdfV1,
    /// (`wuzzy/openapi-experimental`, 1): an OpenAPI description's operations. The crate `wuzzy-formats` runs it.
    OpenApiV1,
}

impl Procedure {
    /// Every procedure of this release.
    pub const ALL: [Self; 6] =
        [Self::V1, Self::CharsetV1, Self::DocumentV1, Self::RenderedV1, Self::PdfV1, Self::OpenApiV1];

    /// The procedure that a receipt names. An unknown pair is refused, never approximated.
    pub fn from_pair(protocol: &str, version: u8) -> Result<Self, Error> {
        Self::ALL
            .into_iter()
            .find(|procedure| procedure.protocol() == protocol && procedure.version() == version)
            .ok_or_else(|| Error::UnknownProcedure { protocol: protocol.to_owned(), version })
    }

    /// The first half of the pair.
    pub const fn protocol(self) -> &'static str {
        match self {
            Self::V1 => "wuzzy/crawl-experimental",
            Self::CharsetV1 => "wuzzy/crawl-charset-experimental",
            Self::DocumentV1 => "wuzzy/document-experimental",
            Self::RenderedV1 => "wuzzy/rendered-experimental",
            Self::PdfV1 => "wuzzy/pdf-experimental",
            Self::OpenApiV1 => "wuzzy/openapi-experimental",
        }
    }

    /// The second half of the pair.
    pub const fn version(self) -> u8 {
        1
    }

    /// Whether it reads what a site serves. Otherwise only the capture can reproduce a hash.
    pub const fn reads_live_page(self) -> bool {
        !matches!(self, Self::RenderedV1)
    }
}
