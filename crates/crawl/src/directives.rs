//! `noindex` and `nofollow`, from `<meta name="robots">` and `X-Robots-Tag`.

use crate::config::names_us;
use crate::http::Response;

/// Directives that take a value. Any other word before a colon names a crawler.
const WITH_VALUE: [&str; 4] = ["max-snippet", "max-image-preview", "max-video-preview", "unavailable_after"];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Directives {
    pub noindex: bool,
    pub nofollow: bool,
}

impl Directives {
    pub fn of(response: &Response) -> Self {
        let mut directives = Self::default();
        for value in response.headers().get_all("x-robots-tag") {
            directives.add(&String::from_utf8_lossy(value.as_bytes()));
        }
        directives
    }

    pub fn add_meta(&mut self, name: &str, content: &str) {
        if is_for_us(name.trim()) {
            self.add(content);
        }
    }

    fn add(&mut self, list: &str) {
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

fn is_for_us(name: &str) -> bool {
    name == "*" || name.eq_ignore_ascii_case("robots") || names_us(name)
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
