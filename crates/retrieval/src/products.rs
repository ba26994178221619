//! Which sites a query names, as `flask 404` names Flask's.
//!
//! BM25 makes little of such a word, since every page of that site holds it.

use rustc_hash::{FxHashMap, FxHashSet};
use wuzzy_text::{Query, fold, site_of};

/// Words in hosts and titles that name no product.
const GENERAL_WORDS: [&str; 25] = [
    "api",
    "app",
    "blog",
    "book",
    "co",
    "com",
    "dev",
    "developer",
    "developers",
    "doc",
    "docs",
    "documentation",
    "github",
    "gitlab",
    "guide",
    "help",
    "lang",
    "learn",
    "manual",
    "reference",
    "support",
    "the",
    "user",
    "wiki",
    "www",
];

/// The hosts that a word of the query names, among some distinct pages that are each a host and a title.
pub(crate) fn named_hosts<'a>(
    query: &Query,
    pages: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> FxHashSet<&'a str> {
    let mut endings: FxHashMap<_, usize> = FxHashMap::default();
    for (host, title) in pages {
        *endings.entry((host, site_of(title))).or_default() += 1;
    }
    let is_typed = |name: &str| query.terms().iter().any(|term| term.word == name);
    let is_name = |word: &&str| word.starts_with(char::is_alphabetic) && !GENERAL_WORDS.contains(word);
    let is_named = |&((host, ending), pages): &((&str, Option<&str>), usize)| {
        // An ending that only one page has may be its subject, as in `Acme - Logging`.
        let ending = fold(ending.filter(|_| pages > 1).unwrap_or_default());
        let in_title = ending.split(|letter: char| !letter.is_alphanumeric()).find(is_name);
        let in_host = host.rsplit(['.', '-']).skip(1).filter(is_name);
        in_title.into_iter().chain(in_host).any(is_typed)
    };
    endings.into_iter().filter(is_named).map(|((host, _), _)| host).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_site_is_named_by_its_host_or_by_how_its_titles_end() {
        let pages = [
            ("127.0.0.1:81", "Errors — Flask Documentation (2.2.x)"),
            ("127.0.0.1:81", "Views — Flask Documentation (2.2.x)"),
            ("docs.pytest.test", "Fixtures"),
            ("b.test", "Streams | Node.js v18 Documentation"),
            ("b.test", "Errors | Node.js v18 Documentation"),
            ("c.test", "Traits - The Rust Reference"),
            ("c.test", "Errors - The Rust Reference"),
            ("d.test", "Acme - Logging"),
        ];
        for (query, hosts) in [
            ("Flask 404", &["127.0.0.1:81"][..]),
            ("pytest fixture for a flask app", &["127.0.0.1:81", "docs.pytest.test"]),
            ("errors in node", &["b.test"]),
            ("rust errors", &["c.test"]),
            ("logging errors from 127.0.0.1 in a test: docs, documentation or reference", &[]),
        ] {
            let mut named = Vec::from_iter(named_hosts(&Query::parse(query), pages));
            named.sort_unstable();
            assert_eq!(named, hosts, "{query}");
        }
    }
}
