use std::{fmt, str::FromStr};

/// How a body is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    /// Parsed as HTML, never as XML, and converted.
    Html,
    /// Only normalised.
    Markdown,
    /// Plain text or MDX, which only the document procedure reads. It is normalised like markdown.
    Text,
}

impl Format {
    /// The format that a `Content-Type` header names, or `None` if the response is not a page.
    pub fn from_content_type(content_type: &str) -> Option<Self> {
        const PREFIXES: [(&str, Format); 6] = [
            ("text/html", Format::Html),
            ("application/xhtml+xml", Format::Html),
            ("text/markdown", Format::Markdown),
            ("text/x-markdown", Format::Markdown),
            ("text/mdx", Format::Text),
            ("text/plain", Format::Text),
        ];
        let header = content_type.trim_ascii_start();
        PREFIXES
            .into_iter()
            .find(|(prefix, _)| header.get(..prefix.len()).is_some_and(|s| s.eq_ignore_ascii_case(prefix)))
            .map(|(_, format)| format)
    }

    /// `"html"`, `"markdown"` or `"text"`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Html => "html",
            Self::Markdown => "markdown",
            Self::Text => "text",
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A name that is not `html`, `markdown` or `text`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown format {0:?}: use html, markdown or text")]
pub struct UnknownFormat(String);

impl FromStr for Format {
    type Err = UnknownFormat;

    fn from_str(name: &str) -> Result<Self, UnknownFormat> {
        [Self::Html, Self::Markdown, Self::Text]
            .into_iter()
            .find(|format| format.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| UnknownFormat(name.to_owned()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn content_types_name_a_format_or_no_page() {
        for (header, format) in [
            ("text/html", Some(Format::Html)),
            ("TEXT/HTML; charset=Shift_JIS", Some(Format::Html)),
            ("application/xhtml+xml", Some(Format::Html)),
            ("text/markdown;variant=GFM", Some(Format::Markdown)),
            (" text/X-Markdown", Some(Format::Markdown)),
            ("text/plain; charset=utf-8", Some(Format::Text)),
            ("application/json; note=text/html", None),
            ("text/htmé", None),
            ("", None),
        ] {
            assert_eq!(Format::from_content_type(header), format, "{header}");
        }
    }
}
