//! `noindex` and `nofollow`, from `<meta name="robots">` and `X-Robots-Tag`. They affect no hash.

use crate::Outline;

/// The name by which robots.txt and directives address Wuzzy's crawlers.
pub const BOT_NAME: &str = "WuzzyBot";

/// Directives that take a value. Any other word before a colon names a crawler.
const WITH_VALUE: [&str; 4] = ["max-snippet", "max-image-preview", "max-video-preview", "unavailable_after"];

/// What a page asks of Wuzzy's crawlers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Directives {
    /// Not to index it.
    pub noindex: bool,
    /// Not to follow its links.
    pub nofollow: bool,
}

impl Directives {
    /// These, and those of the page's `<meta>` tags.
    #[must_use]
    pub fn with_tags_of(mut self, outline: &Outline) -> Self {
        outline.robots.iter().filter(|tag| is_for_us(tag.name.trim())).for_each(|tag| self.add(&tag.content));
        self
    }

    /// Adds those of one `X-Robots-Tag` header.
    pub fn add(&mut self, list: &str) {
        let mut for_us = true;
        for mut item in list.to_ascii_lowercase().split([',', ';']) {
            if let Some((before, after)) = item.split_once(':') {
                let (words, key) = before.trim().rsplit_once(' ').unwrap_or(("", before.trim()));
                // The hour in an `unavailable_after` date is no crawler either.
                if WITH_VALUE.contains(&key) || key.starts_with(|c: char| c.is_ascii_digit()) {
                    item = words;
                } else {
                    for_us = is_for_us(key);
                    item = if after.contains(':') { "" } else { after };
                }
            }
            for word in item.split_whitespace().filter(|_| for_us) {
                self.noindex |= matches!(word, "noindex" | "none");
                self.nofollow |= matches!(word, "nofollow" | "none");
            }
        }
    }
}

/// Whether a user agent, or a name in robots.txt, starts with [`BOT_NAME`]: `wuzzybot/1.0` does,
/// `WuzzyBot-News` does not.
pub fn names_our_bot(agent: &str) -> bool {
    let token = agent.split(|c: char| !c.is_ascii_alphabetic() && c != '-' && c != '_').next();
    token.is_some_and(|token| token.eq_ignore_ascii_case(BOT_NAME))
}

fn is_for_us(name: &str) -> bool {
    name == "*" || name.eq_ignore_ascii_case("robots") || names_our_bot(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn directives_count_when_general_or_addressed_to_us() {
        for (list, noindex, nofollow) in [
            ("NoIndex", true, false),
            ("index,nofollow", false, true),
            ("noindex nofollow", true, true),
            (" NONE ", true, true),
            ("all", false, false),
            ("WuzzyBot: noindex, nofollow", true, true),
            ("otherbot: noindex, nofollow", false, false),
            ("otherbot: none, wuzzybot: nofollow", false, true),
            ("nofollow, otherbot: noindex", false, true),
            ("max-image-preview: none, noimageindex", false, false),
            ("wuzzybot: max-image-preview: none", false, false),
            ("max-snippet:20, noindex", true, false),
            ("unavailable_after: Fri, 25 Jun 2100 15:00:00 GMT, nofollow", false, true),
        ] {
            let mut directives = Directives::default();
            directives.add(list);
            assert_eq!(directives, Directives { noindex, nofollow }, "{list}");
        }
    }
}
