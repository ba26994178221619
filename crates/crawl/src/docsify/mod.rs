//! docsify sites. Their one HTML page is a shell that shows markdown files, so those are the pages.

mod site;

use std::collections::HashSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use url::Url;
use wuzzy_canonicalize::Format;

pub(crate) use self::site::Site;
use crate::{Download, Fetcher, Miss, Visit};

/// The docsify sites that one crawl has met.
#[derive(Default)]
pub struct DocsifySites(Mutex<Met>);

#[derive(Default)]
struct Met {
    sites: Vec<Site>,
    menus: HashSet<Url>,
}

impl DocsifySites {
    /// Gives a shell, or a file of a site whose shell came earlier, the links that docsify would show with it.
    pub fn add_links(&self, fetcher: &Fetcher, visit: Visit) -> Visit {
        visit.and_then(|mut download| {
            download.docsify_links = self.links(fetcher, &download)?;
            Ok(download)
        })
    }

    fn links(&self, fetcher: &Fetcher, download: &Download) -> Result<Option<Vec<Url>>, Miss> {
        let (site, mut links, menus) = match download.format {
            Format::Html if let Some(site) = Site::of_shell(download) => {
                self.met().sites.push(site.clone());
                let (links, menus) = (site.links_of_shell(&download.body), site.menus());
                (site, links, menus)
            }
            Format::Markdown | Format::Text if let Some(site) = self.site_of(&download.url) => {
                let (links, menus) =
                    (site.links(&download.body, &download.url), site.menus_of(&download.url));
                (site, links, menus)
            }
            _ => return Ok(None),
        };
        for menu in menus.iter().filter(|menu| menu.authority() == download.url.authority()) {
            if !self.met().menus.insert(menu.clone()) {
                continue;
            }
            match fetcher.file(menu) {
                Ok((url, file)) => links.extend(site.links(&file, &url)),
                // The pages that it lists may be linked from nowhere else, so this visit is to be tried again.
                Err(miss) if miss.is_transient() => {
                    self.met().menus.retain(|read| !menus.contains(read));
                    return Err(miss);
                }
                Err(_) => {}
            }
        }
        Ok(Some(links))
    }

    fn site_of(&self, file: &Url) -> Option<Site> {
        let met = self.met();
        let holding = met.sites.iter().filter(|site| file.as_str().starts_with(site.root.as_str()));
        holding.max_by_key(|site| site.root.as_str().len()).cloned()
    }

    fn met(&self) -> MutexGuard<'_, Met> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
