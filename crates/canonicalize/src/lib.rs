#![doc = include_str!("../README.md")]
#![warn(missing_docs)]

mod bytes;
#[cfg(feature = "html")]
mod charset;
#[cfg(feature = "html")]
mod directives;
mod error;
mod extraction;
mod format;
mod hash;
#[cfg(feature = "html")]
mod html;
mod js;
mod limits;
mod normalize;
mod outcome;
#[cfg(feature = "html")]
mod outline;
#[cfg(feature = "html")]
mod page;
#[cfg(feature = "html")]
mod plain;
mod procedure;
#[cfg(feature = "rst")]
mod rst;

#[cfg(feature = "html")]
pub use directives::{BOT_NAME, Directives, names_our_bot};
pub use error::Error;
pub use extraction::{Extraction, UnknownExtraction};
pub use format::{Format, UnknownFormat};
pub use hash::{Hash, InvalidHash, content_hash, raw_hash};
pub use limits::{MAX_BODY_BYTES, MAX_DEPTH, MAX_NODES};
pub use outcome::{Anchor, Content, Draft, Outcome, canonicalize_markdown};
#[cfg(feature = "html")]
pub use outline::{Alternate, Link, Outline, RobotsTag};
#[cfg(feature = "html")]
pub use page::{Page, canonicalize, canonicalize_with_outline, reproduce};
pub use procedure::Procedure;
