use std::{fmt, str::FromStr};

use crate::Procedure;

// A new format also needs a procedure in `procedure.rs`, and a reader in `wuzzy-formats`.
/// How a body is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    /// Parsed as HTML, never as XML, and converted.
    Html,
    /// Only normalised.
    Markdown,
    /// Plain text or MDX, which only the document procedure reads. It is normalised like markdown.
    Text,
    /// reStructuredText, which only the document procedure reads. Its headings and code become markdown's.
    Rst,
    /// A browser's DOM, serialised as HTML in UTF-8. No response has this format.
    Rendered,
    /// A PDF file.
    Pdf,
    /// JSON or YAML, which is a page only if it turns out to be an OpenAPI description.
    OpenApi,
}

/// The starts of the content types that need nothing beyond the `html` feature.
const WEB_TYPES: [(&str, Format); 6] = [
    ("text/html", Format::Html),
    ("application/xhtml+xml", Format::Html),
    ("text/markdown", Format::Markdown),
    ("text/x-markdown", Format::Markdown),
    ("text/mdx", Format::Text),
    ("text/plain", Format::Text),
];

const FILE_TYPES: [(&str, Format); 13] = [
    ("text/x-rst", Format::Rst),
    ("text/prs.fallenstein.rst", Format::Rst),
    ("application/pdf", Format::Pdf),
    ("application/x-pdf", Format::Pdf),
    ("application/json", Format::OpenApi),
    ("application/yaml", Format::OpenApi),
    ("application/x-yaml", Format::OpenApi),
    ("application/openapi", Format::OpenApi),
    ("application/swagger", Format::OpenApi),
    ("application/vnd.oai.openapi", Format::OpenApi),
    ("text/json", Format::OpenApi),
    ("text/yaml", Format::OpenApi),
    ("text/x-yaml", Format::OpenApi),
];

/// What servers call a file whose extension they do not know.
const VAGUE_TYPES: [&str; 4] = ["", "text/plain", "application/octet-stream", "binary/octet-stream"];

const EXTENSIONS: [(&str, &str); 13] = [
    (".html", "text/html"),
    (".htm", "text/html"),
    (".xhtml", "application/xhtml+xml"),
    (".md", "text/markdown"),
    (".markdown", "text/markdown"),
    (".mdx", "text/mdx"),
    (".rst", "text/x-rst"),
    (".rst.txt", "text/x-rst"),
    (".txt", "text/plain"),
    (".pdf", "application/pdf"),
    (".json", "application/json"),
    (".yaml", "application/yaml"),
    (".yml", "application/yaml"),
];

impl Format {
    const ALL: [Self; 7] =
        [Self::Html, Self::Markdown, Self::Text, Self::Rst, Self::Rendered, Self::Pdf, Self::OpenApi];

    /// HTML, markdown or text, if a `Content-Type` header names one. [`Self::of_response`] knows every format.
    pub fn from_content_type(content_type: &str) -> Option<Self> {
        find_type(&WEB_TYPES, content_type)
    }

    /// The format of a response, or `None` if it is not a page. Where the `Content-Type` header is vague, the
    /// end of the URL's `path` decides, though it never makes HTML of a file.
    pub fn of_response(content_type: &str, path: &str) -> Option<Self> {
        let of_type = |header| Self::from_content_type(header).or_else(|| find_type(&FILE_TYPES, header));
        let media_type = content_type.split(';').next().unwrap_or_default().trim_ascii();
        let is_vague = VAGUE_TYPES.iter().any(|vague| vague.eq_ignore_ascii_case(media_type));
        let by_name = Self::content_type_of_file(path).filter(|_| is_vague).and_then(of_type);
        by_name.filter(|&format| format != Self::Html).or_else(|| of_type(content_type))
    }

    /// The content type that a file's name stands for, if it is one that can be a page.
    pub fn content_type_of_file(name: &str) -> Option<&'static str> {
        let name = name.to_ascii_lowercase();
        EXTENSIONS.into_iter().find(|(extension, _)| name.ends_with(extension)).map(|(_, it)| it)
    }

    /// The procedure that alone reads this format. `None` where the [`Extraction`](crate::Extraction) chooses.
    pub const fn own_procedure(self) -> Option<Procedure> {
        match self {
            Self::Html | Self::Markdown | Self::Text | Self::Rst => None,
            Self::Rendered => Some(Procedure::RenderedV1),
            Self::Pdf => Some(Procedure::PdfV1),
            Self::OpenApi => Some(Procedure::OpenApiV1),
        }
    }

    /// Its name in lower case, such as `"html"`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Html => "html",
            Self::Markdown => "markdown",
            Self::Text => "text",
            Self::Rst => "rst",
            Self::Rendered => "rendered",
            Self::Pdf => "pdf",
            Self::OpenApi => "openapi",
        }
    }
}

fn find_type(types: &[(&str, Format)], content_type: &str) -> Option<Format> {
    let header = content_type.trim_ascii_start();
    (types.iter())
        .find(|(prefix, _)| header.get(..prefix.len()).is_some_and(|s| s.eq_ignore_ascii_case(prefix)))
        .map(|(_, format)| *format)
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A name that no format has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown format {0:?}: use one of {names}", names = Format::ALL.map(Format::name).join(", "))]
pub struct UnknownFormat(String);

impl FromStr for Format {
    type Err = UnknownFormat;

    fn from_str(name: &str) -> Result<Self, UnknownFormat> {
        (Self::ALL.into_iter())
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

    #[test]
    fn a_name_decides_only_where_the_type_is_vague() {
        for (header, path, format) in [
            ("application/pdf", "/download", Some(Format::Pdf)),
            ("application/octet-stream", "/Manual.PDF", Some(Format::Pdf)),
            ("text/html", "/blob/manual.pdf", Some(Format::Html)),
            ("application/vnd.oai.openapi+json;version=3.0", "/schema/", Some(Format::OpenApi)),
            ("text/plain; charset=utf-8", "/openapi.yml", Some(Format::OpenApi)),
            ("text/plain", "/index.rst.txt", Some(Format::Rst)),
            ("", "/guide.md", Some(Format::Markdown)),
            ("text/plain", "/source.html", Some(Format::Text)),
            ("application/octet-stream", "/source.html", None),
            ("image/png", "/figure.pdf", None),
        ] {
            assert_eq!(Format::of_response(header, path), format, "{header} {path}");
        }
    }
}
