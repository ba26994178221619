//! `up`: the database, both sites, an unmetered API, a worker and a crawl, in one process.

mod manual_pages;
mod settings;

use std::{process::ExitCode, time::Duration};

use actix_web::web;
use anyhow::bail;
use serde_json::json;
use settings::Listeners;
use tokio_util::sync::CancellationToken;
use url::Url;
use wuzzy_api_routes::{Api, ApiConfig, origins, serve};
use wuzzy_pipeline::{
    embed::EmbedStage,
    worker::{Worker, WorkerConfig},
};
use wuzzy_store::{Db, indexes::progress, manual, status};

use crate::{
    Context,
    crawl::{self, Job},
    stop,
};

/// A crawl that ends this soon is waited for. During a longer one the page is opened with what it has so far.
const QUICK_CRAWL: Duration = Duration::from_secs(5);
const LOOK_EVERY: Duration = Duration::from_millis(250);

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    crawl: crawl::Flags,
    /// Listen here, whatever HOST says. Anyone who can reach it can search and commission for free
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1")]
    host: String,
}

pub async fn run(context: &Context, arguments: Arguments) -> anyhow::Result<ExitCode> {
    let vars = settings::for_up(&context.vars, &arguments.host)?;
    let (mut config, mut worker_config) = (ApiConfig::from_vars(&vars)?, WorkerConfig::from_vars(&vars)?);
    let job = arguments.crawl.names_seeds().then(|| arguments.crawl.job(context)).transpose()?;
    let Listeners { public, url, admin, admin_url } = Listeners::bind(&vars)?;

    let db = context.db().await?;
    worker_config.crawl.extraction = context.chosen_procedure(&db).await?;
    config.services.embed = context.chosen_model(&db).await?;
    let is_manual = job.is_none() && manual::is_wanted(&mut *db.conn().await?).await?;
    if is_manual {
        manual_pages::store(&db, &url).await?;
    }
    config.services.shows_manual = is_manual;
    config.shows_private = public.local_addr()?.ip().is_loopback();
    if !config.shows_private {
        context.bars.note("Others can reach this address, so pages from folders and logins are not shown.");
    }
    let api = Api::start(config.clone(), db.clone(), None, &context.bars.progress()).await?;
    let embedder = api.services.embedder.clone();
    let stage = EmbedStage::new(db.clone(), config.services.search.clone(), embedder);
    let worker = Worker::new(db.clone(), worker_config, stage.clone(), None);
    let filling = Filling { context, db, stage, url, admin_url, is_manual };

    let api = web::Data::new(api);
    let mut servers = vec![serve(public, origins::public(api.clone(), wuzzy_site::public()))?];
    if let Some(admin) = admin {
        servers.push(serve(admin, origins::admin(api, wuzzy_site::admin()))?);
    }
    let servers: Vec<_> = servers.into_iter().map(|server| (server.handle(), tokio::spawn(server))).collect();

    let stop = stop::on_signal();
    let fill = async { filling.run(job, &stop).await.inspect_err(|_| stop.cancel()) };
    let (filled, ()) = tokio::join!(fill, worker.run(&stop));
    for (handle, server) in servers {
        handle.stop(true).await;
        server.await??;
    }
    filled.map(|()| ExitCode::SUCCESS)
}

/// Crawls and indexes what the search page shows, and tells the user how far that is.
struct Filling<'a> {
    context: &'a Context,
    db: Db,
    stage: EmbedStage,
    url: Url,
    admin_url: Option<Url>,
    is_manual: bool,
}

impl Filling<'_> {
    async fn run(&self, job: Option<Job>, stop: &CancellationToken) -> anyhow::Result<()> {
        let searchable = CancellationToken::new();
        let progress = self.context.bars.progress();
        let crawl_and_index = async {
            if let Some(job) = job {
                self.crawl(job, stop).await?;
            }
            stop.run_until_cancelled(self.stage.index_pending(&progress)).await.transpose()?;
            searchable.cancel();
            anyhow::Ok(())
        };
        let announce = async {
            searchable.run_until_cancelled(self.first_pages()).await.transpose()?;
            self.announce(searchable.is_cancelled())
        };
        tokio::try_join!(crawl_and_index, announce)?;

        if stop.run_until_cancelled(self.stage.run(&progress)).await.transpose()?.is_some() {
            let (pages, chunks) = (self.pages().await?, self.stage.chunks_embedded());
            self.context.bars.clear();
            self.context.bars.note(&format!("Ready: {pages} pages; embedded {chunks} chunks. Ctrl-C stops."));
        }
        Ok(())
    }

    async fn crawl(&self, job: Job, stop: &CancellationToken) -> anyhow::Result<()> {
        let report = job.run(self.context, &self.db, stop).await?;
        self.context.bars.note(&crawl::summary(&report));
        match crawl::why_empty(&report) {
            Some(why) if !report.interrupted => bail!(why),
            _ => Ok(()),
        }
    }

    async fn first_pages(&self) -> anyhow::Result<()> {
        tokio::time::sleep(QUICK_CRAWL).await;
        while self.is_manual || !status::has_chunks(&mut *self.db.conn().await?).await? {
            tokio::time::sleep(LOOK_EVERY).await;
        }
        Ok(())
    }

    async fn pages(&self) -> anyhow::Result<i64> {
        let conn = &mut self.db.conn().await?;
        Ok(match self.is_manual {
            true => progress::totals(conn, manual::INDEX_NUMBER).await?.pages,
            false => status::stored(conn).await?.documents,
        })
    }

    fn announce(&self, is_whole: bool) -> anyhow::Result<()> {
        let Self { url, admin_url, is_manual, .. } = self;
        let admin = admin_url.as_ref().map(|url| format!("Admin:   {url}\n")).unwrap_or_default();
        let remark = match (is_manual, is_whole) {
            (true, _) => "This searches Wuzzy's own manual. To index a site, give its URL to `up`.",
            (false, false) => "Results grow while the crawl goes on.",
            (false, true) => "",
        };
        let mcp_url = url.join("mcp")?;
        let mcp = json!({"mcpServers": {"wuzzy": {"type": "http", "url": mcp_url}}});
        let value = json!({ "url": url, "adminUrl": admin_url, "mcpUrl": mcp_url, "manual": is_manual });
        Ok(self.context.report(&value, || format!("Search:  {url}\n{admin}MCP:     {mcp}\n{remark}"))?)
    }
}
