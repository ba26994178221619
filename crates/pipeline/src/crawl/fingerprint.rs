//! Rough comparisons of texts, for telling an edited page from one that something else has replaced.

use std::collections::HashSet;

use wuzzy_canonicalize::content_hash;

/// A page's title and markdown. Both are empty for a page with too little text.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Text<'a> {
    pub title: &'a str,
    pub markdown: &'a str,
}

impl Text<'_> {
    /// The same for texts that differ only in numbers, paths and URLs, as copies of one notice do when each
    /// shows a request id, the time or the address that was asked for.
    pub fn fingerprint(self) -> i64 {
        let kept: Vec<&str> = [self.title, "\n"].into_iter().chain(words(self.markdown)).collect();
        let hash = content_hash(&kept.join(" ")).0;
        i64::from_be_bytes(std::array::from_fn(|at| hash[at]))
    }

    /// Whether the titles differ in more than a version or a date.
    pub fn is_titled_unlike(self, other: Text) -> bool {
        words(self.title).ne(words(other.title))
    }

    /// Whether most of its distinct words are missing from `later`.
    pub fn is_mostly_lost_in(self, later: Text) -> bool {
        let [before, after] = [self.markdown, later.markdown].map(|text| words(text).collect::<HashSet<_>>());
        before.difference(&after).count() * 2 > before.len()
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split_whitespace().filter(|word| !word.contains(|c: char| c.is_ascii_digit() || c == '/'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text<'a>(title: &'a str, markdown: &'a str) -> Text<'a> {
        Text { title, markdown }
    }

    #[test]
    fn copies_of_a_notice_share_a_fingerprint_and_numbered_pages_do_not() {
        let notice =
            text("Sign in", "[Sign in](http://a.test/login?next=/a) to see /a. Request 8f3a").fingerprint();
        let copy = text("Sign in", "[Sign in](http://a.test/login?next=/b) to see /b. Request c71e");
        assert_eq!(copy.fingerprint(), notice);
        assert_ne!(text("Sign in", "Signing in takes a token").fingerprint(), notice);
        assert_ne!(text("Error 1", "It failed").fingerprint(), text("Error 2", "It failed").fingerprint());
    }

    #[test]
    fn an_edit_is_told_from_a_replacement() {
        let page = text("Fields - Lib 2.1", "A field has a name and a type");
        let edited = text("Fields - Lib 2.2", "Each field has a name, a type and much else besides");
        assert!(!page.is_titled_unlike(edited) && !page.is_mostly_lost_in(edited));
        let notice = text("Maintenance", "We will be back in a moment");
        assert!(page.is_titled_unlike(notice) && page.is_mostly_lost_in(notice));
        assert!(page.is_mostly_lost_in(Text::default()));
    }
}
