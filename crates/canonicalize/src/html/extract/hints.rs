//! What an element's class, id and attributes say about it.

use std::sync::LazyLock;

use crate::html::dom::{Dom, Kind, NodeId};

/// Which of the word lists a text matches.
#[derive(Clone, Copy, Default)]
pub struct Hints(u8);

#[derive(Clone, Copy)]
pub enum Hint {
    Unlikely,
    /// Overrules `Unlikely`.
    Maybe,
    Positive,
    Negative,
    Byline,
}

/// Each word counts wherever it occurs, in any ASCII case.
const WORDS: [(Hint, &str); 5] = [
    (
        Hint::Unlikely,
        "-ad- ai2html banner breadcrumbs combx comment community cover-wrap disqus extra footer gdpr header legends \
         menu related remark replies rss shoutbox sidebar skyscraper social sponsor supplemental ad-break agegate \
         pagination pager popup yom-remote",
    ),
    (Hint::Maybe, "and article body column content main shadow"),
    (Hint::Positive, "article body content entry main page pagination post text blog story"),
    (
        Hint::Negative,
        "-ad- hidden banner combx comment com- contact footer gdpr masthead media meta outbrain promo related scroll \
         share shoutbox sidebar skyscraper sponsor shopping tags widget",
    ),
    (Hint::Byline, "byline author dateline writtenby"),
];

const VIDEO_HOSTS: [&str; 8] = [
    "dailymotion.com",
    "youtube.com",
    "youtube-nocookie.com",
    "player.vimeo.com",
    "v.qq.com",
    "archive.org",
    "upload.wikimedia.org",
    "player.twitch.tv",
];

const BUCKETS: usize = 1024;

/// The words by a hash of their first three letters, so that most positions of a text need no comparison.
static WORD_INDEX: LazyLock<Vec<Vec<(Hint, &str)>>> = LazyLock::new(|| {
    let mut index = vec![Vec::new(); BUCKETS];
    for (hint, words) in WORDS {
        words.split(' ').for_each(|word| index[bucket(word.as_bytes())].push((hint, word)));
    }
    index
});

fn bucket(start: &[u8]) -> usize {
    start[..3].iter().fold(0, |hash, byte| hash * 11 + usize::from(byte & 31)) % BUCKETS
}

impl Hints {
    pub fn of(text: &str) -> Self {
        let (index, mut hints) = (&*WORD_INDEX, 0);
        for (at, start) in text.as_bytes().windows(3).enumerate() {
            for &(hint, word) in &index[bucket(start)] {
                hints |= u8::from(starts_with_word(&text.as_bytes()[at..], word)) << hint as u8;
            }
        }
        Self(hints)
    }

    /// The hints of an element's class and id together.
    pub fn of_element(dom: &Dom, element: NodeId) -> Self {
        Self(names(dom, element).fold(0, |hints, name| hints | Self::of(name).0))
    }

    pub fn has(self, hint: Hint) -> bool {
        self.0 & (1 << hint as u8) != 0
    }
}

fn starts_with_word(text: &[u8], word: &str) -> bool {
    text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()))
}

/// `className` if it is a string, which on an SVG element it is not.
pub fn class(dom: &Dom, element: NodeId) -> Option<&str> {
    dom.filled(element, "class").filter(|_| dom[element].kind != Kind::Svg)
}

fn names(dom: &Dom, element: NodeId) -> impl Iterator<Item = &str> {
    class(dom, element).into_iter().chain(dom.filled(element, "id"))
}

/// The points that an element's class and id earn it.
pub fn weight(dom: &Dom, element: NodeId) -> f64 {
    names(dom, element).fold(0.0, |weight, name| {
        let hints = Hints::of(name);
        let negative =
            hints.has(Hint::Negative) || name.split(' ').any(|word| word.eq_ignore_ascii_case("hid"));
        weight + 25.0 * (f64::from(hints.has(Hint::Positive)) - f64::from(negative))
    })
}

pub fn is_share_widget(dom: &Dom, element: NodeId) -> bool {
    let mut words =
        names(dom, element).flat_map(|name| name.as_bytes().split(|byte| !byte.is_ascii_alphanumeric()));
    words.any(|word| word.eq_ignore_ascii_case(b"share") || word.eq_ignore_ascii_case(b"sharedaddy"))
}

/// Whether an attribute of an embed names a well-known video host.
pub fn embeds_video(dom: &Dom, element: NodeId) -> bool {
    dom.pairs(element).any(|(_, value)| {
        value.match_indices('/').filter_map(|(at, _)| value[at..].strip_prefix("//")).any(|rest| {
            let host = &rest.as_bytes()[if starts_with_word(rest.as_bytes(), "www.") { 4 } else { 0 }..];
            VIDEO_HOSTS.iter().any(|video_host| starts_with_word(host, video_host))
        })
    })
}
