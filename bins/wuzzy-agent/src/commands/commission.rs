use std::{num::NonZeroUsize, path::PathBuf};

use anyhow::{Context as _, anyhow};
use url::Url;
use wuzzy_client::{Answer, Client, Consent, IndexStatus, Price, Wallet};
use wuzzy_crawl::{CrawlConfig, Fetcher, parse_seed_list};

use super::indexes;
use crate::{Context, input, words};

/// How many URLs are shown with the quote.
const SHOWN: usize = 5;

#[derive(clap::Args)]
pub struct Commission {
    #[command(flatten)]
    order: Order,
    /// The index's name, from which its slug is made [default: the first page's host]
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
        let (client, urls) = (context.client()?, self.order.urls(context)?);
        let commission = wuzzy_client::Commission {
            urls,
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
        let consent = |price| self.order.consent(context, goods, &commission.urls, price);
        self.order.finish(context, &client, client.commission(&commission, consent)?)
    }
}

#[derive(clap::Args)]
pub struct Append {
    /// Your index's slug or id
    index: String,
    #[command(flatten)]
    order: Order,
    /// Fetch the pages again even if they are stored
    #[arg(long)]
    refresh: bool,
}

impl Append {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let (client, urls) = (context.client()?, self.order.urls(context)?);
        let goods = if self.refresh { "A new fetch of" } else { "The addition of" };
        let consent = |price| self.order.consent(context, goods, &urls, price);
        self.order.finish(context, &client, client.append(&self.index, &urls, self.refresh, consent)?)
    }
}

#[derive(clap::Args)]
struct Order {
    /// Pages to fetch
    #[arg(value_name = "URL", value_parser = input::url, required_unless_present_any = ["file", "sitemap"])]
    urls: Vec<Url>,
    /// Take pages from a file: one URL a line, or a JSON list; `-` for stdin
    #[arg(long)]
    file: Vec<PathBuf>,
    /// Take pages from a sitemap: its own URL, a site's, or that of a section of the site
    #[arg(long, value_name = "URL", value_parser = input::url)]
    sitemap: Vec<Url>,
    /// Take only the first N pages
    #[arg(long, value_name = "N")]
    max: Option<NonZeroUsize>,
    /// Pay without asking, within --max-price and --budget
    #[arg(long, short)]
    yes: bool,
    /// Wait until the pages are searchable
    #[arg(long)]
    wait: bool,
}

impl Order {
    fn urls(&self, context: &Context) -> anyhow::Result<Vec<Url>> {
        let mut urls = self.urls.clone();
        for file in &self.file {
            let listed = input::read(file).and_then(|text| Ok(parse_seed_list(text.as_bytes())?));
            urls.extend(listed.with_context(|| file.display().to_string())?);
        }
        for site in &self.sitemap {
            context.bars.update("Reading the sitemap", 0, 0);
            let fetcher = Fetcher::trusting(&CrawlConfig::from_vars(&context.vars)?, &self.sitemap);
            urls.extend(input::sitemap(&fetcher, site)?);
        }
        let mut urls = input::distinct(urls);
        if let Some(max) = self.max.filter(|max| urls.len() > max.get()) {
            context.bars.note(&format!("Taking the first {max} of {} pages.", urls.len()));
            urls.truncate(max.get());
        }
        Ok(urls)
    }

    /// Shows the quote. Only a price that a person has seen may pass the caps, so `--yes` stays within them.
    fn consent(&self, context: &Context, goods: &str, urls: &[Url], price: Price) -> Consent {
        let mut quote = vec![format!("{goods} {}:", words::count(urls.len(), "page"))];
        quote.extend(urls.iter().take(SHOWN).map(|url| format!("  {url}")));
        quote.extend((urls.len() > SHOWN).then(|| format!("  and {} more", urls.len() - SHOWN)));
        let Price { amount, network, pay_to } = price;
        quote.push(format!("costs {amount} in USDC on {network}, to {}.", pay_to.checksummed()));
        quote.push("A page that cannot be fetched is paid for too.".into());
        context.bars.note(&quote.join("\n"));
        if self.yes {
            Consent::WithinCaps
        } else if context.agrees(&format!("Pay {amount}?")) {
            Consent::Confirmed
        } else {
            Consent::Declined
        }
    }

    fn finish(
        &self,
        context: &Context,
        client: &Client,
        mut bought: Answer<IndexStatus>,
    ) -> anyhow::Result<()> {
        let cost = words::cost(bought.paid);
        if self.wait {
            // Said first, so that the buyer has the slug even if the wait is cut short.
            let index = &bought.value.index;
            context
                .bars
                .note(&wuzzy_terminal::one_line(&format!("{cost} Waiting for index {}.", index.slug)));
            let ready = indexes::wait(context, client, &index.id).map_err(|error| {
                anyhow!(
                    "the order is placed, but {error}; follow it with `wuzzy-agent status {} --wait`",
                    index.slug
                )
            })?;
            if let (Some(fields), serde_json::Value::Object(now)) = (bought.json.as_object_mut(), ready.json)
            {
                fields.extend(now);
            }
            bought.value = ready.value;
        }
        Ok(context.report(&bought, || format!("{}\n{cost}", words::status(&bought.value).join("\n")))?)
    }
}
