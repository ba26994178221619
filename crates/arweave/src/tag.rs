//! Name and value pairs, as data items and AO messages carry them.

use serde::{Deserialize, Serialize};

/// One tag of a data item or a message.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tag {
    /// Such as `Content-Type`.
    pub name: String,
    /// Such as `text/html`.
    pub value: String,
}

impl Tag {
    /// A tag with this name and value.
    pub fn new(name: &str, value: impl ToString) -> Self {
        Self { name: name.to_owned(), value: value.to_string() }
    }

    /// The value of the first tag called `name`. Case is ignored, because some nodes rewrite it.
    pub fn find<'a>(tags: &'a [Tag], name: &str) -> Option<&'a str> {
        tags.iter().find(|tag| tag.name.eq_ignore_ascii_case(name)).map(|tag| tag.value.as_str())
    }
}
