//! The connections that both arms use.

use wuzzy_store::Db;

/// Another pool on the server of `db`, whose connections suit the statements of this crate.
///
/// All of them find their rows by key. Saying so keeps a plan that was made while a table was small, or had no
/// statistics yet, from scanning it once it has grown; and no statement is planned twice.
pub fn tuned(db: &Db) -> Db {
    db.with_session(
        "SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off; SET enable_bitmapscan = off;
         SET enable_mergejoin = off; SET enable_memoize = off;
         SET max_parallel_workers_per_gather = 0; SET work_mem = '32MB'",
    )
}
