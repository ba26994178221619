//! The tools' arguments. No schema shows an `Option`, since some model providers refuse a schema with two types.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use wuzzy_api_types::SearchRequest;

const USUAL_RESULTS: u32 = 5;
const MOST_RESULTS: u32 = 20;
const USUAL_SEARCH_BYTES: u32 = 7000;
/// Leaves room in a reply for the headings and links.
const MOST_SEARCH_BYTES: u32 = 12_000;
/// Under the minute after which MCP clients give up on a call.
pub const LONGEST_WAIT_SECONDS: u64 = 45;

/// The body of `POST /search`, with its names in snake case and fewer results.
#[derive(Deserialize)]
#[serde(try_from = "Map<String, Value>")]
pub struct Search(pub SearchRequest);

impl TryFrom<Map<String, Value>> for Search {
    type Error = serde_json::Error;

    fn try_from(arguments: Map<String, Value>) -> Result<Self, Self::Error> {
        let given = arguments
            .into_iter()
            .filter(|(_, value)| value.as_str().is_none_or(|text| !text.trim().is_empty()));
        let mut request: SearchRequest =
            serde_json::from_value(given.map(|(name, value)| (camel_case(&name), value)).collect())?;
        request.top_k = Some(request.top_k.unwrap_or(USUAL_RESULTS).clamp(1, MOST_RESULTS));
        request.max_bytes = Some(request.max_bytes.unwrap_or(USUAL_SEARCH_BYTES).min(MOST_SEARCH_BYTES));
        request.include_own = (request.index.is_none() && request.indexes.is_empty()).then_some(true);
        Ok(Self(request))
    }
}

impl JsonSchema for Search {
    fn schema_name() -> Cow<'static, str> {
        "Search".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut fields = SearchRequest::json_schema(generator).to_value()["properties"].take();
        fields["top_k"] = json!({
            "description": "How many results. The price is the same.",
            "type": "integer", "default": USUAL_RESULTS, "minimum": 1, "maximum": MOST_RESULTS,
        });
        fields["index"]["description"] = "Only this index, by its slug.".into();
        fields["max_bytes"]["default"] = USUAL_SEARCH_BYTES.into();
        fields["max_bytes"]["maximum"] = MOST_SEARCH_BYTES.into();
        for field in
            fields.as_object_mut().into_iter().flat_map(Map::values_mut).filter_map(Value::as_object_mut)
        {
            field.retain(|keyword, value| keyword != "default" || value.is_number());
            // An `Option` is `[type, "null"]`.
            if let Some(Value::Array(types)) = field.get("type") {
                field["type"] = types[0].clone();
            }
        }
        json_schema!({"type": "object", "properties": fields, "required": ["query"], "additionalProperties": false})
    }
}

fn camel_case(snake_case: &str) -> String {
    let mut words = snake_case.split('_');
    let mut name = words.next().unwrap_or_default().to_owned();
    for mut letters in words.map(str::chars) {
        name.extend(letters.next().map(|initial| initial.to_ascii_uppercase()));
        name.extend(letters);
    }
    name
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Read {
    /// The page's URL, as a search gave it. With its #fragment, only that section is read.
    pub url: String,
    /// The index, if it is neither the global one nor this wallet's own.
    #[serde(default)]
    pub index: String,
    /// Read the page as the index had it then: a time, a date, or how long ago, such as 7d.
    #[serde(default)]
    pub as_of: String,
    /// The byte to start at: a passage's offset, or where the last part ended.
    #[serde(default)]
    pub offset: usize,
    /// Only the passages of the page that match this.
    #[serde(default)]
    pub query: String,
    /// Only the section with this heading or anchor.
    #[serde(default)]
    pub section: String,
    /// List the page's sections in place of its text.
    #[serde(default)]
    pub outline: bool,
    /// At most this much text. 0 gives 6,000 bytes for a query, and otherwise as much as fits in a reply.
    #[serde(default)]
    pub max_bytes: usize,
    /// Keep the targets of links, to follow one.
    #[serde(default)]
    pub links: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Changes {
    /// A time such as 2027-01-31T12:00:00Z, a date, or how long ago.
    #[serde(default = "a_week")]
    pub since: String,
    /// The index's slug. Leave it out for the global index.
    #[serde(default)]
    pub index: String,
    /// Where an earlier reply said to go on.
    #[serde(default)]
    pub offset: u32,
}

fn a_week() -> String {
    "7d".to_owned()
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Prove {
    /// The page's URL, as a search gave it.
    pub url: String,
    /// The words to prove, without the `> ` before each line. White space and markup need not match.
    pub quote: String,
    /// The index, if it is neither the global one nor this wallet's own.
    #[serde(default)]
    pub index: String,
    /// The same as for `read`, if the words are from an earlier text.
    #[serde(default)]
    pub as_of: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Verify {
    /// The URL of a result that search or read returned.
    #[serde(default)]
    pub url: String,
    /// The index, if it is neither the global one nor this wallet's own.
    #[serde(default)]
    pub index: String,
    /// In place of url: a saved result or response, as JSON text.
    #[serde(default)]
    pub receipt: String,
    /// Also fetch the page from its site, to see whether it has changed.
    #[serde(default)]
    pub live: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct List {
    /// Indexes to skip.
    #[serde(default)]
    pub offset: u32,
    /// Also list this wallet's private indexes. It takes an x402 payment as proof, which is never settled.
    #[serde(default)]
    pub mine: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Commission {
    /// The front page of a manual or site. The pages under its path are indexed, nearest first.
    #[serde(default)]
    pub site: String,
    /// The pages to pay for, which `site` needs. What is not used stays as a balance, and pays for later changes.
    #[serde(default)]
    pub max_pages: u32,
    /// Have the site checked for changes this often, such as 1d or 2w, while there is a balance.
    #[serde(default)]
    pub refresh_every: String,
    /// In place of site: exactly these pages.
    #[serde(default)]
    pub urls: Vec<String>,
    /// In place of site: exactly the pages of this sitemap.
    #[serde(default)]
    pub sitemap: String,
    /// The index's name, from which its slug is made.
    #[serde(default)]
    pub name: String,
    /// Leave it out, and the index is private. False publishes its name and URLs, and the chain keeps the URLs for good.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "bool")]
    pub private: Option<bool>,
    /// Wait up to this long for the index to be ready.
    #[serde(default = "longest_wait")]
    #[schemars(range(max = LONGEST_WAIT_SECONDS))]
    pub wait_seconds: u64,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Update {
    /// The index's slug.
    pub index: String,
    /// A site to add, or to extend by max_pages. Leave it out to extend all of the index's sites.
    #[serde(default)]
    pub site: String,
    /// Pages to pay for. They top up the balance, and the sites may grow by as many.
    #[serde(default)]
    pub max_pages: u32,
    /// Keep max_pages for changes, and let no site grow.
    #[serde(default)]
    pub changes_only: bool,
    /// Look for changes now: to `urls`, or else to the whole index, whatever `site` is.
    #[serde(default)]
    pub refresh: bool,
    /// How often to look for changes to all of the index's sites, such as 1d or 2w, or never.
    #[serde(default)]
    pub refresh_every: String,
    /// Exact pages to add, or with refresh to fetch again.
    #[serde(default)]
    pub urls: Vec<String>,
    /// Wait up to this long for the work.
    #[serde(default = "longest_wait")]
    #[schemars(range(max = LONGEST_WAIT_SECONDS))]
    pub wait_seconds: u64,
}

fn longest_wait() -> u64 {
    LONGEST_WAIT_SECONDS
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Status {
    /// The index's slug.
    pub index: String,
    /// Wait up to this long for the index to be ready.
    #[serde(default)]
    #[schemars(range(max = LONGEST_WAIT_SECONDS))]
    pub wait_seconds: u64,
    /// Sites to skip.
    #[serde(default)]
    pub offset: u32,
    /// For a private index, of which strangers get only counts. It takes an x402 payment as proof, which is never settled.
    #[serde(default)]
    pub mine: bool,
}

/// Accepts what models often write for what a tool's `schema` asks: null for an argument that they leave out,
/// `topK` for `top_k`, `1.0` or `"1"` for 1, and `"true"` for true.
pub fn tidy(arguments: Map<String, Value>, schema: &Map<String, Value>) -> Map<String, Value> {
    let fields = schema.get("properties").and_then(Value::as_object);
    let tidy_one = |(name, value): (String, Value)| {
        let Some((name, field)) =
            fields.into_iter().flatten().find(|(known, _)| camel_case(known) == camel_case(&name))
        else {
            return (name, value);
        };
        let unquoted = value.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
        let read = unquoted.as_ref().unwrap_or(&value);
        let typed = match field["type"].as_str() {
            Some("integer") => {
                read.as_f64().filter(|number| number.fract() == 0.0).map(|number| json!(number as i64))
            }
            Some("boolean") => read.as_bool().map(Value::from),
            // Such as a version, or an error code as the query.
            Some("string") if value.is_number() => Some(value.to_string().into()),
            _ => None,
        };
        (name.clone(), typed.unwrap_or(value))
    };
    arguments.into_iter().filter(|(_, value)| !value.is_null()).map(tidy_one).collect()
}
