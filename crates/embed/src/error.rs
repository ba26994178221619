use std::path::PathBuf;

use wuzzy_net::DownloadError;

/// Why a text has no vector. No message holds the service's key or full address.
#[derive(Debug, thiserror::Error)]
pub enum EmbedError {
    /// The model's files could not be fetched.
    #[error(transparent)]
    Download(#[from] DownloadError),
    /// The model's files are there, and do not load.
    #[error("could not load a model: {cause}; delete {} and run this again", folder.display())]
    Load { folder: PathBuf, cause: String },
    /// The service is down or overloaded. Trying again later may work.
    #[error("the embedding service is unavailable: {0}")]
    Unavailable(String),
    /// The service and the settings disagree. The message names the cure.
    #[error("the embedding service {0}")]
    Mismatch(String),
    /// The model would not take one of these texts. Others may work.
    #[error("the embedding model refused a text: {0}")]
    Refused(String),
}
