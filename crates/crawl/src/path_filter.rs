//! Which paths the operator asked for.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use url::{Position, Url};

use crate::robots::normalise_path;

/// A pattern that cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("the path pattern {pattern:?} {problem}; write it like /docs/ or /v*/api/*.html")]
pub struct PatternError {
    pattern: String,
    problem: String,
}

/// `--include` and `--exclude`: globs over a URL's path, in which `*` matches slashes too.
///
/// A pattern also matches everything below what it names, so `/docs` matches `/docs/a` but not `/docs-old`.
#[derive(Debug, Clone, Default)]
pub struct PathFilter {
    include: GlobSet,
    exclude: GlobSet,
}

impl PathFilter {
    /// With no `include`, everything is included. `exclude` wins.
    pub fn new(include: &[String], exclude: &[String]) -> Result<Self, PatternError> {
        Ok(Self { include: compile(include)?, exclude: compile(exclude)? })
    }

    /// Whether the URL is wanted.
    pub fn wants(&self, url: &Url) -> bool {
        if self.include.is_empty() && self.exclude.is_empty() {
            return true;
        }
        let spellings = [url.path(), &url[Position::BeforePath..Position::AfterQuery]].map(normalise_path);
        let any = |set: &GlobSet| spellings.iter().any(|path| set.is_match(path));
        (self.include.is_empty() || any(&self.include)) && !any(&self.exclude)
    }
}

fn compile(patterns: &[String]) -> Result<GlobSet, PatternError> {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        let refuse = |problem: String| PatternError { pattern: pattern.clone(), problem };
        let typed = pattern.trim();
        if typed.is_empty() || typed.starts_with('^') || typed.ends_with('$') || typed.contains("/.*") {
            return Err(refuse("is empty or a regular expression".to_owned()));
        }
        // A whole URL stands for its path.
        let path =
            typed.split_once("://").map_or(typed, |(_, rest)| rest.find('/').map_or("/", |at| &rest[at..]));
        let root = if path.starts_with(['/', '*']) { "" } else { "/" };
        let stem = format!("{root}{}", encode_literals(path.trim_end_matches('/')));
        for glob in [format!("{stem}/*"), stem] {
            let glob = GlobBuilder::new(&glob)
                .build()
                .map_err(|error| refuse(format!("is wrong ({})", error.kind())))?;
            set.add(glob);
        }
    }
    set.build()
        .map_err(|error| PatternError { pattern: patterns.join(" "), problem: error.kind().to_string() })
}

/// Spells a glob's text as paths are spelt for matching. `?` starts a query here, as it does in a URL.
fn encode_literals(glob: &str) -> String {
    let is_syntax = |c: char| "*[]{}".contains(c);
    let encode = |piece: &str| {
        let text = piece.trim_end_matches(is_syntax);
        normalise_path(text).replace('?', "[?]") + &piece[text.len()..]
    };
    glob.split_inclusive(is_syntax).map(encode).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(path: &str) -> Url {
        format!("http://a.test{path}").parse().unwrap()
    }

    fn filter(include: &str, exclude: &str) -> Result<PathFilter, PatternError> {
        let list = |patterns: &str| patterns.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
        PathFilter::new(&list(include), &list(exclude))
    }

    #[test]
    fn patterns_choose_paths() {
        for (include, exclude, wanted, unwanted) in [
            ("/docs", "", "/docs /docs/ /docs/a/b /docs?x", "/ /docs-old /a/docs /Docs"),
            ("docs/ http://a.test/blog/", "", "/docs/a /blog/b", "/about"),
            ("/docs/*", "/docs/v1/**", "/docs/ /docs/v2/a /docs/v10", "/docs/v1/a /docs/v1/a/b /blog"),
            ("", "/{fr,de} *.pdf */old/*", "/ /en/a /fresh", "/fr /de/a /a/b.pdf /a/old/b"),
            ("/v[2-3]/", "*?print=*", "/v2/a /v3/?page=1", "/v1/a /v2/a?print=1"),
            ("/日本語/", "", "/日本語/a /%e6%97%a5%e6%9c%ac%e8%aa%9e/", "/en/"),
            ("/", "", "/ /a/b", ""),
        ] {
            let filter = filter(include, exclude).unwrap();
            wanted.split_whitespace().for_each(|path| assert!(filter.wants(&url(path)), "{include} {path}"));
            unwanted
                .split_whitespace()
                .for_each(|path| assert!(!filter.wants(&url(path)), "{include} {path}"));
        }
    }

    #[test]
    fn a_pattern_that_would_silently_match_nothing_is_refused() {
        for pattern in ["^/docs", "/docs/.*", "/a$", "/{a,b", "/[a"] {
            assert!(filter(pattern, "").unwrap_err().to_string().contains(pattern), "{pattern}");
        }
    }
}
