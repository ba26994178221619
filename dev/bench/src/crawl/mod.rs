//! Crawling: speed beside Scrapy, memory, re-crawls, paid URLs, and many hosts at the default spacing.

mod hosts;
mod race;
mod timed;

use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// A folder of static HTML with an index.html, such as the `api` folder of Debian's openjdk-17-doc
    folder: PathBuf,
    /// How many URLs each crawler may request
    #[arg(long, default_value_t = 10_000)]
    pages: usize,
    /// How many Scrapy may, if fewer; 0 leaves it out
    #[arg(long)]
    peer_pages: Option<usize>,
}

pub fn run(arguments: Arguments) -> anyhow::Result<()> {
    let Arguments { folder, pages, peer_pages } = arguments;
    anyhow::ensure!(folder.join("index.html").is_file(), "{} has no index.html", folder.display());
    race::run(&folder, pages, peer_pages.unwrap_or(pages))?;
    hosts::run()
}
