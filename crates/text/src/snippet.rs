//! Picks the lines of a passage to show for a query.

use crate::analyser::stem;
use crate::markup::plain;
use crate::query::Query;
use crate::words::words;

/// An occurrence of the query's term number `term`.
struct Match {
    at: usize,
    term: usize,
}

/// Returns about `max_bytes` of `markdown` as plain text, centred on where most of the query's terms meet.
/// `…` marks a cut. With no match it is the start of the text.
pub fn snippet(markdown: &str, query: &Query, max_bytes: usize) -> String {
    let text = plain(markdown);
    if text.len() <= max_bytes {
        return text;
    }
    let matches = find_matches(&text, query);
    let (first, last) = best_stretch(&matches, query.terms().len(), max_bytes * 3 / 4);
    let start = first.midpoint(last).saturating_sub(max_bytes / 2).min(text.len() - max_bytes);
    let mut end = text.floor_char_boundary(start + max_bytes);
    let mut start = text.ceil_char_boundary(start).min(end);

    // Cut between words, where a space is near.
    let near = max_bytes / 8;
    if start > 0 {
        start += text[start..end].find(' ').filter(|&space| space < near).map_or(0, |space| space + 1);
    }
    if end < text.len() {
        end = text[start..end]
            .rfind(' ')
            .map(|space| start + space)
            .filter(|&space| end - space < near)
            .unwrap_or(end);
    }
    [if start > 0 { "…" } else { "" }, &text[start..end], if end < text.len() { "…" } else { "" }].concat()
}

fn find_matches(text: &str, query: &Query) -> Vec<Match> {
    let mut matches = Vec::new();
    words(text, |word| {
        if query.terms().iter().any(|term| may_stem_to(word.text, &term.text)) {
            let stem = stem(word.text);
            let term = query.terms().iter().position(|term| term.text == stem);
            matches.extend(term.map(|term| Match { at: word.at, term }));
        }
    });
    matches
}

/// Spares most words the stemmer, which alters at most the last two letters that it keeps.
fn may_stem_to(word: &str, stem: &str) -> bool {
    let kept = stem.len().saturating_sub(2).max(1);
    word.as_bytes().first() == stem.as_bytes().first()
        && word.as_bytes().starts_with(&stem.as_bytes()[..kept])
}

/// The offsets of the first and last match in the stretch of at most `span` bytes that has the most distinct
/// terms, and then the most matches.
fn best_stretch(matches: &[Match], terms: usize, span: usize) -> (usize, usize) {
    let mut counts = vec![0_u32; terms];
    let (mut distinct, mut first) = (0, 0);
    let (mut best, mut best_merit) = ((0, 0), (0, 0));
    for (last, entering) in matches.iter().enumerate() {
        distinct += usize::from(counts[entering.term] == 0);
        counts[entering.term] += 1;
        while matches[first].at + span < entering.at {
            counts[matches[first].term] -= 1;
            distinct -= usize::from(counts[matches[first].term] == 0);
            first += 1;
        }
        if (distinct, last - first) > best_merit {
            (best, best_merit) = ((matches[first].at, entering.at), (distinct, last - first));
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_centres_on_where_the_terms_meet() {
        let filler = "other words ".repeat(30);
        let text = format!("A pool. {filler}Pooled **connections** are dying here. {filler}");
        assert_eq!(
            snippet(&text, &Query::parse("connection pool die"), 64),
            "…words other words Pooled connections are dying here. other…"
        );
    }

    #[test]
    fn without_a_match_it_is_the_start() {
        assert_eq!(
            snippet("one two three four five six seven eight nine", &Query::parse("ten"), 28),
            "one two three four five six…"
        );
        assert_eq!(snippet("# Short", &Query::parse("ten"), 28), "Short");
    }

    #[test]
    fn it_finds_a_match_in_text_without_spaces() {
        let text = format!("{0}部署{0}", "一二三四五".repeat(40));
        assert!(snippet(&text, &Query::parse("部署"), 60).contains("部署"));
    }

    proptest::proptest! {
        #[test]
        fn it_stays_within_its_size(text in "[a-c é部]{0,200}", query in "[a-c 部]{0,6}", size in 0_usize..80) {
            proptest::prop_assert!(snippet(&text, &Query::parse(&query), size).len() <= size + 2 * "…".len());
        }
    }
}
