mod saving;
mod seeds;
mod summary;

use std::{path::PathBuf, process::ExitCode, time::Duration};

use anyhow::{Context as _, bail};
use clap::value_parser;
use serde_json::json;
pub use summary::{summary, why_empty};
use tokio_util::sync::CancellationToken;
use wuzzy_crawl::{CrawlConfig, Seed};
use wuzzy_pipeline::crawl::{self, Plan, Report};
use wuzzy_store::{Db, indexes};

use self::saving::Choices;
use crate::{Context, stop};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    flags: Flags,
    /// Fetch the URLs and sites that this index (id or slug) has paid for, and nothing else
    #[arg(long, value_name = "REF", conflicts_with_all = ["urls", "seeds", "max", "per_host", "all", "max_age", "Choices"])]
    index: Option<String>,
}

/// What to crawl and how much of it.
#[derive(clap::Args)]
pub struct Flags {
    /// Where to start. Each URL's exact host is crawled, and a folder's files become private pages. Without one, seeds.json and the saved sources are
    #[arg(value_name = "URL|FOLDER")]
    urls: Vec<String>,
    /// A file of seeds: JSON like seeds.json, or one URL a line
    #[arg(long, value_name = "FILE")]
    seeds: Option<PathBuf>,
    /// Request at most N URLs, shared fairly between hosts. The next run goes on from there
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    max: Option<u64>,
    /// Request at most N URLs from each host
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    per_host: Option<u64>,
    /// Fetch every page in full, however fresh
    #[arg(long)]
    all: bool,
    /// Ask again for pages last checked more than this long ago [default: 14, or CRAWL_MAX_AGE_DAYS]
    #[arg(long, value_name = "DAYS", value_parser = value_parser!(u64).range(..=36_500))]
    max_age: Option<u64>,
    #[command(flatten)]
    choices: Choices,
}

/// A crawl whose settings and seeds have been checked.
pub struct Job {
    config: CrawlConfig,
    seeds: Vec<Seed>,
    /// No seed was named, so the saved sources run too.
    is_bare: bool,
    choices: Choices,
    /// Without its sources, which the database has a say in.
    plan: Plan,
}

impl Flags {
    /// Whether the command line gives seeds. If not, [`Flags::job`] reads `seeds.json`.
    pub fn names_seeds(&self) -> bool {
        !self.urls.is_empty() || self.seeds.is_some()
    }

    /// Reads the settings and the seeds, before the database is opened.
    pub fn job(&self, context: &Context) -> anyhow::Result<Job> {
        let config = CrawlConfig::from_vars(&context.vars)?;
        self.choices.check(&config)?;
        let seeds = if self.names_seeds() {
            seeds::named(&self.urls, self.seeds.as_deref())
        } else {
            seeds::default()
        };
        let plan = Plan { sources: Vec::new(), max: self.max, per_host: self.per_host, all: self.all };
        let choices = self.choices.clone();
        let mut job = Job { config, seeds: seeds?, is_bare: !self.names_seeds(), choices, plan };
        job.choices.check_seeds(&job.config, &job.seeds)?;
        if let Some(days) = self.max_age {
            job.config.max_age = Duration::from_secs(days * 24 * 60 * 60);
        }
        Ok(job)
    }
}

impl Job {
    /// Saves the sources and crawls them, with a progress bar.
    pub async fn run(
        mut self,
        context: &Context,
        db: &Db,
        stop: &CancellationToken,
    ) -> anyhow::Result<Report> {
        let sources = self.choices.save(context, &mut *db.conn().await?, self.seeds, self.is_bare).await?;
        self.config.extraction = context.chosen_procedure(db).await?;
        let plan = Plan { sources, ..self.plan };
        let report = crawl::discover(db, &self.config, plan, &context.bars.progress(), stop).await;
        context.bars.clear();
        Ok(report?)
    }
}

pub async fn run(context: &Context, arguments: Arguments) -> anyhow::Result<ExitCode> {
    if let Some(reference) = &arguments.index {
        return run_paid(context, reference).await;
    }
    let job = arguments.flags.job(context)?;
    let report = job.run(context, &context.db().await?, &stop::on_signal()).await?;
    context.report(&report, || summary(&report))?;
    if report.interrupted {
        return Ok(stop::INTERRUPTED.into());
    }
    if let Some(why) = why_empty(&report) {
        bail!(why);
    }
    Ok(if report.failed > report.dead_links { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

async fn run_paid(context: &Context, reference: &str) -> anyhow::Result<ExitCode> {
    let (mut config, db) = (CrawlConfig::from_vars(&context.vars)?, context.db().await?);
    let index = indexes::find(&mut *db.conn().await?, reference).await?;
    let index = index.with_context(|| format!("there is no index {reference:?}; give its id or slug"))?;
    config.extraction = context.chosen_procedure(&db).await?;
    let report =
        crawl::fetch_ordered(&db, &config, index.number, &context.bars.progress(), &stop::on_signal())
            .await?;

    let Report { skipped, failed, remaining, reasons, .. } = &report;
    let (indexed, queued) = (report.pages(), report.pages() + skipped + failed + remaining);
    let counts = json!({
        "index": index.slug, "queued": queued, "indexed": indexed, "skipped": skipped, "failed": failed,
        "remaining": remaining, "reasons": reasons,
    });
    let line = format!("queued {queued}  indexed {indexed}  skipped {skipped}  failed {failed}");
    context.report(&counts, || summary::with_details(line, &report))?;
    match why_empty(&report) {
        _ if report.interrupted => Ok(stop::INTERRUPTED.into()),
        Some(why) if queued > 0 => bail!(why),
        _ => Ok(ExitCode::SUCCESS),
    }
}
