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
}

impl Procedure {
    /// Every procedure that this release can run.
    pub const ALL: [Self; 3] = [Self::V1, Self::CharsetV1, Self::DocumentV1];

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
        }
    }

    /// The second half of the pair.
    pub const fn version(self) -> u8 {
        match self {
            Self::V1 | Self::CharsetV1 | Self::DocumentV1 => 1,
        }
    }
}
