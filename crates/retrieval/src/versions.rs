//! Tells from a page's URL which version of a manual it belongs to, and from a query which version it asks about.

use url::{Position, Url};
use wuzzy_store::prelude::Insertable;
use wuzzy_text::Analyser;
use wuzzy_text::name_of;

use crate::keys::{key, title_key};
use crate::schema::page_versions;

/// Folders that hold the current release, the surest first.
const CURRENT: [&str; 3] = ["stable", "current", "latest"];
const UNRELEASED: [&str; 9] =
    ["dev", "devel", "next", "main", "master", "nightly", "canary", "beta", "unstable"];
/// Beside one of these folders, a plain number is a version, as in `/docs/15/`.
const MANUALS: [&str; 7] = ["docs", "doc", "documentation", "manual", "reference", "api", "en"];
/// Under one of these, a version is the subject of a page and not an edition of it.
const HISTORIES: [&str; 9] =
    ["releases", "release", "release-notes", "changelog", "changes", "whatsnew", "blog", "news", "tag"];

/// A number after one of these is that standard's version, as in `HTTP 1.1`, and not the manual's.
const STANDARDS: [&str; 18] = [
    "bluetooth",
    "css",
    "html",
    "http",
    "ip",
    "json-rpc",
    "mqtt",
    "oauth",
    "openapi",
    "opengl",
    "saml",
    "soap",
    "ssl",
    "tls",
    "unicode",
    "usb",
    "uuid",
    "xml",
];
/// Each reading of a query's versions may cost a look-up.
const MOST_READINGS: usize = 8;
/// A number before one of these is a quantity, or the version of a licence.
const UNITS: [&str; 16] = [
    "s", "sec", "second", "seconds", "ms", "minutes", "hours", "days", "kb", "mb", "gb", "percent", "px",
    "times", "licence", "license",
];

/// A row of `page_versions`.
#[derive(Clone, Debug, PartialEq, Eq, Insertable)]
#[diesel(table_name = page_versions, treat_none_as_default_value = false)]
pub(crate) struct PageVersion {
    pub url_key: i64,
    pub canonical_key: Option<i64>,
    pub family_key: i64,
    pub version: Option<String>,
    pub currency: i64,
}

impl PageVersion {
    /// Pages are one family if their URLs and their titles differ only in a version.
    pub fn of(url: &Url, canonical: Option<&Url>, title: &str) -> Self {
        let segments: Vec<_> = url.path().split('/').collect();
        let found = version_in(&segments);
        let place = found.as_ref().map(|(place, _)| *place);
        let others =
            (0..).zip(&segments).filter(|(other, _)| Some(*other) != place).map(|(_, segment)| *segment);
        let path = others.collect::<Vec<_>>().join("/");
        // `/upgrading/v2/` and `/upgrading/v3/` are told apart by their titles.
        let ends_path = place.is_some_and(|place| segments[place + 1..].iter().all(|rest| is_index(rest)));
        let unversioned = name_of(title).split([' ', ':']).filter(|word| label(word).is_none());
        let name = title_key(&if ends_path { title.to_owned() } else { unversioned.collect() });
        let family = format!("{}{path}{} {name}", url.authority(), &url[Position::AfterPath..]);

        let version = found.map(|(_, version)| version);
        let canonical = canonical.filter(|canonical| !is_above(canonical, url));
        let canonical_version =
            canonical.and_then(|canonical| version_in(&canonical.path().split('/').collect::<Vec<_>>()));
        let mut own = version.as_deref().map_or(i64::MAX, currency);
        // A number that points back at a lower one has not been released.
        if own <= currency("latest") && canonical_version.is_some_and(|(_, named)| currency(&named) < own) {
            own = 0;
        }
        let canonical_key = canonical.map(|canonical| key(canonical.as_str()));
        Self { url_key: key(url.as_str()), canonical_key, family_key: key(&family), version, currency: own }
    }
}

fn is_index(segment: &str) -> bool {
    segment.is_empty() || segment.starts_with("index.")
}

/// Whether `canonical` is a folder that holds the page. Misconfigured sites name their front page on every page.
fn is_above(canonical: &Url, page: &Url) -> bool {
    let folder = canonical.path().trim_end_matches("index.html").trim_end_matches('/');
    let below = page.path().strip_prefix(folder).and_then(|rest| rest.strip_prefix('/'));
    below.is_some_and(|rest| !is_index(rest))
}

/// The start of a path up to its version, such as `/en/stable/`, if it names one.
pub fn version_folder(path: &str) -> Option<String> {
    // A plain number is a version only if something follows it, as it will for the folder's other pages.
    let segments: Vec<_> = path.trim_end_matches('/').split('/').chain(["page"]).collect();
    version_in(&segments).map(|(place, _)| segments[..=place].join("/") + "/")
}

/// The first segment of a path that is a version, and its label.
fn version_in(segments: &[&str]) -> Option<(usize, String)> {
    let is_manual = |place: usize| segments.get(place).is_some_and(|segment| MANUALS.contains(segment));
    (1..segments.len()).take_while(|&place| !HISTORIES.contains(&segments[place])).find_map(|place| {
        let segment = segments[place];
        let is_plain_number = segment.bytes().all(|byte| byte.is_ascii_digit());
        let is_folder_of_manual = segment.len() <= 2
            && segments.get(place + 1).is_some_and(|next| !next.is_empty())
            && (place == 1 || is_manual(place - 1) || is_manual(place + 1));
        label(segment).filter(|_| !is_plain_number || is_folder_of_manual).map(|label| (place, label))
    })
}

/// A version as it is stored: `v2.x` is `2`, and `Stable` is `stable`. None if `text` is not one.
pub(crate) fn label(text: &str) -> Option<String> {
    let text = text.to_ascii_lowercase();
    if CURRENT.contains(&&*text) || UNRELEASED.contains(&&*text) {
        return Some(text);
    }
    let bare = ["version-", "latest-", "release-", "v"]
        .iter()
        .fold(&*text, |rest, prefix| rest.strip_prefix(prefix).unwrap_or(rest))
        .trim_end_matches(".x");
    let (numbers, suffix) = numbers_of(bare)?;
    let is_prerelease = ["alpha", "beta", "rc", "dev", "pre"].iter().any(|mark| suffix.starts_with(mark));
    (numbers.len() <= 3 && (suffix.is_empty() || is_prerelease)).then(|| bare.to_owned())
}

/// `[3, 11]` and `rc1`, of `3.11-rc1`.
fn numbers_of(label: &str) -> Option<(Vec<u16>, &str)> {
    let suffix = label.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
    let numbers = label[..label.len() - suffix.len()].trim_end_matches('.').split('.');
    Some((numbers.map(|number| number.parse().ok()).collect::<Option<_>>()?, suffix.trim_start_matches('-')))
}

/// Orders labels from unreleased, through the numbers, to current. `3` stands for the newest `3.x`, so is above all.
fn currency(label: &str) -> i64 {
    if let Some(place) = CURRENT.iter().position(|current| *current == label) {
        return i64::MAX - 1 - place as i64;
    }
    let Some((numbers, "")) = numbers_of(label) else { return 0 };
    (0..3).fold(0, |packed, place| packed << 16 | i64::from(*numbers.get(place).unwrap_or(&u16::MAX)))
}

/// A version that a query may name.
pub(crate) struct NamedVersion {
    pub label: String,
    /// It applies to the hosts that have this in their name, so to all if it is empty.
    pub product: String,
}

/// The ways to read the versions in a query, likeliest first.
///
/// A number belongs to the product named before it, as in `postgres 15`. Failing that, `3.2`, `v2` and `version 2`
/// apply to any.
pub(crate) fn named_in(query: &str) -> Vec<NamedVersion> {
    let bare = |word: &str| word.trim_matches(|letter: char| !letter.is_alphanumeric()).to_lowercase();
    let words: Vec<_> = [""].into_iter().chain(query.split_whitespace()).chain([""]).map(bare).collect();
    let readings = |[before, word, after]: &[String; 3]| {
        let label = label(word).filter(|label| label.starts_with(|first: char| first.is_ascii_digit()))?;
        if STANDARDS.contains(&before.as_str()) || UNITS.contains(&after.as_str()) {
            return None;
        }
        let is_announced = matches!(before.as_str(), "version" | "release");
        let is_marked = is_announced || !word.bytes().all(|byte| byte.is_ascii_digit());
        let may_be_product =
            !is_announced && before.len() > 2 && Analyser::default().terms(before, |_| {}) > 0;
        let products =
            may_be_product.then(|| before.replace('\0', "")).into_iter().chain(is_marked.then(String::new));
        Some(products.map(move |product| NamedVersion { label: label.clone(), product }))
    };
    words.array_windows().filter_map(readings).flatten().take(MOST_READINGS).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(path: &str, canonical: Option<&str>, title: &str) -> PageVersion {
        let url = |path| Url::parse("https://docs.test").unwrap().join(path).unwrap();
        PageVersion::of(&url(path), canonical.map(url).as_ref(), title)
    }

    #[test]
    fn each_scheme_of_versions_is_one_family_with_the_current_page_first() {
        for paths in [
            ["/en/stable/a.html", "/en/latest/a.html", "/en/2.10/a.html", "/en/2.9/a.html", "/en/dev/a.html"],
            ["/docs/a", "/docs/3.x/a", "/docs/version-2.4.1/a", "/docs/v1/a", "/docs/next/a"],
            ["/docs/current/a", "/docs/15/a", "/docs/14/a", "/docs/9.6/a", "/docs/devel/a"],
            ["/3/lib/a", "/3.12/lib/a", "/3.9/lib/a", "/2/lib/a", "/3.14-rc1/lib/a"],
        ] {
            let titles = ["Pools", "Pools — Acme 2.1", "Pools | Acme", "v1: Pools", "Pools"];
            let pages: Vec<_> =
                paths.iter().zip(titles).map(|(path, title)| page(path, None, title)).collect();
            assert!(pages.iter().all(|page| page.family_key == pages[0].family_key), "{paths:?}");
            assert!(pages.is_sorted_by(|a, b| a.currency > b.currency), "{paths:?}");
        }
    }

    #[test]
    fn pages_that_only_look_like_versions_stay_apart() {
        for [(path, title), (other_path, other_title)] in [
            [("/releases/3.1/notes", "Notes"), ("/releases/3.2/notes", "Notes")],
            [("/upgrading/v2/", "Upgrading to v2"), ("/upgrading/v3/", "Upgrading to v3")],
            [("/upgrading/", "Acme - Upgrading"), ("/upgrading/v2/", "Acme - Upgrading to v2")],
            [("/docs/cli", "Acme | The CLI"), ("/docs/cli/dev", "Acme | acme dev")],
            [("/issues/12/comments", "Comments"), ("/issues/13/comments", "Comments")],
            [("/widget/1", "Catalogue"), ("/widget/2", "Catalogue")],
            [("/docs/next/routing", "Routing with Next.js"), ("/docs/routing", "Routing")],
        ] {
            assert_ne!(
                page(path, None, title).family_key,
                page(other_path, None, other_title).family_key,
                "{path}"
            );
        }
    }

    #[test]
    fn a_canonical_url_marks_an_unreleased_version_and_is_ignored_if_it_is_a_front_page() {
        assert!(page("/0.7/a", Some("/0.6/a"), "A").currency < page("/0.5/a", Some("/0.6/a"), "A").currency);
        assert_eq!(page("/docs/a", Some("/"), "A").canonical_key, None);
        assert_eq!(
            page("/docs/index.html", Some("/docs/"), "A").canonical_key,
            Some(page("/docs/", None, "A").url_key)
        );
    }

    #[test]
    fn a_query_names_versions() {
        let named = named_in("Is the v2 like Flask 3.1, version 4 or Postgres 15? Not 127.0.0.1 or latest");
        let named: Vec<_> = named.iter().map(|it| (&*it.label, &*it.product)).collect();
        assert_eq!(named, [("2", ""), ("3.1", "flask"), ("3.1", ""), ("4", ""), ("15", "postgres")]);
        assert!(named_in("HTTP 1.1 with uuid v4 and OAuth 2.0 times out in 1.5 seconds").is_empty());
        assert!(named_in("under the Apache 2.0 licence").is_empty());
    }
}
