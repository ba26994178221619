//! The body of `POST /search`. A field added here is also a flag of both programs and an argument of the MCP tool.

use serde::{Deserialize, Deserializer, Serialize};

/// A search of one index or several. An unknown field is refused, so that a misspelt filter is never ignored.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(rename_all = "snake_case"))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SearchRequest {
    /// Keywords, a question, or pasted text of up to 4,000 characters. It has no operators.
    #[serde(default)]
    #[cfg_attr(
        feature = "openapi",
        schema(required = true, max_length = 4000, example = "how do I read event logs")
    )]
    #[cfg_attr(feature = "clap", arg(skip))]
    pub query: String,
    /// The id or slug of the index. The default is the global one.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "clap", arg(long))]
    pub index: Option<String>,
    /// How many results to return, clamped to 1..50.
    #[serde(default, deserialize_with = "clamped", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<f64>, default = 10))]
    #[cfg_attr(
        feature = "clap",
        arg(long, value_name = "N", help = "How many results, up to 50 [default: 10]")
    )]
    pub top_k: Option<u32>,
    /// How many results to skip.
    #[serde(default, deserialize_with = "clamped", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<f64>, default = 0))]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub offset: Option<u32>,
    /// A budget in bytes for the text of all passages together, which is spent on the best wherever they are.
    #[serde(default, deserialize_with = "clamped", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<f64>, minimum = 100, example = 6000))]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub max_bytes: Option<u32>,
    /// `hybrid`, `vector` or `lexical`. The default is the operator's, usually `hybrid`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "clap", arg(long))]
    pub mode: Option<String>,
    /// Has a second model read the 20 best passages and order them again. It takes a few tenths of a second.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "clap", arg(long, num_args = 0, default_missing_value = "true"))]
    pub rerank: Option<bool>,
    /// In place of `index`: up to ten, which are searched as one, for one price.
    #[serde(default, deserialize_with = "list", skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Vec<String>>, max_items = 10))]
    #[cfg_attr(feature = "clap", arg(long, value_name = "A,B", value_delimiter = ','))]
    pub indexes: Vec<String>,
    /// Also search the payer's nine newest indexes. With the meter off, the nine newest listed ones.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "clap", arg(skip))]
    #[cfg_attr(feature = "schemars", schemars(skip))]
    pub include_own: Option<bool>,
    /// Of versioned docs, only this version, such as `3.2`. The default is the current one, or one that the query names.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "clap", arg(long))]
    pub version: Option<String>,
    /// Only pages on one of these hosts. A host without a port stands for all its ports.
    #[serde(default, deserialize_with = "list", skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Vec<String>>))]
    #[cfg_attr(
        feature = "clap",
        arg(long = "include-host", value_name = "HOST", help = "Only pages on this host; may be repeated")
    )]
    pub include_hosts: Vec<String>,
    /// No pages on these hosts.
    #[serde(default, deserialize_with = "list", skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Vec<String>>))]
    #[cfg_attr(
        feature = "clap",
        arg(long = "exclude-host", value_name = "HOST", help = "No pages on this host; may be repeated")
    )]
    pub exclude_hosts: Vec<String>,
    /// Only pages whose URL starts with this.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "clap", arg(long, value_name = "URL"))]
    pub url_prefix: Option<String>,
    /// Only results whose `provenance.fetchedAt` is later: an RFC 3339 time, or a date for midnight UTC.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "clap", arg(long, value_name = "TIME"))]
    pub fetched_after: Option<String>,
    /// Only pages that hold every one of these strings. Case, accents, spacing and markup are ignored.
    #[serde(default, deserialize_with = "list", skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Vec<String>>))]
    #[cfg_attr(
        feature = "clap",
        arg(long = "phrase", value_name = "TEXT", help = "Only pages that hold this text; may be repeated")
    )]
    pub phrases: Vec<String>,
}

impl SearchRequest {
    /// A search of the global index.
    pub fn new(query: impl Into<String>) -> Self {
        Self { query: query.into(), ..Self::default() }
    }

    /// The id or slug of each index to search. None stands for the global one.
    pub fn references(&self) -> Vec<Option<&str>> {
        match &self.indexes[..] {
            [] => vec![self.index.as_deref()],
            several => several.iter().map(|reference| Some(reference.as_str())).collect(),
        }
    }
}

// It has no `index`: access to an index is checked by payment, so a free route must not be able to name one.
/// A search of the global index. Any other field is ignored.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct WebSearchRequest {
    #[serde(default)]
    #[cfg_attr(
        feature = "openapi",
        schema(required = true, min_length = 1, max_length = 4000, example = "how do I read event logs")
    )]
    pub query: String,
    /// How many results to return, clamped to 1..20.
    #[serde(default, deserialize_with = "clamped")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<f64>, default = 10))]
    pub top_k: Option<u32>,
    /// How many results to skip.
    #[serde(default, deserialize_with = "clamped")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<f64>, default = 0))]
    pub offset: Option<u32>,
    /// Only pages on one of these hosts.
    #[serde(default, deserialize_with = "list")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Vec<String>>))]
    pub include_hosts: Vec<String>,
    /// The URLs of results to leave out. Paging by these repeats and skips nothing while the index changes.
    #[serde(default, deserialize_with = "list")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Vec<String>>, max_items = 10000))]
    pub seen: Vec<String>,
}

/// Reads any JSON number as a count. The cast drops a fraction and saturates.
pub(crate) fn clamped<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u32>, D::Error> {
    Ok(Option::<f64>::deserialize(deserializer)?.map(|number| number as u32))
}

/// Reads `null` as an empty list.
fn list<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}
