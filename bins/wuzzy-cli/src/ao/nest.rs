use serde_json::{Value, json};
use wuzzy_ao_tools::{Client, Reader, Results};
use wuzzy_arweave::{Address, Id};
use wuzzy_terminal::one_line;

use crate::Context;

#[derive(clap::Args)]
pub struct Crawl {
    #[arg(allow_hyphen_values = true)]
    nest: Id,
    /// ar://ID, ar://ID/path, ar://name/path, or a bare id. Write ar:// before one that begins with a hyphen
    #[arg(required = true, value_name = "ADDRESS")]
    addresses: Vec<Address>,
}

#[derive(clap::Args)]
pub struct Search {
    #[arg(allow_hyphen_values = true)]
    nest: Id,
    #[arg(required = true)]
    query: Vec<String>,
    /// How many results to show
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..=50), value_name = "N")]
    top_k: u32,
    /// How many results to skip
    #[arg(long, default_value_t = 0, value_name = "N")]
    offset: u32,
}

pub fn crawl(context: &Context, Crawl { nest, addresses }: Crawl) -> anyhow::Result<()> {
    wuzzy_ao_tools::request_crawls(&Client::from_vars(&context.vars)?, &nest, &addresses)?;
    let count = addresses.len();
    Ok(context.report(&json!({"requested": count}), || {
        format!("Requested {count} address(es). `wuzzy-cli ao send {nest} Nest-Info --dry-run` counts what has arrived, and lists what failed.")
    })?)
}

pub fn search(context: &Context, Search { nest, query, top_k, offset }: Search) -> anyhow::Result<()> {
    let results =
        wuzzy_ao_tools::search(&Reader::from_vars(&context.vars)?, &nest, &query.join(" "), top_k, offset)?;
    Ok(context.report(&results, || describe(&results, offset))?)
}

fn describe(results: &Results, offset: u32) -> String {
    let text = |value: &Value| one_line(value.as_str().unwrap_or_default());
    let hits = (u64::from(offset) + 1..).zip(&results.hits).map(|(rank, hit)| {
        let title = text(if hit["Title"].is_null() { &hit["URL"] } else { &hit["Title"] });
        let (url, snippet, hash) =
            (text(&hit["URL"]), text(&hit["Snippet"]), text(&hit["Provenance"]["contentHash"]));
        format!("{rank}. {title}\n   {url}\n   {snippet}\n   contentHash {hash}\n\n")
    });
    format!("{}{} of {} match(es).", hits.collect::<String>(), results.hits.len(), results.total)
}
