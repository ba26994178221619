//! The benchmark's databases, which are filled through the product's own pipeline and kept between runs.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use tokio::runtime::Runtime;
use wuzzy_canonicalize::{Content, Format, Procedure};
use wuzzy_embed::{EmbedConfig, Embedder};
use wuzzy_localdb::{LocalDb, LocalDbConfig};
use wuzzy_pipeline::embed::EmbedStage;
use wuzzy_retrieval::SearchConfig;
use wuzzy_settings::{Folders, Vars};
use wuzzy_store::documents::{self, Page, Text};
use wuzzy_store::{DatabaseConfig, Db, indexes, prelude::*};
use wuzzy_testkit::{Wuzzy, tools};

use super::Arguments;
use super::corpus::{self, Document};

pub const GLOBAL: i32 = 1;
/// The index of [`small_sample`].
pub const SMALL: i32 = 2;

/// A built-in Postgres with its usual settings, and the local model.
pub struct Workbench<'a> {
    pub arguments: &'a Arguments,
    pub work: PathBuf,
    pub runtime: Runtime,
    pub embedder: Embedder,
    pub server: LocalDb,
}

/// One database.
pub struct Store<'a> {
    pub bench: &'a Workbench<'a>,
    pub db: Db,
    name: String,
}

impl<'a> Workbench<'a> {
    pub fn open(arguments: &'a Arguments) -> anyhow::Result<Self> {
        let work = std::path::absolute(&arguments.work)?;
        fs::create_dir_all(&work)?;
        let folders = Folders { home: work.join("home"), cache: tools::cache() };
        let embedder = Embedder::new(EmbedConfig::from_vars(&Vars::default(), &folders)?);
        let server = start_server(folders.home)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        Ok(Self { arguments, work, runtime, embedder, server })
    }

    /// Opens a database, which is created if need be.
    pub fn store(&self, name: &str) -> anyhow::Result<Store<'_>> {
        let store = self.unmigrated_store(name)?;
        let db =
            self.runtime.block_on(Db::open(&DatabaseConfig::at(&self.server.url(name))?, &|_, _, _| {}))?;
        Ok(Store { db, ..store })
    }

    /// The same, leaving its schema as it is.
    pub fn unmigrated_store(&self, name: &str) -> anyhow::Result<Store<'_>> {
        self.runtime.block_on(async {
            let admin =
                Db::open_unchecked(&DatabaseConfig::at(&self.server.url("postgres"))?, &|_, _, _| {}).await?;
            let mut admin = admin.conn().await?;
            if sql!("SELECT FROM pg_database WHERE datname = $name", name).execute(&mut admin).await? == 0 {
                admin.batch_execute(&format!("CREATE DATABASE {name}")).await?;
            }
            anyhow::Ok(())
        })?;
        self.store_on(&self.server, name)
    }

    /// Opens a database that exists on this server.
    pub fn store_on(&self, server: &LocalDb, name: &str) -> anyhow::Result<Store<'_>> {
        let config = DatabaseConfig::at(&server.url(name))?;
        let db = self.runtime.block_on(Db::open_unchecked(&config, &|_, _, _| {}))?;
        Ok(Store { bench: self, db, name: name.to_owned() })
    }

    /// The 100,000 chunks, and the small index of 1,000 of their pages.
    pub fn documentation(&self) -> anyhow::Result<Store<'_>> {
        let store = self.store("documentation")?;
        store.once("loaded", || {
            let documents = corpus::documents(self)?;
            store.load(GLOBAL, &documents)?;
            store.load(SMALL, &small_sample(&documents))
        })?;
        Ok(store)
    }
}

pub fn start_server(home: PathBuf) -> anyhow::Result<LocalDb> {
    let folders = Folders { home, cache: tools::cache() };
    Ok(LocalDb::attach(&LocalDbConfig { folders, idle: Duration::from_secs(180) }, &|_, _, _| {})?)
}

pub fn small_sample(documents: &[Document]) -> Vec<Document> {
    documents.sample(&mut StdRng::seed_from_u64(0), 1000).cloned().collect()
}

impl Store<'_> {
    /// Does `step` unless an earlier run has finished it in this database, and then tidies as autovacuum would.
    pub fn once(&self, name: &str, step: impl FnOnce() -> anyhow::Result<()>) -> anyhow::Result<()> {
        self.execute("CREATE TABLE IF NOT EXISTS benchmark_steps (name text PRIMARY KEY)")?;
        if self.number(&format!("SELECT count(*) FROM benchmark_steps WHERE name = '{name}'"))? == 0 {
            eprintln!("Preparing {}: {name}", self.name);
            let began = Instant::now();
            step()?;
            eprintln!("That took {:.0?}", began.elapsed());
            self.execute("VACUUM ANALYZE")?;
            self.execute(&format!("INSERT INTO benchmark_steps VALUES ('{name}')"))?;
        }
        Ok(())
    }

    /// Saves pages, and indexes them.
    pub fn load(&self, index: i32, documents: &[Document]) -> anyhow::Result<()> {
        self.save(index, documents)?;
        Ok(self.bench.runtime.block_on(self.stage().index_pending(&|_, _, _| {})).map(drop)?)
    }

    /// Stores pages as the crawler does, and joins them to an index.
    pub fn save(&self, index: i32, documents: &[Document]) -> anyhow::Result<()> {
        self.execute(&format!(
            "INSERT INTO indexes (number, slug, name, owner, visibility, read_policy) OVERRIDING SYSTEM VALUE
             SELECT {SMALL}, 'small', 'Small', owner, visibility, read_policy FROM indexes WHERE is_global
             ON CONFLICT DO NOTHING"
        ))?;
        self.bench.runtime.block_on(async {
            let mut conn = self.db.conn().await?;
            let storing = conn.transaction(async |conn| {
                let mut ids = Vec::new();
                for Document { url, title, markdown } in documents {
                    let hash = wuzzy_canonicalize::content_hash(markdown);
                    let content = Content {
                        title: title.clone(),
                        markdown: markdown.to_owned(),
                        hash,
                        anchors: Vec::new(),
                    };
                    let text = Text {
                        content: &content,
                        format: Format::Markdown,
                        procedure: Procedure::V1,
                        raw_hash: hash,
                        canonical_url: None,
                        fetched_at: chrono::Utc::now(),
                    };
                    let page =
                        Page { url: &url.parse()?, text, etag: None, last_modified: None, capture: None };
                    ids.push(documents::record(conn, &page).await?.0);
                }
                anyhow::Ok(indexes::join(conn, index, &ids).await?)
            });
            storing.await.map(drop)
        })
    }

    pub fn stage(&self) -> EmbedStage {
        EmbedStage::new(self.db.clone(), SearchConfig::default(), self.bench.embedder.clone())
    }

    /// Wuzzy's programs on this database, with the meter off.
    pub fn programs(&self) -> Wuzzy {
        let mut wuzzy = Wuzzy::as_installed();
        wuzzy.set("DATABASE_URL", self.bench.server.url(&self.name)).set("X402_ENABLED", "false");
        // The programs have SQL functions of crates that the benchmark does not link.
        wuzzy.set("DB_MIGRATIONS_RUN", "true");
        wuzzy
    }

    /// The server processes that are connected to this database.
    pub fn backends(&self) -> anyhow::Result<Vec<u32>> {
        let connected = sql!(
            "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND backend_type = 'client backend'",
        );
        let pids: Vec<i32> = self.bench.runtime.block_on(async {
            anyhow::Ok(connected.returning::<Integer>().load(&mut *self.db.conn().await?).await?)
        })?;
        Ok(pids.into_iter().map(i32::cast_unsigned).collect())
    }

    pub fn chunks_in(&self, index: i32) -> anyhow::Result<i64> {
        self.number(&format!("SELECT sum(live_chunks) FROM segments WHERE index_number = {index}"))
    }

    pub fn number(&self, query: &str) -> anyhow::Result<i64> {
        let number = diesel::dsl::sql::<BigInt>(query);
        self.bench.runtime.block_on(async { Ok(number.get_result(&mut *self.db.conn().await?).await?) })
    }

    pub fn execute(&self, statements: &str) -> anyhow::Result<()> {
        self.bench.runtime.block_on(async { Ok(self.db.conn().await?.batch_execute(statements).await?) })
    }
}
