//! The manual that `up` indexes.

use std::process::Command;

use cucumber::{given, then, when};
use wuzzy_testkit::{Server, TestDb, repository, run, wait_until};

use crate::World;

#[when("I start two `up`s at once")]
fn two_at_once(world: &mut World) {
    let [one, other] = [(); 2].map(|()| world.wuzzy().spawn(&["up"])).map(Server::announced_by);
    assert_ne!(one.origin, other.origin);
    world.api = one.into();
}

#[then("each page of the manual is in search once")]
fn each_once(world: &mut World) {
    let copies = world.wuzzy().db().execute(
        "SELECT DISTINCT count(*) FROM documents WHERE withdrawn_at IS NULL GROUP BY substring(url FROM '/manual/.*')",
    );
    assert_eq!(copies, "1");
}

#[then("the manual's first vectors come to be saved")]
fn first_vectors(world: &mut World) {
    wait_until("a vector", || world.wuzzy().db().count("chunk_vectors") > 0);
}

#[then("the store has its HNSW index, and no second schema")]
fn is_whole(world: &mut World) {
    let db = world.wuzzy().db();
    let index = "pg_indexes WHERE schemaname = 'public' AND tablename = 'chunk_vectors' AND indexdef LIKE '%USING hnsw%'";
    assert_eq!(db.count(index), 1);
    assert_eq!(db.count("pg_namespace WHERE nspname = 'wuzzy_manual'"), 0);
}

#[given("a store of release 0.2.0 with the manual's schema and no HNSW index")]
fn damaged_store(world: &mut World) {
    let (db, dump) = (world.wuzzy().db(), world.wuzzy().folder().join("0.2.0.sql"));
    let unpacked =
        run(Command::new("gzip").arg("-dc").arg(repository("fixtures/stores/0.2.0.sql.gz"))).succeeds();
    std::fs::write(&dump, unpacked.stdout).expect("the folder is writable");
    let mut psql = Command::new(TestDb::programs().join("psql"));
    run(psql.args(["-Xq", "-v", "ON_ERROR_STOP=1", "-d", db.url(), "-f"]).arg(dump)).succeeds();
    db.execute(
        "DROP INDEX chunk_vectors_by_nearness;
         CREATE SCHEMA wuzzy_manual;
         CREATE TABLE wuzzy_manual.documents (LIKE documents)",
    );
}
