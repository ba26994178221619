//! Gets a private page again the way that it was first got: from its file, or with its source's login.

use url::Url;
use wuzzy_canonicalize::{Extraction, Format};
use wuzzy_client::recheck::{self, Live, RecheckError};
use wuzzy_crawl::{CrawlConfig, Fetcher, Miss, read_file};
use wuzzy_eas::Receipt;
use wuzzy_settings::SettingError;
use wuzzy_store::sources::Source;

/// Why nothing can be said about a page.
#[derive(Debug, thiserror::Error)]
pub(super) enum Unchecked {
    #[error(transparent)]
    Page(#[from] RecheckError),
    #[error(transparent)]
    Login(#[from] SettingError),
    #[error("the page is behind a login, and no saved source names one for it; crawl it again with --login")]
    NoSource,
}

/// Blocks.
pub(super) fn recheck(
    config: &CrawlConfig,
    sources: &[Source],
    url: &Url,
    receipt: &Receipt,
    format: Option<Format>,
) -> Result<Live, Unchecked> {
    if url.scheme() == "file" {
        return Ok(match read_file(url, Extraction::Document) {
            Err(Miss::Deleted) => Live::Gone,
            file => recheck::compare(&file.map_err(RecheckError::from)?, receipt, format)?,
        });
    }
    let is_its_site =
        |source: &&Source| Url::parse(&source.url).is_ok_and(|site| site.origin() == url.origin());
    let setting = sources.iter().filter(is_its_site).find_map(|source| source.login_setting.as_deref());
    let config = config.logged_in(setting.ok_or(Unchecked::NoSource)?, url)?;
    Ok(recheck::recheck(&Fetcher::trusting(&config, std::slice::from_ref(url)), receipt, format)?)
}
