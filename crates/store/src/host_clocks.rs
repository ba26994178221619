//! When each host may be sent its next request. Times are the database's, so all workers agree on them.

use std::time::Duration;

use crate::{Conn, StoreError, sql};

/// What [`take_turn`] found.
#[derive(Debug, Clone, Copy)]
pub struct Turn {
    /// Zero if the turn is now the caller's.
    pub wait: Duration,
    /// The host has no gap and has not been busy, so it has no turns to keep.
    pub unspaced: bool,
}

/// Takes the host's turn if `interval` (or its longer `Crawl-delay`) and any pause have passed.
///
/// Until [`end_turn`], the host counts as answering five seconds from now. So a worker that dies, or a
/// slow answer, holds the others up no longer than that.
pub async fn take_turn(conn: &mut Conn, host: &str, interval: Duration) -> Result<Turn, StoreError> {
    loop {
        let clock = sql("
            WITH locked AS (SELECT *, greatest(crawl_delay, make_interval(secs => $2)) AS gap
                            FROM host_clocks WHERE host = $1 FOR UPDATE),
            clock AS (SELECT *, clock_timestamp() AS now FROM locked),
            turn AS (SELECT gap, now, busy_answers,
                            greatest(least(coalesce(answered_at, 'epoch'), now) + gap, paused_until, now) - now AS wait
                     FROM clock),
            taken AS (UPDATE host_clocks SET answered_at = now + '5 s' FROM turn
                      WHERE host = $1 AND wait = '0' AND gap > '0')
            SELECT extract(epoch FROM wait)::float8, gap = '0' AND busy_answers = 0 FROM turn");
        if let Some((seconds, unspaced)) =
            clock.bind(host).bind(interval.as_secs_f64()).optional(conn).await?
        {
            return Ok(Turn { wait: Duration::from_secs_f64(seconds), unspaced });
        }
        sql("INSERT INTO host_clocks (host) VALUES ($1) ON CONFLICT DO NOTHING")
            .bind(host)
            .execute(conn)
            .await?;
    }
}

/// Starts the host's gap after an ordinary answer.
pub async fn end_turn(conn: &mut Conn, host: &str) -> Result<(), StoreError> {
    let end = sql("UPDATE host_clocks SET answered_at = clock_timestamp(), busy_answers = 0 WHERE host = $1");
    end.bind(host).execute(conn).await.map(drop)
}

/// Starts the host's gap, and pauses it. The n-th busy answer in a row takes the n-th of `pauses`, or the
/// last. Answers that come during a pause were asked for before it, and do not count.
pub async fn pause(conn: &mut Conn, host: &str, pauses: &[Duration]) -> Result<(), StoreError> {
    sql("UPDATE host_clocks SET answered_at = clock_timestamp(),
             (busy_answers, paused_until) = (
                 SELECT n, greatest(paused_until, clock_timestamp() + make_interval(secs => $2[least(n, cardinality($2))]))
                 FROM greatest(1, busy_answers + (paused_until > now() IS NOT TRUE)::integer) n)
         WHERE host = $1")
    .bind(host)
    .bind(pauses.iter().map(Duration::as_secs_f64).collect::<Vec<_>>())
    .execute(conn)
    .await
    .map(drop)
}

/// Sets the `Crawl-delay` of a host that has just sent its robots.txt, and starts that gap.
pub async fn set_crawl_delay(conn: &mut Conn, host: &str, delay: Duration) -> Result<(), StoreError> {
    let set = sql("UPDATE host_clocks SET crawl_delay = make_interval(secs => $2),
                                          answered_at = greatest(answered_at, CASE WHEN $2 > 0 THEN now() END)
                   WHERE host = $1");
    set.bind(host).bind(delay.as_secs_f64()).execute(conn).await.map(drop)
}

/// Keeps a robots.txt for [`kept_robots`].
pub async fn keep_robots(conn: &mut Conn, url: &str, file: &[u8]) -> Result<(), StoreError> {
    let keep = sql("INSERT INTO kept_robots VALUES ($1, $2, now())
                    ON CONFLICT (url) DO UPDATE SET file = $2, fetched_at = now()");
    keep.bind(url).bind(file).execute(conn).await.map(drop)
}

/// The robots.txt at this URL, if it was kept. With an hour in a worker's memory it stays under a day old.
pub async fn kept_robots(conn: &mut Conn, url: &str) -> Result<Option<Vec<u8>>, StoreError> {
    let kept = sql("SELECT file FROM kept_robots WHERE url = $1 AND fetched_at > now() - interval '23 h'");
    Ok(kept.bind(url).values(conn).await?.pop())
}
