//! Messages as a process receives them.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use wuzzy_arweave::Tag;

use crate::{Handled, Refusal};

/// Arweave addresses take 43 bytes and Ethereum's 42.
const MAX_ACCOUNT_BYTES: usize = 64;

/// A wallet's address or a process's id. The default is empty, and equals no real account.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Account(String);

impl Account {
    /// The account as it is written.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Account {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let fits =
            (1..=MAX_ACCOUNT_BYTES).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_graphic());
        fits.then_some(Self(text)).ok_or("not a wallet address or a process id")
    }
}

impl FromStr for Account {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.to_owned().try_into()
    }
}

impl std::borrow::Borrow<str> for Account {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl Display for Account {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A message in the JSON of the AO units. Units differ in what they leave out and in whether numbers are
/// strings, so every field is read loosely.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "PascalCase", default)]
pub struct Message {
    /// The data item's id.
    #[serde(deserialize_with = "text")]
    pub id: String,
    /// Who signed it.
    #[serde(deserialize_with = "text")]
    pub owner: String,
    /// Who it claims to come from. Handlers use [`Context::sender`](crate::Context::sender), which is checked.
    #[serde(deserialize_with = "text")]
    pub from: String,
    /// The process or wallet that it is for.
    #[serde(deserialize_with = "text")]
    pub target: String,
    /// Its tags, in order.
    #[serde(deserialize_with = "tags")]
    pub tags: Vec<Tag>,
    /// Its body.
    #[serde(deserialize_with = "text")]
    pub data: String,
    /// When the scheduler took it, in milliseconds since 1970.
    #[serde(deserialize_with = "number")]
    pub timestamp: u64,
}

impl Message {
    /// The `Action` tag, or nothing.
    pub fn action(&self) -> &str {
        self.tag("Action").unwrap_or_default()
    }

    /// A tag's value. Names match in any case, and an empty value counts as absent.
    pub fn tag(&self, name: &str) -> Option<&str> {
        Tag::find(&self.tags, name).filter(|value| !value.is_empty())
    }

    /// A tag that may be absent, and must parse if it is not.
    pub fn optional<T: FromStr<Err: Display>>(&self, name: &str) -> Handled<Option<T>> {
        let parse =
            |value: &str| value.parse().map_err(|error| Refusal::Because(format!("Invalid {name}: {error}")));
        self.tag(name).map(parse).transpose()
    }

    /// A tag that must be there, and must parse.
    pub fn required<T: FromStr<Err: Display>>(&self, name: &str) -> Handled<T> {
        self.optional(name)?.ok_or_else(|| Refusal::Because(format!("The {name} tag is required")))
    }

    /// A tag that names another process. The value `none` counts as absent.
    pub fn link(&self, name: &str) -> Handled<Option<Account>> {
        Ok(self.optional::<Account>(name)?.filter(|link| link.as_str() != "none"))
    }

    /// The body as JSON.
    pub fn json<T: DeserializeOwned>(&self) -> Handled<T> {
        serde_json::from_str(self.data.trim_start_matches('\u{feff}'))
            .map_err(|error| Refusal::Because(format!("Invalid JSON in Data: {error}")))
    }

    /// The reason, if this is a process's error reply.
    pub fn refusal(&self) -> Option<&str> {
        self.action().ends_with("-Error").then(|| self.tag("Error").unwrap_or(&self.data))
    }
}

fn text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Ok(match Value::deserialize(deserializer)? {
        Value::String(text) => text,
        Value::Null => String::new(),
        other => other.to_string(),
    })
}

fn number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    Ok(text(deserializer)?.parse().unwrap_or(0))
}

fn tags<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Tag>, D::Error> {
    #[derive(Deserialize)]
    struct Loose {
        #[serde(default, deserialize_with = "text")]
        name: String,
        #[serde(default, deserialize_with = "text")]
        value: String,
    }
    let loose = Option::<Vec<Loose>>::deserialize(deserializer)?.unwrap_or_default();
    Ok(loose.into_iter().map(|Loose { name, value }| Tag { name, value }).collect())
}
