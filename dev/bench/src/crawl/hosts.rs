//! Many hosts at the default spacing, as their servers see it.

use std::time::Duration;

use anyhow::ensure;
use wuzzy_testkit::{Reply, Site, article};

use crate::measure::{percentile, rounded, table};
use crate::timed;

const HOSTS: usize = 50;
const PAGES: usize = 20;
const SPACING: Duration = Duration::from_millis(250);

pub fn run() -> anyhow::Result<()> {
    let rows = [1, HOSTS].into_iter().map(crawl).collect::<anyhow::Result<Vec<_>>>()?;
    let header = [
        "Hosts",
        "Pages",
        "Wall s",
        "CPU s",
        "Postgres CPU s",
        "Shortest gap ms",
        "Median gap ms",
        "Peak MB",
    ];
    table("Default spacing", &header, &rows);
    Ok(())
}

fn crawl(hosts: usize) -> anyhow::Result<Vec<String>> {
    let sites: Vec<Site> = (0..hosts).map(|_| site()).collect();
    let seeds: Vec<String> = sites.iter().map(|site| site.url("/")).collect();
    let arguments: Vec<&str> = ["crawl"].into_iter().chain(seeds.iter().map(String::as_str)).collect();
    let (spent, report) = timed::cli(&timed::installation(), &arguments)?;

    let gaps_of =
        |site: &Site| site.requests().windows(2).map(|pair| pair[1].at - pair[0].at).collect::<Vec<_>>();
    let gaps: Vec<Duration> = sites.iter().flat_map(gaps_of).collect();
    ensure!(gaps.iter().all(|gap| *gap >= SPACING), "a host saw two requests within {SPACING:?}");
    let gaps: Vec<f64> = gaps.iter().map(|gap| gap.as_secs_f64() * 1e3).collect();
    let seconds = [spent.wall, spent.cpu, spent.database_cpu].map(|time| time.as_secs_f64());
    let figures = seconds.into_iter().chain([
        percentile(&gaps, 0),
        percentile(&gaps, 50),
        spent.peak_bytes as f64 / 1e6,
    ]);
    Ok([hosts.to_string(), report["created"].to_string()].into_iter().chain(figures.map(rounded)).collect())
}

fn site() -> Site {
    let site = Site::start();
    let links: String = (1..PAGES).map(|page| format!("<a href=/{page}>{page}</a> ")).collect();
    site.serve("/robots.txt", Reply::status(404)).serve("/sitemap.xml", Reply::status(404));
    site.serve("/llms.txt", Reply::status(404));
    site.otherwise(move |seen| Reply::html(article(&seen.path, &links)));
    site
}
