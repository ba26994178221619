//! The article's title within `<title>`, and whether a heading repeats it.

use std::collections::HashSet;

use super::measure::Tree;
use crate::html::dom::{NodeId, Tag};
use crate::{Error, js};

const SEPARATORS: [char; 6] = ['|', '-', '\\', '/', '>', '»'];
const HIERARCHICAL: [&str; 4] = [" \\ ", " / ", " > ", " » "];

/// The document's title without the site's name, where the two can be told apart.
pub fn from_document(tree: &Tree) -> Result<String, Error> {
    let full = tree.title();
    let candidate = if let Some(separator) = last_separator(&full) {
        match &full[..separator] {
            before if word_count(before) >= 3 => before,
            _ => full.split_once(SEPARATORS).map_or(&*full, |(_, after)| after),
        }
        .to_owned()
    } else if full.contains(": ") {
        if is_a_heading(tree, &full)? { &full } else { after_colon(&full) }.to_owned()
    } else if !(15..=150).contains(&js::length(&full))
        && let [heading] = tree.all_tagged(Tag::H1).take(2).collect::<Vec<_>>()[..]
    {
        tree.text_content(heading)
    } else {
        full.clone()
    };
    let candidate = js::squeeze(&candidate);
    let words = word_count(&candidate);
    let dropped_one_level = HIERARCHICAL.iter().any(|separator| full.contains(separator))
        && words + 1 == word_count(&full.replace(SEPARATORS, ""));
    Ok(if words > 4 || dropped_one_level { candidate } else { full })
}

/// Where the last separator with a space on each side begins. No two share a space.
fn last_separator(title: &str) -> Option<usize> {
    let (mut last, mut free) = (None, 0);
    for (at, separator) in title.match_indices(SEPARATORS) {
        let end = at + separator.len();
        if at > free && title[..at].ends_with(' ') && title[end..].starts_with(' ') {
            (last, free) = (Some(at - 1), end + 1);
        }
    }
    last
}

fn after_colon(title: &str) -> &str {
    match (title.split_once(':'), title.rsplit_once(':')) {
        (Some((_, after_first)), Some((_, after_last))) if word_count(after_last) < 3 => after_first,
        (Some((before_first, _)), Some((_, after_last))) if word_count(before_first) <= 5 => after_last,
        _ => title,
    }
}

fn is_a_heading(tree: &Tree, title: &str) -> Result<bool, Error> {
    for node in tree.descendants(NodeId::DOCUMENT).filter(|&node| matches!(tree[node].tag, Tag::H1 | Tag::H2))
    {
        if js::trim(&tree.text_content(node)) == title {
            return Ok(true);
        }
        tree.check()?;
    }
    Ok(false)
}

/// The length of `text.split(/\s+/)`, in which white space at an end makes an empty word.
fn word_count(text: &str) -> usize {
    1 + text.split_inclusive(|c| !js::is_space(c)).filter(|piece| piece.starts_with(js::is_space)).count()
}

/// The ASCII words of a title.
pub struct TitleWords(HashSet<String>);

impl TitleWords {
    pub fn new(title: &str) -> Self {
        Self(words(&title.to_lowercase()).map(str::to_owned).collect())
    }

    /// Whether more than three quarters of a heading, by length, is words of the title.
    pub fn are_repeated_by(&self, heading: &str) -> bool {
        let heading = heading.to_lowercase();
        let all = joined_length(words(&heading));
        let new = joined_length(words(&heading).filter(|word| !self.0.contains(*word)));
        all > 0.0 && 1.0 - new / all > 0.75
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

fn joined_length<'a>(words: impl Iterator<Item = &'a str>) -> f64 {
    words.map(|word| word.len() + 1).sum::<usize>().saturating_sub(1) as f64
}
