//! One site with no spacing: Wuzzy, then Scrapy, then Wuzzy again.

use std::{fs, path::Path};

use anyhow::ensure;
use serde_json::{Value, json};
use wuzzy_testkit::{Site, Wuzzy, repository, tools};

use crate::measure::{rounded, table};
use crate::timed::{self, Spent};

const PEER: [&str; 2] = ["scrapy==2.20.0", "readability-lxml==0.9"];
/// The most that one index may hold by default.
const PAID_URLS: usize = 1000;

struct Lap {
    name: String,
    pages: u64,
    spent: Spent,
}

impl Lap {
    fn per_second(&self) -> f64 {
        self.pages as f64 / self.spent.wall.as_secs_f64()
    }

    fn per_cpu_second(&self) -> f64 {
        self.pages as f64 / (self.spent.cpu + self.spent.database_cpu).as_secs_f64()
    }

    fn row(&self) -> Vec<String> {
        let Spent { wall, cpu, database_cpu, peak_bytes } = self.spent;
        let seconds = [wall, cpu, database_cpu].map(|time| time.as_secs_f64());
        let figures = seconds.into_iter().chain([self.per_second(), peak_bytes as f64 / 1e6]).map(rounded);
        [self.name.clone(), self.pages.to_string()].into_iter().chain(figures).collect()
    }
}

pub fn run(folder: &Path, pages: usize, with_scrapy: bool) -> anyhow::Result<()> {
    let site = Site::of_folder(folder);
    let start = site.url("/index.html");
    let crawl = |name: &str, wuzzy: &Wuzzy, max: usize, more: &[&str]| {
        lap(name, wuzzy, &[&["crawl", &start, "--max", &max.to_string()], more].concat())
    };
    let mut laps = vec![crawl("Wuzzy, a tenth", &unspaced(), pages.div_ceil(10), &[])?];
    laps.push(crawl("Wuzzy, first run", &unspaced(), pages, &[])?);
    let peer = with_scrapy.then(|| scrapy(&start, pages)).transpose()?;
    let wuzzy = unspaced();
    laps.push(crawl("Wuzzy, second run", &wuzzy, pages, &[])?);
    let slower = |rate: fn(&Lap) -> f64| rate(&laps[1]).min(rate(&laps[2]));
    let ratios = peer
        .as_ref()
        .map(|peer| [Lap::per_second, Lap::per_cpu_second].map(|rate| slower(rate) / rate(peer)));
    laps.extend(peer);

    lap("the rest of the site", &wuzzy, &["crawl", &start])?;
    laps.push(lap("Wuzzy again, all fresh", &wuzzy, &["crawl", &start])?);
    laps.push(crawl("Wuzzy again, `--all`", &wuzzy, pages, &["--all"])?);
    laps.push(paid(&site)?);

    let header = ["Crawl", "Pages", "Wall s", "CPU s", "Postgres CPU s", "Pages a second", "Peak MB"];
    table("One site, no spacing", &header, &laps.iter().map(Lap::row).collect::<Vec<_>>());
    if let Some([wall, cpu]) = ratios {
        let (wall, cpu) = (rounded(wall), rounded(cpu));
        println!(
            "\nWuzzy's slower run: {wall} times Scrapy's speed, and {cpu} times per CPU second, Postgres included."
        );
    }
    Ok(())
}

fn unspaced() -> Wuzzy {
    let mut wuzzy = timed::installation();
    wuzzy.set("CRAWL_MIN_HOST_INTERVAL_MS", "0");
    wuzzy
}

fn lap(name: &str, wuzzy: &Wuzzy, arguments: &[&str]) -> anyhow::Result<Lap> {
    eprintln!("{name}");
    let (spent, report) = timed::cli(wuzzy, arguments)?;
    let counts = ["created", "changed", "unchanged", "fresh", "indexed"];
    let pages = counts.iter().filter_map(|count| report.get(count).and_then(Value::as_u64)).sum();
    Ok(Lap { name: name.to_owned(), pages, spent })
}

fn scrapy(start: &str, pages: usize) -> anyhow::Result<Lap> {
    eprintln!("Scrapy");
    let (bin, folder) = (tools::python("crawl", &PEER), tempfile::tempdir()?);
    let output = folder.path().join("pages.jsonl");
    let mut spider = tools::command(&bin, "python");
    spider.arg(repository("dev/peers/crawl/spider.py")).args([start, &pages.to_string()]).arg(&output);
    let (spent, run) = timed::process(&mut spider)?;
    run.succeeds();
    let pages = fs::read_to_string(output)?.lines().count() as u64;
    Ok(Lap { name: "Scrapy with readability-lxml".to_owned(), pages, spent })
}

/// Orders pages that the crawls above asked for, in a new store.
fn paid(site: &Site) -> anyhow::Result<Lap> {
    let mut urls: Vec<String> = site.requests().iter().map(|seen| site.url(&seen.path)).collect();
    urls.retain(|url| url.ends_with(".html"));
    urls.sort();
    urls.dedup();
    let sample: Vec<&String> = urls.iter().step_by(urls.len().div_ceil(PAID_URLS)).collect();
    let mut wuzzy = unspaced();
    wuzzy.set("X402_ENABLED", "false").set("WUZZY_ALLOW_PRIVATE", "true");
    let order = json!({ "name": "paid", "urls": sample, "owner": format!("0x{}", "1".repeat(40)) });
    let answer = wuzzy.api().post("/indexes", &order);
    ensure!(answer.status == 201, "the order was refused: {}", answer.text);
    lap("Wuzzy, paid URLs", &wuzzy, &["crawl", "--index", "paid"])
}
