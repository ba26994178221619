//! Path manifests: the JSON that makes many data items one site.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::Id;

/// Why some bytes are not a manifest.
#[derive(Debug, thiserror::Error)]
#[error("not an arweave/paths manifest: {0}")]
pub struct ManifestError(String);

/// A manifest of version 0.1.0 or 0.2.0.
#[derive(Clone, Debug, Deserialize)]
pub struct Manifest {
    manifest: String,
    index: Option<Entry>,
    fallback: Option<Entry>,
    #[serde(default)]
    paths: BTreeMap<String, Entry>,
}

/// Ids are checked when they are used, so one bad entry does not hide the rest of a site.
#[derive(Clone, Debug, Deserialize)]
struct Entry {
    id: Option<String>,
    path: Option<String>,
}

impl Entry {
    fn id(&self) -> Option<Id> {
        self.id.as_deref()?.parse().ok()
    }
}

impl Manifest {
    /// The content type that marks a manifest.
    pub const CONTENT_TYPE: &str = "application/x.arweave-manifest+json";

    /// Whether a `Content-Type` value marks a manifest.
    pub fn is_content_type(content_type: &str) -> bool {
        content_type.split(';').next().unwrap_or_default().trim().eq_ignore_ascii_case(Self::CONTENT_TYPE)
    }

    /// Reads a manifest.
    pub fn parse(json: &[u8]) -> Result<Self, ManifestError> {
        let parsed: Self = serde_json::from_slice(json).map_err(|error| ManifestError(error.to_string()))?;
        match parsed.manifest.as_str() {
            "arweave/paths" => Ok(parsed),
            _ => Err(ManifestError("its `manifest` field names another kind".to_owned())),
        }
    }

    /// Every key with its id, in order of key.
    pub fn entries(&self) -> impl Iterator<Item = (&str, Id)> {
        self.paths.iter().filter_map(|(key, entry)| Some((key.as_str(), entry.id()?)))
    }

    /// The id that a gateway serves for `path`, which has no slash at either end.
    pub fn resolve(&self, path: &str) -> Option<Id> {
        let listed = |key: &str| self.paths.get(key).and_then(Entry::id);
        let found = if path.is_empty() {
            self.index.as_ref().and_then(|index| index.id().or_else(|| listed(index.path.as_deref()?)))
        } else {
            [path.to_owned(), format!("{path}/"), format!("/{path}"), format!("{path}/index.html")]
                .iter()
                .find_map(|key| listed(key))
        };
        found.or_else(|| self.fallback.as_ref()?.id())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn id(byte: u8) -> Id {
        Id::from_bytes(&[byte; 32])
    }

    #[test]
    fn paths_resolve_as_on_a_gateway() {
        let mut json = json!({
            "manifest": "arweave/paths", "version": "0.1.0", "index": {"path": "index.html"},
            "paths": {"index.html": {"id": id(1)}, "docs/index.html": {"id": id(2)}, "broken": {"id": "x"}},
        });
        let manifest = Manifest::parse(json.to_string().as_bytes()).unwrap();
        assert_eq!(manifest.resolve(""), Some(id(1)));
        assert_eq!(manifest.resolve("docs"), Some(id(2)));
        assert_eq!(manifest.resolve("Docs"), None);
        assert_eq!(
            manifest.entries().map(|(key, _)| key).collect::<Vec<_>>(),
            ["docs/index.html", "index.html"]
        );

        json["fallback"] = json!({"id": id(3)});
        json["index"] = json!({"id": id(4)});
        let manifest = Manifest::parse(json.to_string().as_bytes()).unwrap();
        assert_eq!(manifest.resolve("missing"), Some(id(3)));
        assert_eq!(manifest.resolve(""), Some(id(4)));
    }

    #[test]
    fn other_json_is_refused() {
        for text in ["", "{}", r#"{"manifest":"other","paths":{}}"#] {
            assert!(Manifest::parse(text.as_bytes()).is_err(), "{text}");
        }
    }
}
