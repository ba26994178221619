//! The choice of procedure for a new page.

use std::{fmt, str::FromStr};

use crate::{Format, Procedure};

/// How much of a page is kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Extraction {
    /// All of its content: [`Procedure::DocumentV1`].
    #[default]
    Document,
    /// What Readability takes for its article: [`Procedure::V1`], or [`Procedure::CharsetV1`] for a page
    /// that is not valid UTF-8 and declares another charset.
    Article,
}

impl Extraction {
    /// The extraction that a procedure makes.
    pub const fn of(procedure: Procedure) -> Self {
        match procedure {
            Procedure::V1 | Procedure::CharsetV1 => Self::Article,
            _ => Self::Document,
        }
    }

    /// [`Format::of_response`], less the text that the article procedures do not read.
    pub fn format_of(self, content_type: &str, path: &str) -> Option<Format> {
        let is_named_article =
            |format| format != Format::Text && Format::from_content_type(content_type) == Some(format);
        Format::of_response(content_type, path).filter(|&format| {
            self == Self::Document || format.own_procedure().is_some() || is_named_article(format)
        })
    }

    /// `"document"` or `"article"`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Document => "document",
            Self::Article => "article",
        }
    }
}

impl fmt::Display for Extraction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A name that is neither `document` nor `article`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown procedure {0:?}: use document or article")]
pub struct UnknownExtraction(String);

impl FromStr for Extraction {
    type Err = UnknownExtraction;

    fn from_str(name: &str) -> Result<Self, UnknownExtraction> {
        [Self::Document, Self::Article]
            .into_iter()
            .find(|extraction| extraction.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| UnknownExtraction(name.to_owned()))
    }
}
