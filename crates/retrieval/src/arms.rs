//! The two rankings. Each is one call of a SQL function, from `sql/*_arm.sql`.

use wuzzy_store::HalfVector;
use wuzzy_store::{Conn, Db, FromRow, Row, StoreError, row, sql};
use wuzzy_text::Query;

use crate::keys::{key, title_key};
use crate::{Filters, SearchConfig};

row! {
    /// A page as an arm ranks it.
    #[derive(Clone, Copy, Debug)]
    pub struct Hit {
        pub document_id: i64,
        /// Names the page's best chunk.
        pub digest: i64,
        /// The same for pages with one content hash.
        pub content_key: i64,
        /// BM25, or the cosine.
        pub score: f64,
        /// The score on a scale that can be compared between queries.
        pub strength: f64,
        /// 2 if the query is the page's title, 1 if it is the title's first part, and otherwise 0.
        pub title_match: i32,
    }
}

/// The pages that an arm may rank.
#[derive(Clone, Copy, Debug)]
pub struct Scope<'a> {
    pub index_number: i32,
    pub filters: &'a Filters,
}

/// One arm's window.
#[derive(Clone, Debug, Default)]
pub struct Ranking {
    /// Best first, one for each content.
    pub hits: Vec<Hit>,
    /// How many more pages the window holds, which were not needed.
    pub unread: usize,
    /// Whether more pages matched than the window holds.
    pub is_cut_short: bool,
}

impl Ranking {
    /// Arms are asked for one page more than the window, which tells a full window from an overflowing one.
    fn of(mut hits: Vec<Hit>, window: usize) -> Self {
        let is_cut_short = hits.len() > window;
        hits.truncate(window);
        Self { hits, unread: 0, is_cut_short }
    }
}

/// Another pool on the server of `db`, whose connections suit the statements of this crate.
///
/// All of them find their rows by key. Saying so keeps a plan that was made while a table was small, or had no
/// statistics yet, from scanning it once it has grown; and no statement is planned twice. Freeing one large
/// string makes glibc keep that much memory, instead of returning it after each search and faulting it back in.
pub fn tuned(db: &Db) -> Db {
    db.with_session(
        "SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off; SET enable_bitmapscan = off;
         SET enable_mergejoin = off; SET enable_memoize = off;
         SET max_parallel_workers_per_gather = 0; SET work_mem = '32MB'; SELECT length(repeat(' ', 4000000))",
    )
}

/// Ranks pages by the exact BM25 score of their best chunk. Hits past the first `needed` may be left unread.
pub async fn lexical(
    conn: &mut Conn,
    config: &SearchConfig,
    scope: Scope<'_>,
    text: &str,
    needed: usize,
) -> Result<Ranking, StoreError> {
    struct Found {
        hit: Hit,
        is_top_only: bool,
    }
    impl FromRow for Found {
        fn from_row(row: &Row) -> Result<Self, StoreError> {
            Ok(Self { hit: Hit::from_row(row)?, is_top_only: row.get("is_top_only")? })
        }
    }

    let (query, window) = (Query::parse(text), config.candidates);
    let terms = query.terms();
    let statement = sql(
        "SELECT hit.*, is_top_only
         FROM (SELECT ($1, $2, $3, $4, $5, $6)::page_filter AS filter) given,
              LATERAL (SELECT $9 < $8 AND filter IS NULL AND top_will_do($7, $8, $10, $13) AS is_top_only OFFSET 0) plan,
              rank_by_bm25(filter, $7, CASE WHEN is_top_only THEN $9 ELSE $8 + 1 END, $10, $11, $12, $13, $14, $15) hit",
    );
    let statement = (scope.filters.bind(statement))
        .bind(scope.index_number)
        .bind(window as i32)
        .bind(needed.min(window) as i32)
        .bind(terms.iter().map(|term| key(&term.text)).collect::<Vec<_>>())
        .bind(terms.iter().map(|term| term.weight).collect::<Vec<_>>())
        .bind(terms.iter().map(|term| term.is_joined).collect::<Vec<_>>())
        .bind(title_key(text))
        .bind(config.bm25.k1)
        .bind(config.bm25.b);
    let found: Vec<Found> = statement.all(conn).await?;
    let hits: Vec<_> = found.iter().map(|found| found.hit).collect();
    Ok(match found.first() {
        Some(first) if first.is_top_only => Ranking { unread: window - hits.len(), hits, is_cut_short: true },
        _ => Ranking::of(hits, window),
    })
}

/// Ranks pages by the cosine of their nearest chunk. `query` has length 1 and the store's width.
pub async fn vector(
    conn: &mut Conn,
    config: &SearchConfig,
    scope: Scope<'_>,
    query: &[f32],
) -> Result<Ranking, StoreError> {
    let statement =
        sql("SELECT * FROM rank_by_vector(($1, $2, $3, $4, $5, $6)::page_filter, $7, $8, $9, $10)");
    let statement = (scope.filters.bind(statement))
        .bind(scope.index_number)
        .bind(config.candidates as i32 + 1)
        .bind(HalfVector::new(query))
        .bind(config.exact_scan_chunks);
    Ok(Ranking::of(statement.all(conn).await?, config.candidates))
}
