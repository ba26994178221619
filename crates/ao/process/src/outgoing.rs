//! Messages as a process, or a client, sends them.

use serde::Serialize;
use wuzzy_arweave::Tag;

/// Leaves room for the other tags within the 4,096 bytes that a data item allows.
const MAX_REASON_BYTES: usize = 500;

/// A message before it has a target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outgoing {
    /// The tags that mark an AO message, then the rest.
    pub tags: Vec<Tag>,
    /// The body.
    pub data: String,
}

impl Outgoing {
    /// A message with this `Action`, and the body `OK`.
    pub fn new(action: &str) -> Self {
        Self::of_type("Message").tag("Action", action)
    }

    /// An AO item of this `Type` (`Message`, `Process` or `Module`), with the body `OK`.
    pub fn of_type(kind: &str) -> Self {
        let tags =
            vec![Tag::new("Data-Protocol", "ao"), Tag::new("Variant", "ao.TN.1"), Tag::new("Type", kind)];
        Self { tags, data: "OK".to_owned() }
    }

    /// Adds a tag. An empty value is left out, since a data item may not hold one.
    pub fn tag(mut self, name: &str, value: impl ToString) -> Self {
        self.tags.extend(Some(Tag::new(name, value)).filter(|tag| !tag.value.is_empty()));
        self
    }

    /// Adds a tag if there is a value for it.
    pub fn maybe(self, name: &str, value: Option<impl ToString>) -> Self {
        self.tag(name, value.map(|value| value.to_string()).unwrap_or_default())
    }

    /// Adds an `Error` tag, cut to fit.
    pub fn error(self, reason: &str) -> Self {
        self.tag("Error", clip_reason(reason))
    }

    /// Sets the body.
    pub fn data(self, data: impl Into<String>) -> Self {
        Self { data: data.into(), ..self }
    }

    /// Sets the body to JSON.
    pub fn json(self, value: &impl Serialize) -> Self {
        self.data(serde_json::to_string(value).expect("message bodies have only text for keys"))
    }
}

/// The start of `text`, within `bytes`.
pub fn clip(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

pub(crate) fn clip_reason(reason: &str) -> &str {
    clip(reason, MAX_REASON_BYTES)
}
