//! The worker: does whatever is pending, with no operator.
//!
//! Its stages run side by side, so a long spell of embedding never delays a paid crawl. Each looks for work
//! when it is announced, and now and then in case an announcement was missed.

use std::{fmt::Display, time::Duration};

use serde::Serialize;
use tokio::{sync::watch, time::Instant};
use tokio_util::sync::CancellationToken;
use wuzzy_canonicalize::Extraction;
use wuzzy_crawl::CrawlConfig;
use wuzzy_net::Progress;
use wuzzy_retrieval::SearchError;
use wuzzy_settings::{SettingError, Vars};
use wuzzy_store::{Db, StoreError, choices, work::Listener};

use crate::{
    attest::{self, AttestError, Attester},
    crawl::{self, PaidCrawl, Upkeep},
    embed::{EmbedReport, EmbedStage},
};

const FIRST_REST: Duration = Duration::from_millis(250);
/// The longest rest after a fault, and so about how soon work resumes once the fault has cleared.
const LONGEST_REST: Duration = Duration::from_secs(5);
/// Attesting waits for this much quiet, or for its sweep: one transaction for each page would waste gas.
const QUIET_BEFORE_ATTESTING: Duration = Duration::from_secs(2);

/// The worker's settings.
#[derive(Debug, Clone)]
pub struct WorkerConfig {
    pub crawl: CrawlConfig,
    /// How often to look for crawling and embedding that nobody announced.
    pub sweep: Duration,
    /// The longest that a pending attestation waits.
    pub attest_sweep: Duration,
}

impl WorkerConfig {
    /// Reads the crawler's settings, `CRAWL_SWEEP_INTERVAL_MS` and `ATTEST_SWEEP_INTERVAL_MS`.
    pub fn from_vars(vars: &Vars) -> Result<Self, SettingError> {
        let interval = |name| vars.number(name, 60_000, 50..=86_400_000).map(Duration::from_millis);
        Ok(Self {
            crawl: CrawlConfig::from_vars(vars)?,
            sweep: interval("CRAWL_SWEEP_INTERVAL_MS")?,
            attest_sweep: interval("ATTEST_SWEEP_INTERVAL_MS")?,
        })
    }
}

/// What [`Worker::drain`] did. A stage that did not run is `None`.
#[derive(Debug, Clone, Serialize)]
pub struct WorkReport {
    pub crawl: crawl::Report,
    pub embed: Option<EmbedReport>,
    pub attest: Option<attest::Report>,
}

/// Why [`Worker::drain`] could not finish.
#[derive(Debug, thiserror::Error)]
pub enum WorkerError {
    #[error(transparent)]
    Crawl(#[from] StoreError),
    #[error(transparent)]
    Embed(#[from] SearchError),
    #[error(transparent)]
    Attest(#[from] AttestError),
}

/// Any number may run on one database.
pub struct Worker {
    db: Db,
    config: WorkerConfig,
    embed: EmbedStage,
    attester: Option<Attester>,
}

impl Worker {
    /// It attests only if it is given an attester.
    pub fn new(db: Db, config: WorkerConfig, embed: EmbedStage, attester: Option<Attester>) -> Self {
        Self { db, config, embed, attester }
    }

    /// Does what is due now, stage by stage, and returns.
    pub async fn drain(
        &self,
        progress: Progress<'_>,
        stop: &CancellationToken,
    ) -> Result<WorkReport, WorkerError> {
        let upkeep = Upkeep::new(&self.db, &self.config.crawl, stop);
        let forbidden = upkeep.recheck_robots().await?;
        let mut crawl = crawl::fetch_paid(&self.db, &self.config.crawl, None, progress, stop).await?;
        crawl.add(upkeep.schedule().drain().await?);
        crawl.withdrawn += forbidden;
        crawl.derived += upkeep.tend_captures().await?;
        let embed = stop.run_until_cancelled(self.embed.run(progress)).await.transpose()?;
        let mut report = WorkReport { crawl, embed, attest: None };
        if let Some(attester) = &self.attester {
            let options = attest::Options { wait_for_lock: true, ..Default::default() };
            let attesting = attest::run(&self.db, attester, options, progress);
            report.attest = stop.run_until_cancelled(attesting).await.transpose()?;
        }
        Ok(report)
    }

    /// Works until `stop` is cancelled. A stage that fails is logged, rested and started again.
    pub async fn run(&self, stop: &CancellationToken) {
        // It follows the store's procedure, or two workers would undo each other's snapshots without end.
        let procedure = watch::Sender::new(self.config.crawl.extraction);
        while !stop.is_cancelled() {
            let (mut changes, turn) = (procedure.subscribe(), stop.child_token());
            let config = CrawlConfig { extraction: *changes.borrow(), ..self.config.crawl.clone() };
            let end_turn = async {
                turn.run_until_cancelled(changes.changed()).await;
                turn.cancel();
            };
            tokio::join!(self.run_stages(&config, &procedure, &turn), end_turn);
        }
    }

    async fn run_stages(
        &self,
        config: &CrawlConfig,
        procedure: &watch::Sender<Extraction>,
        stop: &CancellationToken,
    ) {
        let [announced, indexed, embedded] = [(); 3].map(watch::Sender::new);
        let upkeep = Upkeep::new(&self.db, config, stop);
        // These may be dropped at any point. Crawling first writes what it has and gives up its leases.
        let after_crawling = async {
            tokio::join!(
                persist("listening for work", stop, || self.listen(&announced)),
                persist("checking robots.txt", stop, || self.recheck_robots(&upkeep, announced.subscribe())),
                persist("tending captures", stop, || self.tend_captures(&upkeep, procedure)),
                persist("indexing", stop, || self.index(announced.subscribe(), &indexed)),
                persist("embedding", stop, || self.embed(indexed.subscribe(), &embedded)),
                self.attest(embedded.subscribe()),
            )
        };
        tokio::join!(
            persist("crawling", stop, || self.crawl(config, announced.subscribe(), stop)),
            persist("running sources", stop, || upkeep
                .schedule()
                .run(announced.subscribe(), self.config.sweep)),
            stop.run_until_cancelled(after_crawling)
        );
    }

    async fn listen(&self, announced: &watch::Sender<()>) -> Result<(), StoreError> {
        let mut listener = Listener::start(&self.db).await?;
        loop {
            // The first of these covers the time when nobody was listening.
            announced.send_replace(());
            listener.wait(self.config.sweep).await?;
        }
    }

    async fn crawl(
        &self,
        config: &CrawlConfig,
        mut wake: watch::Receiver<()>,
        stop: &CancellationToken,
    ) -> Result<(), StoreError> {
        PaidCrawl::new(&self.db, config, None, stop).run(&mut wake, self.config.sweep, |_| false).await
    }

    async fn recheck_robots(&self, upkeep: &Upkeep, mut wake: watch::Receiver<()>) -> Result<(), StoreError> {
        loop {
            upkeep.recheck_robots().await?;
            // A running crawl announces work many times a second.
            tokio::time::sleep(FIRST_REST).await;
            let _ = tokio::time::timeout(self.config.sweep, wake.changed()).await;
        }
    }

    async fn tend_captures(
        &self,
        upkeep: &Upkeep,
        procedure: &watch::Sender<Extraction>,
    ) -> Result<(), StoreError> {
        loop {
            let chosen = choices::procedure(&mut *self.db.conn().await?).await?;
            if chosen != *procedure.borrow() {
                tracing::info!("the store has changed to the {chosen} procedure, and this worker follows");
                procedure.send_replace(chosen);
                return Ok(());
            }
            let pages = upkeep.tend_captures().await?;
            if pages > 0 {
                tracing::info!(pages, "read {pages} stored page(s) again, by the {chosen} procedure");
            }
            tokio::time::sleep(self.config.sweep).await;
        }
    }

    async fn index(
        &self,
        mut wake: watch::Receiver<()>,
        indexed: &watch::Sender<()>,
    ) -> Result<(), SearchError> {
        loop {
            // Beside a running crawl this may not end for long, so embedding hears of each batch.
            self.embed.index_pending(&|_, _, _| indexed.send_replace(())).await?;
            indexed.send_replace(());
            let _ = tokio::time::timeout(self.config.sweep, wake.changed()).await;
        }
    }

    async fn embed(
        &self,
        mut wake: watch::Receiver<()>,
        embedded: &watch::Sender<()>,
    ) -> Result<(), SearchError> {
        loop {
            while self.embed.embed_batch().await?.is_some() {}
            embedded.send_replace(());
            self.embed.maintain().await?;
            let _ = wake.changed().await;
        }
    }

    /// After a failure it waits for the next sweep or the next work, to spare the chain's node.
    async fn attest(&self, mut wake: watch::Receiver<()>) {
        let Some(attester) = &self.attester else { return };
        loop {
            match attest::run(&self.db, attester, attest::Options::default(), &|_, _, _| {}).await {
                Ok(report) if report.documents > 0 => tracing::info!(pages = report.documents, "attested"),
                Ok(_) | Err(AttestError::Busy) => {}
                Err(error) => tracing::warn!(%error, "attesting failed, and will be tried again"),
            }
            let lull = async {
                let _ = wake.changed().await;
                while let Ok(Ok(())) = tokio::time::timeout(QUIET_BEFORE_ATTESTING, wake.changed()).await {}
            };
            let _ = tokio::time::timeout(self.config.attest_sweep, lull).await;
        }
    }
}

/// Starts `stage` again whenever it fails, until it returns or `stop` is cancelled.
async fn persist<F, E>(name: &str, stop: &CancellationToken, stage: impl Fn() -> F)
where
    F: Future<Output = Result<(), E>>,
    E: Display,
{
    let (mut rest, mut last_error) = (FIRST_REST, String::new());
    loop {
        let began = Instant::now();
        let Err(error) = stage().await.map_err(|error| error.to_string()) else { return };
        if began.elapsed() > LONGEST_REST {
            (rest, last_error) = (FIRST_REST, String::new());
        }
        if error != last_error {
            tracing::warn!(%error, "{name} failed, and will be tried again");
        }
        if stop.run_until_cancelled(tokio::time::sleep(rest)).await.is_none() {
            return;
        }
        (rest, last_error) = (LONGEST_REST.min(rest * 2), error);
    }
}
