//! Which URLs of a host a source wants.

use std::collections::HashSet;

use url::Url;
use wuzzy_crawl::{Limits, PathFilter};
use wuzzy_store::{StoreError, sources::Source};

use crate::crawl::database::stored_url;

/// A source, read.
pub(in crate::crawl) struct Scope {
    pub source: Source,
    /// Never empty, and all of one host.
    pub seeds: Vec<Url>,
    /// Such as `/` or `/docs/`.
    folder: String,
    paths: PathFilter,
}

impl Scope {
    pub fn of(source: Source) -> Result<Self, StoreError> {
        let first = source.landed_url.as_ref().unwrap_or(&source.url);
        let mut seen = HashSet::new();
        let seeds = [first].into_iter().chain(&source.more_urls).filter(|url| seen.insert(*url));
        let paths = PathFilter::new(&source.include, &source.exclude);
        Ok(Self {
            seeds: seeds.map(|url| stored_url(url)).collect::<Result<_, _>>()?,
            folder: source.scope.find('/').map_or("/", |at| &source.scope[at..]).to_owned(),
            paths: paths.map_err(|error| StoreError::Setup(error.to_string()))?,
            source,
        })
    }

    /// How many URLs of the host may be kept track of.
    pub fn most_urls(&self, limits: &Limits) -> u64 {
        self.in_proportion(20_000).min(limits.urls_per_host.into())
    }

    /// How many URLs one run may request.
    pub fn most_requests(&self) -> u64 {
        self.in_proportion(1000)
    }

    /// How many sitemap files one run may read. Each may be five times as large as a page.
    pub fn most_sitemaps(&self) -> u64 {
        self.most_requests() / 10
    }

    /// A URL that gives no page costs a buyer nothing, so the work for one is bounded by the pages that they bought.
    fn in_proportion(&self, at_least: u64) -> u64 {
        self.source.max_pages.map_or(u64::MAX, |pages| at_least + 10 * u64::from(pages.unsigned_abs()))
    }

    /// Whether a URL of the host lies in the source's folder.
    pub fn covers(&self, url: &Url) -> bool {
        is_in_folder(url.path(), &self.folder)
    }

    pub fn wants(&self, url: &Url) -> bool {
        self.covers(url) && self.paths.wants(url)
    }
}

/// `/docs/` holds `/docs` and `/docs/a`, but not `/docs-old`.
pub(in crate::crawl) fn is_in_folder(path: &str, folder: &str) -> bool {
    path.starts_with(folder) || folder.strip_suffix('/') == Some(path)
}

/// A URL that names a file means the folder that it is in. Any other is a folder itself.
pub(in crate::crawl) fn folder_of(url: &Url) -> String {
    const FILES: [&str; 16] = [
        "html", "htm", "xhtml", "php", "asp", "aspx", "jsp", "md", "mdx", "rst", "txt", "xml", "gz", "pdf",
        "json", "yaml",
    ];
    let (parent, name) = url.path().rsplit_once('/').unwrap_or_default();
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension).to_ascii_lowercase();
    match matches!(name, "" | "index") || FILES.contains(&extension.as_str()) {
        true => format!("{parent}/"),
        false => format!("{parent}/{name}/"),
    }
}
