//! Agreeing to an order's price, and waiting for its pages.

use anyhow::{anyhow, ensure};
use url::Url;
use wuzzy_client::{Addition, Answer, Client, Consent, IndexStatus, Price};

use super::indexes;
use crate::{Context, words};

/// How many URLs of a list are shown.
const SHOWN: usize = 5;
const URL_TERMS: &str = "A page that cannot be fetched is paid for too.";
const BALANCE_TERMS: &str =
    "A page that cannot be fetched costs nothing. What is left pays for later changes, and is not refunded.";

#[derive(clap::Args)]
pub struct Checkout {
    /// Pay without asking, within --max-price and --budget
    #[arg(long, short)]
    yes: bool,
    /// Wait until the pages are searchable
    #[arg(long)]
    wait: bool,
}

impl Checkout {
    /// Shows the quote. Only a price that a person has seen may pass the caps, so `--yes` stays within them.
    pub fn consent(&self, context: &Context, goods: &str, wanted: &Addition, price: Price) -> Consent {
        let (pages, terms) = match (wanted.max_pages, &wanted.urls[..]) {
            (Some(pages), _) => {
                let under = wanted.site.as_ref().map(|site| format!(" under {site}")).unwrap_or_default();
                let again = if wanted.refresh { ", and of any that you listed," } else { "" };
                (format!("up to {}{under}{again}", words::count(pages as usize, "page")), BALANCE_TERMS)
            }
            (None, []) => ("every page that you ordered by URL".to_owned(), URL_TERMS),
            (None, urls) => (format!("{}:{}", words::count(urls.len(), "page"), first_few(urls)), URL_TERMS),
        };
        let Price { amount, network, pay_to } = price;
        let pay_to = pay_to.checksummed();
        context
            .bars
            .note(&format!("{goods} {pages}\ncosts {amount} in USDC on {network}, to {pay_to}.\n{terms}"));
        if self.yes {
            Consent::WithinCaps
        } else if context.agrees(&format!("Pay {amount}?")) {
            Consent::Confirmed
        } else {
            Consent::Declined
        }
    }

    pub fn finish(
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
        context.report(&bought, || format!("{}\n{cost}", words::status(&bought.value).join("\n")))?;
        let site_gave_nothing = self.wait && bought.value.is_empty() && bought.value.balance.is_some();
        ensure!(
            !site_gave_nothing,
            "the index has no page; spend its balance on another URL with `wuzzy-agent append {} --site URL`",
            bought.value.index.slug
        );
        Ok(())
    }
}

/// The first URLs, each on a new line.
pub fn first_few(urls: &[Url]) -> String {
    let shown = urls.iter().take(SHOWN).map(|url| format!("\n  {url}"));
    shown.chain((urls.len() > SHOWN).then(|| format!("\n  and {} more", urls.len() - SHOWN))).collect()
}
