//! When each host may be sent its next request. Times are the database's, so all workers agree on them.

use std::time::Duration;

use diesel::dsl::{IntervalDsl, now};

use crate::{
    Conn, StoreError,
    prelude::*,
    schema::{host_clocks, kept_robots},
};

/// What [`begin_request`] found.
#[derive(Debug, Clone, Copy)]
pub struct Clearance {
    /// Zero if the request may go out now.
    pub wait: Duration,
    /// The host has no gap and has not been busy, so its requests need no bookkeeping.
    pub unspaced: bool,
}

/// Clears a request to the host if `interval` (or its longer `Crawl-delay`) and any pause have passed.
///
/// Until [`end_request`], the host counts as answering five seconds from now. So a worker that dies, or a
/// slow answer, holds the others up no longer than that.
pub async fn begin_request(conn: &mut Conn, host: &str, interval: Duration) -> Result<Clearance, StoreError> {
    loop {
        let clock = sql!(
            "WITH locked AS (SELECT *, greatest(crawl_delay, make_interval(secs => $seconds)) AS gap
                             FROM host_clocks WHERE host = $host FOR UPDATE),
             clock AS (SELECT *, clock_timestamp() AS now FROM locked),
             clearance AS (SELECT gap, now, busy_answers,
                                  greatest(least(coalesce(answered_at, 'epoch'), now) + gap, paused_until, now) - now AS wait
                           FROM clock),
             begun AS (UPDATE host_clocks SET answered_at = now + '5 s' FROM clearance
                       WHERE host = $host AND wait = '0' AND gap > '0')
             SELECT extract(epoch FROM wait)::float8, gap = '0' AND busy_answers = 0 FROM clearance",
            host,
            seconds = interval.as_secs_f64(),
        );
        if let Some((seconds, unspaced)) =
            clock.returning::<(Double, Bool)>().get_result(conn).await.optional()?
        {
            return Ok(Clearance { wait: Duration::from_secs_f64(seconds), unspaced });
        }
        let add = diesel::insert_into(host_clocks::table).values(host_clocks::host.eq(host));
        add.on_conflict_do_nothing().execute(conn).await?;
    }
}

/// Starts the host's gap after an ordinary answer.
pub async fn end_request(conn: &mut Conn, host: &str) -> Result<(), StoreError> {
    let answered = (host_clocks::answered_at.eq(now), host_clocks::busy_answers.eq(0));
    diesel::update(host_clocks::table.find(host)).set(answered).execute(conn).await?;
    Ok(())
}

/// Starts the host's gap, and pauses it. The n-th busy answer in a row takes the n-th of `pauses`, or the
/// last. Answers that come during a pause were asked for before it, and do not count.
pub async fn pause(conn: &mut Conn, host: &str, pauses: &[Duration]) -> Result<(), StoreError> {
    sql!(
        "UPDATE host_clocks SET answered_at = clock_timestamp(),
             (busy_answers, paused_until) = (
                 SELECT n, greatest(paused_until, clock_timestamp() + make_interval(secs => pauses[least(n, cardinality(pauses))]))
                 FROM greatest(1, busy_answers + (paused_until > now() IS NOT TRUE)::integer) n, CAST($seconds AS float8[]) pauses)
         WHERE host = $host",
        host,
        seconds = pauses.iter().map(Duration::as_secs_f64).collect::<Vec<_>>(),
    )
    .execute(conn)
    .await?;
    Ok(())
}

/// Sets the `Crawl-delay` of a host that has just sent its robots.txt, and starts that gap.
pub async fn set_crawl_delay(conn: &mut Conn, host: &str, delay: Duration) -> Result<(), StoreError> {
    sql!(
        "UPDATE host_clocks SET crawl_delay = make_interval(secs => $seconds),
                                answered_at = greatest(answered_at, CASE WHEN $seconds > 0 THEN now() END)
         WHERE host = $host",
        host,
        seconds = delay.as_secs_f64(),
    )
    .execute(conn)
    .await?;
    Ok(())
}

/// Keeps a robots.txt for [`kept_robots()`].
pub async fn keep_robots(conn: &mut Conn, url: &str, file: &[u8]) -> Result<(), StoreError> {
    let fetched = (kept_robots::file.eq(file), kept_robots::fetched_at.eq(now));
    let keep = diesel::insert_into(kept_robots::table).values((kept_robots::url.eq(url), fetched));
    keep.on_conflict(kept_robots::url).do_update().set(fetched).execute(conn).await?;
    Ok(())
}

/// The robots.txt at this URL, if it was kept. With an hour in a worker's memory it stays under a day old.
pub async fn kept_robots(conn: &mut Conn, url: &str) -> Result<Option<Vec<u8>>, StoreError> {
    let recent = kept_robots::fetched_at.gt(now.into_sql::<Timestamptz>() - 23.hours());
    let kept = kept_robots::table.find(url).filter(recent).select(kept_robots::file);
    Ok(kept.get_result(conn).await.optional()?)
}
