//! Running the sources that are due. A run holds a lease, and all its progress is in the frontier, so any worker
//! can take up a run whose own has died.

use std::time::Duration;

use chrono::{DateTime, Utc};
use diesel::dsl::now;
use url::Url;
use uuid::Uuid;

use super::Source;
use crate::{Conn, StoreError, prelude::*, schema::sources, url_leases::LEASE_WANTED};

/// What a run of the source `s` leases, in place of a URL. An index's paid sources spend one balance, so they take turns.
const LEASE_NAME: &str = "CASE WHEN s.is_paid THEN 'index ' || s.index_number ELSE 'source ' || s.id END";

/// A source that is due, or soon will be.
#[derive(Debug, Clone, Queryable)]
pub struct Due {
    pub id: i64,
    /// It changes when the source has run, and whenever its owner gives it more to do.
    pub due_at: DateTime<Utc>,
    pub host: String,
    /// The index's owner.
    pub owner: String,
    /// Until it is both due and not leased. Zero or less: now.
    pub seconds_to_start: f64,
    pub has_login: bool,
}

/// When a source runs again.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Next {
    /// Its round is over. Another begins when its schedule says, if it has one.
    Round,
    /// The round goes on after this wait.
    After(Duration),
    /// Something failed, and the round goes on after this wait.
    Retry(Duration),
    /// The round goes on when the balance has grown.
    TopUp,
}

/// The sources that are due within this time, longest due first: all, or those that one index has paid for.
pub async fn due(conn: &mut Conn, within: Duration, paid_by: Option<i32>) -> Result<Vec<Due>, StoreError> {
    let due = sql!(
        "SELECT id, due_at, split_part(scope, '/', 1), (SELECT owner FROM indexes WHERE number = s.index_number),
                extract(epoch FROM greatest(due_at, (SELECT expires_at FROM url_leases WHERE url = {LEASE_NAME})) - now())::float8,
                login_setting IS NOT NULL
         FROM sources s WHERE due_at <= now() + make_interval(secs => $seconds)
           AND ($paid_by::integer IS NULL OR is_paid AND index_number = $paid_by)
         ORDER BY due_at, id",
        paid_by,
        seconds = within.as_secs_f64(),
    );
    Ok(due.returning::<(BigInt, Timestamptz, Text, Text, Double, Bool)>().load(conn).await?)
}

/// Leases a source if it is still due and free, and begins a round unless it is midway through one.
pub async fn claim(conn: &mut Conn, holder: Uuid, id: i64) -> Result<Option<Source>, StoreError> {
    let claim = sql!(
        "WITH wanted AS (SELECT {LEASE_NAME} AS url FROM sources s WHERE id = $id AND due_at <= now()),
         leased AS ({LEASE_WANTED})
         UPDATE sources SET round_began_at = coalesce(CASE WHEN is_midway THEN round_began_at END, now()),
                            is_midway = true, stop_reason = NULL
         WHERE id = $id AND due_at <= now() AND EXISTS (SELECT FROM leased) RETURNING *",
        holder,
        id,
    );
    Ok(claim.get_result(conn).await.optional()?)
}

/// Ends a claimed run. If the owner has given the source more to do meanwhile, it stays due.
pub async fn end(
    conn: &mut Conn,
    claimed: &Source,
    stop_reason: Option<&str>,
    next: Next,
) -> Result<(), StoreError> {
    let (wait, failed_runs) = match next {
        Next::Round | Next::TopUp => (None, 0),
        Next::After(wait) => (Some(wait), claimed.failed_runs),
        Next::Retry(wait) => (Some(wait), claimed.failed_runs + 1),
    };
    sql!(
        "UPDATE sources
         SET last_run_at = now(), stop_reason = $stop_reason, failed_runs = $failed_runs, is_midway = $is_midway,
             due_at = CASE WHEN $is_midway THEN now() + make_interval(secs => $seconds)
                           ELSE round_began_at + refresh_every END
         WHERE id = $id AND due_at = $due_at",
        id = claimed.id,
        due_at = claimed.due_at,
        is_midway = next != Next::Round,
        seconds = wait.map(|wait| wait.as_secs_f64()),
        stop_reason,
        failed_runs,
    )
    .execute(conn)
    .await?;
    Ok(())
}

/// Notes a run that the operator made by hand. It passes fresh pages over, so it leaves the schedule alone.
pub async fn note_by_hand(conn: &mut Conn, id: i64, stop_reason: Option<&str>) -> Result<(), StoreError> {
    let noted = (sources::last_run_at.eq(now), sources::stop_reason.eq(stop_reason));
    diesel::update(sources::table.find(id)).set(noted).execute(conn).await?;
    Ok(())
}

/// Keeps what a buyer's source covers, and where its URL led if that was found.
pub async fn note_landing(
    conn: &mut Conn,
    id: i64,
    landed: Option<&Url>,
    scope: &str,
) -> Result<(), StoreError> {
    let found = (sources::landed_url.eq(landed.map(Url::as_str)), sources::scope.eq(scope));
    diesel::update(sources::table.find(id)).set(found).execute(conn).await?;
    Ok(())
}
