//! A worker's run of one source, and when the source runs next.

use std::{sync::Arc, time::Duration};

use chrono::Utc;
use wuzzy_crawl::{CrawlConfig, Miss};
use wuzzy_store::{
    AsyncConnection, StoreError, outcomes,
    sources::{
        self, Source, deliveries,
        runs::{self, Next},
        summary,
    },
};

use super::landing::land;
use crate::crawl::{
    database::query,
    discovery::{Allowance, Ending, Freshness, Limit, Run, Scope, crawl_one, fetcher_for},
    outcomes::{missed, of_passing_failures},
    private,
    report::{ReasonKind, Report},
    session::Session,
};

/// After the attempts within a run, a failure that may pass is tried in five more runs, over some five hours.
const RETRIES: u32 = 5;
const FIRST_RETRY_STEP: u32 = 5;
/// The rest after a fault of our own.
const REST: Duration = Duration::from_secs(60);

/// Why a run ended with work left, if it did, and what follows.
type Verdict = (Option<String>, Next);

/// Runs the source, unless another worker has it, until it has nothing more to do or the session stops.
pub(super) async fn take(session: Arc<Session>, id: i64) -> Result<Report, StoreError> {
    let turn = async {
        let Some(source) = query!(session.db, |conn| runs::claim(conn, session.holder, id).await)? else {
            return Ok(Report::default());
        };
        let outcome = crawl(&session, source.clone()).await;
        let (reason, next) = match &outcome {
            _ if session.stop.is_cancelled() => (None, Next::After(Duration::ZERO)),
            Ok((_, verdict)) => verdict.clone(),
            Err(_) => (Some("the worker met a fault, and will try again".to_owned()), Next::After(REST)),
        };
        let siblings = query!(session.db, |conn| {
            conn.transaction(async |conn| {
                if source.is_paid {
                    deliveries::bill_checks(conn, &source).await?;
                }
                runs::end(conn, &source, reason.as_deref(), next).await?;
                sources::of_index(conn, source.index_number).await
            })
            .await
        })?;
        tracing::info!(url = source.url, reason, "ran the source {}", source.url);
        match outcome {
            // Its index was deleted under it.
            Err(_) if siblings.is_empty() => Ok(Report::default()),
            outcome => outcome.map(|(report, _)| report),
        }
    };
    session.holding_leases(turn).await
}

async fn crawl(session: &Arc<Session>, mut source: Source) -> Result<(Report, Verdict), StoreError> {
    if private::is_private(&source) {
        let (report, stop_reason) = private::crawl(session, &source, None, &|_, _, _| {}).await?;
        let verdict =
            stop_reason.map_or((None, Next::Round), |reason| retry(&session.config, &source, reason));
        return Ok((report, verdict));
    }
    let fetcher = fetcher_for(session, &[Scope::of(source.clone())?]);
    let (mut allowance, mut first_visit) = (None, None);
    if source.is_paid {
        let allowed = query!(session.db, |conn| Allowance::of(conn, &source).await)?;
        if allowed.limit() == Some(Limit::Balance) {
            return Ok((Report::default(), at_limit(Limit::Balance)));
        }
        allowance = Some(allowed);
        if source.landed_url.is_none() {
            first_visit = land(session, &fetcher, &mut source).await?;
        }
    }
    // Until it is known where the URL leads, it is not known which pages the buyer means.
    if let Some(Err(miss)) = first_visit.as_ref().map(|visit| &visit.result)
        && miss.is_transient()
    {
        let mut report = Report::default();
        if !matches!(miss, Miss::Interrupted(_)) {
            let outcome = [missed(&source.url, miss)];
            query!(session.db, |conn| outcomes::record(conn, &outcome).await)?;
            report.count(ReasonKind::Failed, &miss.to_string(), &source.url, miss.is_failure().into());
        }
        return Ok((report, halted(&session.config, &source, miss)));
    }

    let every = source.refresh_every.and_then(|every| every.to_std().ok());
    let freshness = Freshness {
        stale_before: source.round_began_at.unwrap_or_else(Utc::now),
        reusable_after: Some(Utc::now() - session.config.max_age.min(every.unwrap_or(Duration::MAX))),
        sends_validators: true,
    };
    let run =
        Run::new(Arc::clone(session), fetcher, vec![Scope::of(source.clone())?], freshness, first_visit);
    let (report, ending) = crawl_one(run, allowance).await?;
    let mut verdict = judge(&session.config, &source, &ending);
    if verdict.0.is_none()
        && report.pages() == 0
        && query!(session.db, |conn| summary::of(conn, &source).await)?.pages == 0
    {
        let cause = report.reasons.first().map(|first| format!(": {}: {}", first.example, first.reason));
        verdict.0 = Some(format!("no page could be stored{}", cause.unwrap_or_default()));
    }
    Ok((report, verdict))
}

fn judge(config: &CrawlConfig, source: &Source, ending: &Ending) -> Verdict {
    let limit = ending.limit.filter(|_| ending.remaining > 0);
    match (&ending.halt, limit) {
        (_, Some(Limit::Balance)) => at_limit(Limit::Balance),
        (Some(miss), _) => halted(config, source, miss),
        (None, Some(limit)) => at_limit(limit),
        _ if ending.remaining > 0 => (Some("too many of its URLs gave no page".to_owned()), Next::Round),
        _ if let Some(reason) = of_passing_failures(ending.passing_failures) => retry(config, source, reason),
        _ => (None, Next::Round),
    }
}

fn at_limit(limit: Limit) -> Verdict {
    let (reason, next) = match limit {
        Limit::Balance => ("the balance is spent; top it up to go on", Next::TopUp),
        Limit::MaxPages => ("the site has more pages than maxPages; top up to index more", Next::Round),
        Limit::PageCap => ("the index has reached its page cap", Next::Round),
    };
    (Some(reason.to_owned()), next)
}

fn halted(config: &CrawlConfig, source: &Source, miss: &Miss) -> Verdict {
    match miss {
        Miss::Deferred(wait) => (Some(miss.to_string()), Next::After(*wait)),
        _ if miss.is_transient() => retry(config, source, format!("the site is not answering: {miss}")),
        _ => (Some(miss.to_string()), Next::Round),
    }
}

/// A page that keeps failing must not put off the next round.
fn retry(config: &CrawlConfig, source: &Source, reason: String) -> Verdict {
    let failed_runs = u32::from(source.failed_runs.unsigned_abs());
    let wait = config.backoff(FIRST_RETRY_STEP + failed_runs);
    let next_round = source.round_began_at.zip(source.refresh_every).map(|(began, every)| began + every);
    match failed_runs < RETRIES && next_round.is_none_or(|round| Utc::now() + wait < round) {
        true => (Some(format!("{reason}; it will be tried again")), Next::Retry(wait)),
        false => (Some(reason), Next::Round),
    }
}
