//! The title and author that `<meta>` elements state. JSON-LD never counts: scripts are gone by now.

use super::measure::Tree;
use super::title;
use crate::html::address::Address;
use crate::html::dom::Tag;
use crate::{Error, js};

/// In order of preference.
const TITLE_KEYS: [&str; 8] = [
    "dc:title",
    "dcterm:title",
    "og:title",
    "weibo:article:title",
    "weibo:webpage:title",
    "title",
    "twitter:title",
    "parsely-title",
];
const AUTHOR_KEYS: [&str; 4] = ["dc:creator", "dcterm:creator", "author", "parsely-author"];
const PROPERTY_PREFIXES: [&str; 5] = ["article", "dc", "dcterm", "og", "twitter"];
const PROPERTY_FIELDS: [&str; 6] =
    ["author", "creator", "description", "published_time", "title", "site_name"];
const NAME_PREFIXES: [&str; 7] =
    ["dc", "dcterm", "og", "twitter", "parsely", "weibo:article", "weibo:webpage"];

pub struct Metadata {
    pub title: String,
    /// If the author is known, no byline is looked for in the text, so none is removed.
    pub has_author: bool,
}

impl Metadata {
    pub fn read(tree: &Tree) -> Result<Self, Error> {
        let stated: Vec<(String, &str)> = tree
            .all_tagged(Tag::Meta)
            .filter_map(|meta| {
                let content = tree.filled(meta, "content")?;
                let lower = |name| tree.attribute(meta, name).map(str::to_ascii_lowercase);
                let key = lower("property")
                    .and_then(|it| property_key(&it))
                    .or_else(|| name_key(&lower("name")?))?;
                Some((key, js::trim(content)))
            })
            .collect();
        let value = |key: &str| {
            stated.iter().rfind(|(it, _)| it == key).map(|&(_, it)| it).filter(|it| !it.is_empty())
        };
        let has_author = AUTHOR_KEYS.into_iter().any(|key| value(key).is_some())
            || value("article:author").is_some_and(|author| Address::parse(author, None).is_none());
        let title = match TITLE_KEYS.into_iter().find_map(value) {
            Some(title) => title.to_owned(),
            None => title::from_document(tree)?,
        };
        Ok(Self { title: replace_references(&replace_references(&title, named), numeric), has_author })
    }
}

/// The first known `prefix:field` anywhere in a `property`.
fn property_key(property: &str) -> Option<String> {
    property.match_indices(':').find_map(|(colon, _)| {
        let before = property[..colon].trim_end_matches(js::is_space);
        let after = property[colon + 1..].trim_start_matches(js::is_space);
        let prefix = PROPERTY_PREFIXES.iter().find(|prefix| before.ends_with(*prefix))?;
        let field = PROPERTY_FIELDS.iter().find(|field| after.starts_with(*field))?;
        Some(format!("{prefix}:{field}"))
    })
}

fn name_key(name: &str) -> Option<String> {
    let Some(at) = name.rfind(['-', '.', ':']) else { return Some(js::trim(name).to_owned()) };
    let (prefix, field) = (js::trim(&name[..at]), js::trim(&name[at + 1..]));
    let separator = if name[at..].starts_with('-') { '-' } else { ':' };
    NAME_PREFIXES.contains(&prefix).then(|| format!("{prefix}{separator}{field}"))
}

/// Replaces each `&name;` that `decode` knows.
fn replace_references(text: &str, decode: fn(&str) -> Option<char>) -> String {
    let mut pieces = text.split('&');
    let mut out = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (character, rest) = piece
            .split_once(';')
            .and_then(|(name, rest)| Some((decode(name)?, rest)))
            .unwrap_or(('&', piece));
        out.push(character);
        out.push_str(rest);
    }
    out
}

fn named(name: &str) -> Option<char> {
    let known = [("quot", '"'), ("amp", '&'), ("apos", '\''), ("lt", '<'), ("gt", '>')];
    known.into_iter().find(|&(known, _)| known == name).map(|(_, character)| character)
}

fn numeric(name: &str) -> Option<char> {
    let number = name.strip_prefix('#')?;
    let (digits, radix) = number.strip_prefix(['x', 'X']).map_or((number, 10), |digits| (digits, 16));
    (!digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix))).then(|| {
        let code = u32::from_str_radix(digits, radix).ok().filter(|&code| code != 0);
        code.and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER)
    })
}
