//! The limits that end calendars, filters and other endless sets of URLs.

use std::fmt;

use url::Url;

use crate::{Limits, MAX_URL_BYTES};

const MAX_SEGMENT_REPEATS: usize = 3;

/// The limit that kept a URL out of a crawl.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Trap {
    Depth,
    Length,
    RepeatedSegments,
    QueryVariants,
    UrlsPerHost,
}

impl fmt::Display for Trap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Depth => write!(f, "link depth limit (CRAWL_MAX_DEPTH)"),
            Self::Length => write!(f, "URL length limit ({MAX_URL_BYTES} bytes)"),
            Self::RepeatedSegments => {
                write!(f, "repeated path segment limit ({MAX_SEGMENT_REPEATS} of one name)")
            }
            Self::QueryVariants => {
                write!(f, "limit on query variants of one path (CRAWL_MAX_QUERY_VARIANTS)")
            }
            Self::UrlsPerHost => write!(f, "limit on URLs of one host (CRAWL_MAX_URLS_PER_HOST)"),
        }
    }
}

impl Limits {
    /// The limit, if any, that a link found at this depth breaks by itself. Counting query variants and
    /// a host's URLs is left to whoever keeps them.
    pub fn trap(&self, link: &Url, depth: u32) -> Option<Trap> {
        let mut segments: Vec<&str> = link.path().split('/').skip(1).collect();
        segments.sort_unstable();
        if segments.chunk_by(|a, b| a == b).any(|repeats| repeats.len() > MAX_SEGMENT_REPEATS) {
            Some(Trap::RepeatedSegments)
        } else {
            (depth > self.depth).then_some(Trap::Depth)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::CrawlConfig;

    fn url(path: &str) -> Url {
        format!("http://a.test{path}").parse().unwrap()
    }

    #[test]
    fn traps_are_named() {
        let limits = CrawlConfig::default().limits;
        assert_eq!(limits.trap(&url("/a/b/a/b/a/b/"), limits.depth), None);
        assert_eq!(limits.trap(&url("/a/b/a/b/a/b/a"), 1), Some(Trap::RepeatedSegments));
        assert_eq!(limits.trap(&url("/x////"), 1), Some(Trap::RepeatedSegments));
        assert_eq!(limits.trap(&url("/a"), limits.depth + 1), Some(Trap::Depth));
    }
}
