use std::{
    num::{NonZeroU32, NonZeroUsize},
    path::PathBuf,
};

use anyhow::{Context as _, anyhow, ensure};
use url::Url;
use wuzzy_client::{Addition, Wallet};
use wuzzy_crawl::{CrawlConfig, Fetcher, parse_seed_list};

use super::checkout::{Checkout, first_few};
use crate::{Context, bought::Bought, input, words};

/// The pages that a new index of a site pays for, unless --max-pages says otherwise.
const USUAL_MAX_PAGES: u32 = 100;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("pages").args(["urls", "site", "file", "sitemap"]).required(true).multiple(true))]
pub struct Commission {
    #[command(flatten)]
    order: Order,
    /// The index's name, from which its slug is made [default: the host]
    #[arg(long)]
    name: Option<String>,
    /// Keep the index out of the catalog. Whoever knows its slug can still search it
    #[arg(long)]
    unlisted: bool,
    /// Unlisted, and readable only by you and the wallets of --allow
    #[arg(long)]
    private: bool,
    /// Let only you and this wallet read the index. May be repeated
    #[arg(long, value_name = "WALLET", value_delimiter = ',')]
    allow: Vec<Wallet>,
}

impl Commission {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let (client, mut wanted) = (context.client()?, self.order.wanted(context)?);
        if wanted.site.is_some() {
            wanted.max_pages.get_or_insert(USUAL_MAX_PAGES);
        }
        let Addition { urls, site, max_pages, refresh_every, .. } = wanted.clone();
        let commission = wuzzy_client::Commission {
            urls,
            site,
            max_pages,
            refresh_every,
            name: self.name,
            unlisted: self.unlisted || self.private,
            allowlist: (self.private || !self.allow.is_empty()).then_some(self.allow),
        };
        let goods = match (commission.unlisted, commission.allowlist.is_some()) {
            (false, false) => "A public index of",
            (true, false) => "An unlisted index of",
            (false, true) => "A listed index, with an allowlist, of",
            (true, true) => "A private index of",
        };
        let consent = |price| self.order.checkout.consent(context, goods, &wanted, price);
        self.order.checkout.finish(context, &client, client.commission(&commission, consent)?)
    }
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("change").required(true).multiple(true)
    .args(["urls", "site", "file", "sitemap", "max_pages", "refresh_every", "refresh"]))]
pub struct Append {
    /// Your index's slug or id
    index: String,
    #[command(flatten)]
    order: Order,
    /// Fetch the pages again even if they are stored. With none named, the whole index
    #[arg(long)]
    refresh: bool,
}

impl Append {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let client = context.client()?;
        let wanted = Addition { refresh: self.refresh, ..self.order.wanted(context)? };
        let adds_urls = !self.refresh && !wanted.urls.is_empty();
        let held = if adds_urls { client.held(&self.index, &wanted.urls)? } else { Vec::new() };
        let goods = if self.refresh { "A new fetch of" } else { "The addition of" };
        let consent = |price| {
            if !held.is_empty() {
                context.bars.note(&format!(
                    "Warning: the index already holds {} of these, which would be paid for again and, without \
                     --refresh, not fetched again:{}",
                    words::count(held.len(), "page"),
                    first_few(&held)
                ));
            }
            self.order.checkout.consent(context, goods, &wanted, price)
        };
        let order = client.append(&self.index, &wanted, consent)?;
        if self.refresh {
            Bought::forget_all(&context.vars);
        }
        self.order.checkout.finish(context, &client, order)
    }
}

#[derive(clap::Args)]
pub struct TopUp {
    /// Your index's slug or id
    index: String,
    /// The pages to add to its balance. A site that ran out of pages goes on
    pages: NonZeroU32,
    /// Keep them for changes to pages, and let no site grow
    #[arg(long)]
    changes_only: bool,
    #[command(flatten)]
    checkout: Checkout,
}

impl TopUp {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let client = context.client()?;
        let wanted = Addition {
            max_pages: Some(self.pages.get()),
            changes_only: self.changes_only,
            ..Addition::default()
        };
        let consent = |price| self.checkout.consent(context, "A balance for", &wanted, price);
        self.checkout.finish(context, &client, client.append(&self.index, &wanted, consent)?)
    }
}

#[derive(clap::Args)]
struct Order {
    /// Pages to fetch, or with --max-pages or --refresh-every one site
    #[arg(value_name = "URL", value_parser = input::url)]
    urls: Vec<Url>,
    /// Index the pages under this URL, found by its sitemap, llms.txt and links
    #[arg(long, value_name = "URL", value_parser = input::url)]
    site: Option<Url>,
    /// The pages of a site to pay for, 100 for a new index. What is left pays for later changes
    #[arg(long, value_name = "N")]
    max_pages: Option<NonZeroU32>,
    /// Look for changes to a site this often, such as 1d or 2w, or `never`
    #[arg(long, value_name = "TIME")]
    refresh_every: Option<String>,
    /// Take pages from a file: one URL a line, or a JSON list; `-` for stdin
    #[arg(long)]
    file: Vec<PathBuf>,
    /// Take pages from a sitemap: its own URL, a site's, or that of a section of the site
    #[arg(long, value_name = "URL", value_parser = input::url)]
    sitemap: Vec<Url>,
    /// Take only the first N pages of a list or a sitemap
    #[arg(long, value_name = "N")]
    max: Option<NonZeroUsize>,
    #[command(flatten)]
    checkout: Checkout,
}

impl Order {
    fn wanted(&self, context: &Context) -> anyhow::Result<Addition> {
        if self.site.is_none() && self.max_pages.is_none() && self.refresh_every.is_none() {
            return Ok(Addition { urls: self.urls(context)?, ..Addition::default() });
        }
        let mut sites = self.site.iter().chain(&self.urls);
        let site = sites.next().cloned();
        ensure!(
            sites.next().is_none() && self.file.is_empty() && self.sitemap.is_empty() && self.max.is_none(),
            "--site, --max-pages and --refresh-every are for one site, whose pages the service finds; give its URL \
             alone, with no --file, --sitemap or --max"
        );
        let (max_pages, refresh_every) = (self.max_pages.map(NonZeroU32::get), self.refresh_every.clone());
        Ok(Addition { site, max_pages, refresh_every, ..Addition::default() })
    }

    fn urls(&self, context: &Context) -> anyhow::Result<Vec<Url>> {
        let mut urls = self.urls.clone();
        for file in &self.file {
            let listed = input::read(file).and_then(|text| Ok(parse_seed_list(text.as_bytes())?));
            urls.extend(listed.with_context(|| file.display().to_string())?);
        }
        for site in &self.sitemap {
            context.bars.update("Reading the sitemap", 0, 0);
            let fetcher = Fetcher::trusting(&CrawlConfig::from_vars(&context.vars)?, &self.sitemap);
            let pages = input::sitemap(&fetcher, site);
            urls.extend(
                pages.map_err(|error| anyhow!("{error}; --site in place of --sitemap needs no sitemap"))?,
            );
        }
        let mut urls = input::distinct(urls);
        if let Some(max) = self.max.filter(|max| urls.len() > max.get()) {
            context.bars.note(&format!("Taking the first {max} of {} pages.", urls.len()));
            urls.truncate(max.get());
        }
        Ok(urls)
    }
}
