//! The tools' arguments. None is an `Option`, since some model providers refuse a schema with two types.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use wuzzy_api_types::SearchRequest;

const USUAL_RESULTS: u32 = 5;
const MOST_RESULTS: u32 = 20;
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
    /// The page's URL, as a search gave it.
    pub url: String,
    /// The index that the search was of. Leave it out for the global index.
    #[serde(default)]
    pub index: String,
    /// The byte to start at: a passage's offset, or where the last part ended.
    #[serde(default)]
    pub offset: usize,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Verify {
    /// The URL of a result that search or read returned.
    #[serde(default)]
    pub url: String,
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
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Commission {
    /// The pages to fetch.
    #[serde(default)]
    pub urls: Vec<String>,
    /// Take the pages from a sitemap: its own URL, a site's, or that of a section of the site.
    #[serde(default)]
    pub sitemap: String,
    /// Take only this many pages. 0 takes all.
    #[serde(default)]
    pub max_pages: usize,
    /// The index's name, from which its slug is made.
    #[serde(default)]
    pub name: String,
    /// Let only this wallet find and read the index. Otherwise its name and URLs are public.
    #[serde(default)]
    pub private: bool,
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
}

/// `None` for a text that was left out.
pub fn given(text: &str) -> Option<String> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}
