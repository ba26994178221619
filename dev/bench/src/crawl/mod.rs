//! Crawling: speed beside Scrapy, memory, re-crawls, paid URLs, and many hosts at the default spacing.

mod hosts;
mod race;

use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// A folder of static HTML with an index.html, such as the `api` folder of Debian's openjdk-17-doc
    folder: PathBuf,
    /// How many URLs each crawler may request
    #[arg(long, default_value_t = 10_000)]
    pages: usize,
    /// Time Wuzzy alone. Scrapy takes most of the run
    #[arg(long)]
    no_scrapy: bool,
}

pub fn run(arguments: Arguments) -> anyhow::Result<()> {
    let Arguments { folder, pages, no_scrapy } = arguments;
    anyhow::ensure!(folder.join("index.html").is_file(), "{} has no index.html", folder.display());
    race::run(&folder, pages, !no_scrapy)?;
    hosts::run()
}
