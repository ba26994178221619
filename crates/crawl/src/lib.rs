//! Decides what may be fetched and when, and reports what came back.
//!
//! A [`Fetcher`] makes every request: under the honest user agent, within robots.txt, spaced by a
//! [`Pacer`], and only to addresses that the guard has checked. It answers with a [`Visit`] and stores
//! nothing. [`PathFilter`] and [`Limits`] say which links are worth following, and a [`SitemapWalk`] lists
//! what a site says it has. Everything here blocks.
//!
//! ```no_run
//! use wuzzy_crawl::{CrawlConfig, Fetcher, parse_url};
//!
//! let page = Fetcher::new(&CrawlConfig::default()).page(&parse_url("https://example.com/guide")?)?;
//! println!("{}", page.content()?.hash);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod alternates;
mod api_viewer;
mod body;
mod bot_key;
mod challenge;
mod config;
mod docsify;
mod fetcher;
mod files;
mod folder;
mod guard;
mod http;
mod llms_txt;
mod login;
mod markdown;
mod meta_refresh;
mod miss;
mod pace;
mod page;
mod path_filter;
mod plain_text;
mod render;
mod robots;
mod robots_cache;
mod seeds;
mod sign_in;
mod sitemap;
mod sitemap_urls;
mod sitemap_walk;
mod trail;
mod transport;
mod traps;
mod urls;

pub use alternates::{is_markdown_url, page_stem};
pub use bot_key::BotKey;
pub use config::{CrawlConfig, Limits};
pub use docsify::DocsifySites;
pub use fetcher::{Fetcher, Hop, Visit};
pub use folder::{is_deleted, list_files, parse_file_url, read_file};
pub use http::Validators;
pub use login::{Login, Logins};
pub use miss::Miss;
pub use pace::{Answer, Clearance, LocalPacer, MAX_PAUSE, MAX_WAIT, Pacer};
pub use page::{Download, MAX_PAGE_BYTES, Page};
pub use path_filter::{PathFilter, PatternError};
pub use render::{NO_CHROMIUM, Renderer};
pub use seeds::{Seed, SeedsError, parse_seed, parse_seed_list, parse_seeds};
pub use sign_in::is_sign_out;
pub use sitemap::SitemapEntry;
pub use sitemap_walk::{SitemapWalk, is_sitemap_url};
pub use traps::Trap;
pub use urls::{Host, MAX_URL_BYTES, UrlError, parse_page_url, parse_url, refuse_private};
