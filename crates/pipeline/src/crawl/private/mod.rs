//! The crawl of a folder, or of a site behind a login.
//!
//! It shares no queue with other crawls, so none of them can learn of its URLs. A run keeps its own in memory, and
//! looks at every page.

mod folder;
mod login_screen;
mod site;

use std::sync::Arc;

use url::Url;
use wuzzy_crawl::{Miss, PathFilter, Visit};
use wuzzy_net::Progress;
use wuzzy_store::{
    AsyncConnection, StoreError,
    outcomes::{self, Kind, Outcome},
    private, publications,
    sources::{Source, runs},
};

use super::{
    Plan,
    database::{query, stored_url},
    outcomes::of_passing_failures,
    parsers::Fetched,
    placeholders::Visited,
    record::{self, Requester},
    report::{ReasonKind, Report},
    session::Session,
};

/// What one run works with.
struct Run<'a> {
    session: Arc<Session>,
    index_number: i32,
    paths: PathFilter,
    progress: Progress<'a>,
    report: Report,
    /// Of the URLs that were not asked for.
    passed_over: Vec<Outcome>,
    /// URLs that failed for a cause that may pass.
    passing_failures: u64,
    stop_reason: Option<String>,
}

/// Whether the source is a folder, or has a login.
pub(super) fn is_private(source: &Source) -> bool {
    source.login_setting.is_some() || source.url.starts_with("file:")
}

/// Takes the private sources out of a plan, and crawls them one after another.
pub(super) async fn crawl_planned(
    session: &Session,
    plan: &mut Plan,
    progress: Progress<'_>,
) -> Result<Report, StoreError> {
    let (most, mut total) = (plan.max.into_iter().chain(plan.per_host).min(), Report::default());
    for source in Vec::from_iter(plan.sources.extract_if(.., |source| is_private(source))) {
        let (report, stop_reason) = crawl(session, &source, most, progress).await?;
        query!(session.db, |conn| runs::note_by_hand(conn, source.id, stop_reason.as_deref()).await)?;
        total.add(report);
    }
    Ok(total)
}

/// Brings a private source's index up to date, and says why work is left if any is. `most` bounds the requests
/// from each of a site's first URLs.
pub(super) async fn crawl(
    session: &Session,
    source: &Source,
    most: Option<u64>,
    progress: Progress<'_>,
) -> Result<(Report, Option<String>), StoreError> {
    let first = stored_url(&source.url)?;
    let login = source.login_setting.as_deref().map(|setting| session.config.logged_in(setting, &first));
    let mut run = Run {
        session: session.part_with(login.iter().flatten().next().unwrap_or(&session.config)),
        index_number: source.index_number,
        paths: PathFilter::new(&source.include, &source.exclude)
            .map_err(|error| StoreError::Setup(error.to_string()))?,
        progress,
        report: Report::default(),
        passed_over: Vec::new(),
        passing_failures: 0,
        stop_reason: None,
    };
    match login {
        None => run.read_folder(&first).await?,
        Some(Err(error)) => run.halt(&first, error.to_string()),
        Some(Ok(_)) => {
            for start in [&source.url].into_iter().chain(&source.more_urls) {
                run.crawl_site(&stored_url(start)?, most.unwrap_or(u64::MAX)).await?;
            }
        }
    }
    query!(session.db, |conn| outcomes::record(conn, &run.passed_over).await)?;
    Ok((run.report, run.stop_reason.or_else(|| of_passing_failures(run.passing_failures))))
}

impl Run<'_> {
    /// Counts a URL that is not written, and keeps the reason for `status` to tell.
    fn pass_over(&mut self, url: &Url, kind: Kind, reason: String) {
        let count = if kind == Kind::Failed { ReasonKind::Failed } else { ReasonKind::Skipped };
        self.report.count(count, &reason, url.as_str(), 1);
        self.passed_over.push(Outcome::new(private::key_of(url), kind, Some(reason)));
    }

    fn halt(&mut self, url: &Url, reason: String) {
        self.pass_over(url, Kind::Failed, reason.clone());
        self.stop_reason = Some(reason);
    }

    /// The pages that earlier runs found at or below `root`, each with the hash of its last body.
    async fn held_under(&self, root: &Url) -> Result<Vec<(Url, Option<Vec<u8>>)>, StoreError> {
        let held = query!(self.session.db, |conn| private::held_under(conn, self.index_number, root).await)?;
        held.into_iter().map(|page| Ok((stored_url(&page.url)?, page.raw_hash))).collect()
    }

    /// Records visits as those of any crawl are, but under the pages' private keys.
    async fn write(&mut self, visits: Vec<Visit<Fetched>>) -> Result<(), StoreError> {
        self.write_keyed(visits.into_iter().map(keyed).collect()).await
    }

    async fn write_keyed(&mut self, visited: Vec<Visited<Url>>) -> Result<(), StoreError> {
        let (urls, visits): (Vec<_>, Vec<_>) = visited.iter().map(|(url, visit)| (url, visit)).unzip();
        let index_number = self.index_number;
        let all = query!(self.session.db, |conn| {
            conn.transaction(async |conn| {
                let all = record::apply(conn, &visits, Requester::Operator).await?;
                let pages = Vec::from_iter(all.iter().filter_map(|recorded| recorded.document_id));
                publications::join(conn, index_number, &pages).await.map(|()| all)
            })
            .await
        })?;
        for (url, recorded) in urls.into_iter().zip(all) {
            self.report.withdrawn += recorded.withdrawn;
            match recorded.outcome {
                Ok(change) => self.report.count_page(change),
                Err(Miss::Known) => {}
                Err(miss) => {
                    self.passing_failures += u64::from(miss.is_transient());
                    self.report.dead_links += u64::from(miss.is_gone());
                    self.report.count_miss(url, &miss);
                }
            }
        }
        Ok(())
    }
}

/// The URL that was asked for, and its visit under the private keys.
fn keyed(mut visit: Visit<Fetched>) -> Visited<Url> {
    let url = visit.asked;
    (visit.asked, visit.landed) = (private::key_of(&url), private::key_of(&visit.landed));
    if let Ok(fetched) = &mut visit.result {
        fetched.page.url = visit.landed.clone();
    }
    (url, visit)
}
