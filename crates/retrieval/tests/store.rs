//! A store of the test's own.

use url::Url;
use wuzzy_canonicalize::{Content, Format, Procedure};
use wuzzy_retrieval::arms::tuned;
use wuzzy_retrieval::{Bm25, indexing};
use wuzzy_store::documents::{self, Page, Text, Withdrawal};
use wuzzy_store::{DatabaseConfig, Db, PooledConn, StoreError, indexes, prelude::*};
use wuzzy_testkit::TestDb;

pub const GLOBAL: i32 = 1;

pub struct Store {
    pub db: Db,
    pub test_db: TestDb,
}

/// Pages are spread over three hosts.
pub fn url(page: usize) -> Url {
    format!("https://host{}.test/{page}", page % 3).parse().unwrap()
}

impl Store {
    pub async fn new() -> Self {
        let test_db = TestDb::new();
        let db = Db::open(&DatabaseConfig::at(test_db.url()).unwrap(), &|_, _, _| {}).await.unwrap();
        Self { db: tuned(&db), test_db }
    }

    pub async fn conn(&self) -> PooledConn {
        self.db.conn().await.unwrap()
    }

    /// Stores a page, adds it to an index, and returns its id.
    pub async fn put(&self, index: i32, page: usize, markdown: &str) -> i64 {
        self.put_at(index, &url(page), markdown).await
    }

    pub async fn put_at(&self, index: i32, url: &Url, markdown: &str) -> i64 {
        let hash = wuzzy_canonicalize::content_hash(markdown);
        let content = Content { title: None, markdown: markdown.to_owned(), hash, anchors: Vec::new() };
        let text = Text {
            content: &content,
            format: Format::Markdown,
            procedure: Procedure::V1,
            raw_hash: hash,
            canonical_url: None,
            fetched_at: chrono::Utc::now(),
        };
        let page = Page { url, text, etag: None, last_modified: None, capture: None };
        let mut conn = self.conn().await;
        let storing = conn.transaction(async |conn| {
            let (id, _) = documents::record(conn, &page).await?;
            indexes::join(conn, index, &[id]).await?;
            Ok::<_, StoreError>(id)
        });
        storing.await.unwrap()
    }

    pub async fn withdraw(&self, page: usize) {
        documents::withdraw(&mut *self.conn().await, &url(page), Withdrawal::Gone).await.unwrap();
    }

    pub async fn new_index(&self) -> i32 {
        let insert = sql!("INSERT INTO indexes (slug, name, owner, visibility, read_policy)
                          SELECT gen_random_uuid(), name, owner, visibility, read_policy FROM indexes WHERE is_global
                          RETURNING number");
        insert.returning::<Integer>().get_result(&mut *self.conn().await).await.unwrap()
    }

    pub async fn index(&self, bm25: Bm25) {
        let conn = &mut *self.conn().await;
        while indexing::count_stale(conn).await.unwrap() > 0 {
            indexing::index_batch(conn, bm25).await.unwrap();
        }
    }

    pub async fn tidy(&self, bm25: Bm25) {
        while indexing::tidy(&mut *self.conn().await, bm25).await.unwrap() {}
    }
}
