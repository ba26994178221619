//! The one spelling of a place on the permaweb: an id or an ArNS name, and a path under it.

use std::fmt;
use std::str::FromStr;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use url::Url;

use crate::Id;
use crate::id::is_base64url;

/// What a URL would read as syntax if a manifest key held it.
const ESCAPED: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'#')
    .add(b'%')
    .add(b'<')
    .add(b'>')
    .add(b'?')
    .add(b'\\')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'}');

/// A message names an address twice, and its tags may take 4,096 bytes in all.
const MAX_PATH_BYTES: usize = 1_000;
/// An ArNS name, with its undername, is one DNS label.
const MAX_NAME_BYTES: usize = 63;
/// Mixed-case text this long is an id that lost or gained a character, not a name.
const MISTYPED_ID_BYTES: usize = 40;

/// Why some text is not an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AddressError {
    /// The id is malformed.
    #[error("an Arweave id is 43 letters, digits, - or _; write an ArNS name as ar://name")]
    Id,
    /// The ArNS name is malformed.
    #[error("an ArNS name is 1 to {MAX_NAME_BYTES} letters, digits, - or _")]
    Name,
    /// The scheme is not Arweave's.
    #[error("only Arweave addresses can be crawled; write ar://<id or name>/path")]
    Scheme,
    /// The path could leave its manifest, or is not text.
    #[error("a path must be UTF-8 with no . or .. segment")]
    Path,
    /// The path would not fit in a message's tags.
    #[error("a path may take at most {MAX_PATH_BYTES} bytes once it is percent-encoded")]
    PathTooLong,
}

/// What an address starts from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Root {
    /// Data that never changes.
    Id(Id),
    /// An ArNS name in lower case, which its holder can point elsewhere.
    Name(String),
}

/// A page on Arweave. Two spellings of one page give equal addresses.
///
/// It parses from `<id>[/path]`, `ar://<id or name>[/path]` and `arns://<name>[/path]`, and prints as an
/// `ar://` URL. A query or fragment is dropped, since neither changes what a gateway serves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    root: Root,
    path: String,
}

impl Address {
    /// The address of a manifest key, taken literally, under this one.
    pub fn join(&self, key: &str) -> Result<Self, AddressError> {
        let path = format!("{}/{}", self.path, key.trim_start_matches('/'));
        Self::new(self.root.clone(), &path)
    }

    fn new(root: Root, path: &str) -> Result<Self, AddressError> {
        let path = path.trim_matches('/');
        if utf8_percent_encode(path, ESCAPED).map(str::len).sum::<usize>() > MAX_PATH_BYTES {
            return Err(AddressError::PathTooLong);
        }
        if path.split('/').any(|segment| matches!(segment, "." | "..")) {
            return Err(AddressError::Path);
        }
        Ok(Self { root, path: path.to_owned() })
    }

    /// The id or name.
    pub fn root(&self) -> &Root {
        &self.root
    }

    /// The manifest key: decoded, with no slash at either end, and empty for the root itself.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The root as a `TX-Id` tag spells it: the bare id, or `arns://name`.
    pub fn tx_id(&self) -> String {
        match &self.root {
            Root::Id(id) => id.to_string(),
            Root::Name(name) => format!("arns://{name}"),
        }
    }

    /// The key that requests are deduplicated by. It parses back to this address.
    pub fn canonical_id(&self) -> String {
        self.tx_id() + &self.url_path()
    }

    /// Where `gateway` serves this address. An id with no path is fetched raw, so a manifest shows itself.
    /// `None` for a name on a gateway that has no subdomains.
    pub fn on_gateway(&self, gateway: &Url) -> Option<Url> {
        let (mut base, path) = (gateway.clone(), self.url_path());
        let rest = match &self.root {
            Root::Id(id) if path.is_empty() => format!("/raw/{id}"),
            Root::Id(id) => format!("/{id}{path}"),
            Root::Name(name) => {
                base.set_host(Some(&format!("{name}.{}", gateway.domain()?))).ok()?;
                path
            }
        };
        base.set_path(&format!("{}{rest}", gateway.path().trim_end_matches('/')));
        Some(base)
    }

    fn url_path(&self) -> String {
        if self.path.is_empty() {
            String::new()
        } else {
            format!("/{}", utf8_percent_encode(&self.path, ESCAPED))
        }
    }
}

fn parse_name(text: &str) -> Result<Root, AddressError> {
    if text.len() >= MISTYPED_ID_BYTES && text.bytes().any(|byte| byte.is_ascii_uppercase()) {
        return Err(AddressError::Id);
    }
    if !(1..=MAX_NAME_BYTES).contains(&text.len()) || text.len() == Id::LENGTH || !is_base64url(text) {
        return Err(AddressError::Name);
    }
    Ok(Root::Name(text.to_ascii_lowercase()))
}

impl FromStr for Address {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        let text = text.trim().split(['?', '#']).next().unwrap_or_default();
        let (scheme, rest) =
            text.split_once("://").filter(|(scheme, _)| !scheme.contains('/')).unwrap_or(("", text));
        let (root, path) = rest.split_once('/').unwrap_or((rest, ""));
        let root = match scheme.to_ascii_lowercase().as_str() {
            "" => Root::Id(root.parse()?),
            "ar" => root.parse().map(Root::Id).or_else(|_| parse_name(root))?,
            "arns" => parse_name(root)?,
            _ => return Err(AddressError::Scheme),
        };
        Self::new(root, &percent_decode_str(path).decode_utf8().map_err(|_| AddressError::Path)?)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ar://{}{}", self.root, self.url_path())
    }
}

impl fmt::Display for Root {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Id(id) => id.as_str(),
            Self::Name(name) => name,
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const ID: &str = "-Qx7e0HB-8OAaimcoYkxTZB_dStgTOHWUik1DvKD5vM";

    fn parse(text: &str) -> Result<Address, AddressError> {
        text.replace("ID", ID).parse()
    }

    #[test]
    fn spellings_of_one_page_agree() {
        for (text, url, key) in [
            ("ID", "ar://ID", "ID"),
            (" ar://ID/\r\n", "ar://ID", "ID"),
            ("AR://ID/Docs/a.html/?x=1#top", "ar://ID/Docs/a.html", "ID/Docs/a.html"),
            ("ID/my page.html", "ar://ID/my%20page.html", "ID/my%20page.html"),
            ("ar://ID/caf%c3%a9", "ar://ID/caf%C3%A9", "ID/caf%C3%A9"),
            ("ID/from/http://old", "ar://ID/from/http://old", "ID/from/http://old"),
            ("ar://Cookbook/guides", "ar://cookbook/guides", "arns://cookbook/guides"),
            ("arns://docs_ar-io", "ar://docs_ar-io", "arns://docs_ar-io"),
        ] {
            let address = parse(text).unwrap();
            assert_eq!(address.to_string(), url.replace("ID", ID));
            assert_eq!(address.canonical_id(), key.replace("ID", ID));
        }
    }

    #[test]
    fn bad_addresses_name_their_fault() {
        for (text, error) in [
            ("", AddressError::Id),
            ("cookbook", AddressError::Id),
            ("ar://IDx", AddressError::Id),
            ("ar://a.b", AddressError::Name),
            ("arns://", AddressError::Name),
            ("https://arweave.net/ID", AddressError::Scheme),
            ("ID/a/../../graphql", AddressError::Path),
            ("ID/%2e%2e/graphql", AddressError::Path),
            ("ID/%ff", AddressError::Path),
            (&format!("ID/{}", "é".repeat(200)), AddressError::PathTooLong),
        ] {
            assert_eq!(parse(text), Err(error), "{text}");
        }
    }

    #[test]
    fn a_manifest_key_is_joined_with_one_slash() {
        let root = parse("ID").unwrap();
        assert_eq!(root.join("a/b.html").unwrap(), parse("ID/a/b.html").unwrap());
        assert_eq!(root.join("/50%?.md").unwrap().to_string(), format!("ar://{ID}/50%25%3F.md"));
        assert_eq!(parse("ID/a/").unwrap().join("/b").unwrap().path(), "a/b");
    }

    #[test]
    fn gateway_urls() {
        let at = |text: &str, gateway: &str| {
            parse(text)
                .unwrap()
                .on_gateway(&gateway.parse().unwrap())
                .map(|url| url.as_str().replace(ID, "ID"))
        };
        assert_eq!(at("ID", "https://gate.test").unwrap(), "https://gate.test/raw/ID");
        assert_eq!(at("ID/a b", "https://gate.test/ar/").unwrap(), "https://gate.test/ar/ID/a%20b");
        assert_eq!(at("ar://docs/a", "https://gate.test").unwrap(), "https://docs.gate.test/a");
        assert_eq!(at("ar://docs", "http://127.0.0.1:1984"), None);
    }

    proptest! {
        #[test]
        fn any_key_survives_both_spellings(key in r"[a-c/%?#. é\\:\n]{0,12}") {
            if let Ok(address) = parse("ID").unwrap().join(&key) {
                prop_assert_eq!(&address.to_string().parse::<Address>().unwrap(), &address);
                prop_assert_eq!(&address.canonical_id().parse::<Address>().unwrap(), &address);
            }
        }
    }
}
