use std::time::Duration;

use wuzzy_store::{
    Conn, DatabaseConfig, Db, StoreError, functions::Functions, indexes::ReadPolicy, migrations, prelude::*,
    schema::indexes, work,
};
use wuzzy_testkit::TestDb;

async fn open(test_db: &TestDb) -> Db {
    Db::open(&DatabaseConfig::at(test_db.url()).unwrap(), &|_, _, _| {}).await.unwrap()
}

#[tokio::test]
async fn migrations_run_once_under_a_race_and_revert_to_nothing() {
    let test_db = TestDb::new();
    let (db, _) = tokio::join!(open(&test_db), open(&test_db));
    let all = migrations::show(&db).await.unwrap();
    assert!(all.iter().all(|migration| migration.applied));

    for _ in &all {
        migrations::revert(&db, false).await.unwrap();
    }
    assert_eq!(
        test_db.count("pg_tables WHERE schemaname = 'public' AND tablename NOT LIKE '\\_\\_diesel%'"),
        0
    );
    assert_eq!(migrations::run(&db).await.unwrap().len(), all.len());
}

#[tokio::test]
async fn values_make_the_round_trip() {
    let test_db = TestDb::new();
    let conn = &mut open(&test_db).await.conn().await.unwrap();
    let (text, policy) = ("'; --", ReadPolicy::Allowlist);
    let row: (String, Option<i64>, Vec<u8>, ReadPolicy) = sql!(
        "SELECT $text, $text_length, $bytes, $policy",
        bytes = &b"\0\xff"[..],
        text,
        text_length = None::<i64>,
        policy
    )
    .returning::<(Text, Nullable<BigInt>, Binary, Text)>()
    .get_result(conn)
    .await
    .unwrap();
    assert_eq!(row, (text.to_owned(), None, vec![0, 255], policy));
}

#[tokio::test]
async fn an_update_is_prepared_once() {
    let test_db = TestDb::new();
    let conn = &mut open(&test_db).await.conn().await.unwrap();
    for name in ["one", "two", "three"] {
        diesel::update(indexes::table).set(indexes::name.eq(name)).execute(conn).await.unwrap();
    }
    let runs = sql!(
        "SELECT generic_plans + custom_plans FROM pg_prepared_statements WHERE statement LIKE 'UPDATE%'"
    );
    assert_eq!(runs.returning::<BigInt>().load::<i64>(conn).await.unwrap(), [3]);
}

#[tokio::test]
async fn changed_functions_leave_nothing_of_the_old_ones() {
    let test_db = TestDb::new();
    let conn = &mut open(&test_db).await.conn().await.unwrap();
    let install =
        async |conn: &mut Conn, source| Functions { crate_name: "test", source }.install(conn).await;
    let old = "CREATE TYPE test_pair AS (a int, b int);
               CREATE FUNCTION test_kept(p test_pair) RETURNS int LANGUAGE sql AS 'SELECT 1';
               CREATE FUNCTION test_removed() RETURNS int LANGUAGE sql AS 'SELECT 1';";
    install(conn, old).await.unwrap();
    install(conn, "not SQL").await.unwrap_err();
    assert_eq!(test_db.execute("SELECT test_removed()"), "1");

    install(conn, "CREATE FUNCTION test_kept(n int) RETURNS int LANGUAGE sql AS 'SELECT 2'").await.unwrap();
    let left = test_db.execute("SELECT oid::regprocedure FROM pg_proc WHERE proname LIKE 'test\\_%'");
    assert_eq!(left, "test_kept(integer)");
    assert_eq!(test_db.count("pg_type WHERE typname = 'test_pair'"), 0);
}

#[tokio::test]
async fn a_cancelled_transaction_releases_its_locks() {
    let test_db = TestDb::new();
    let db = open(&test_db).await;
    let mut other = db.dedicated().await.unwrap();
    let (locked, is_locked) = tokio::sync::oneshot::channel();
    let holder = async {
        let hold = async |conn: &mut wuzzy_store::PooledConn| {
            conn.batch_execute("LOCK indexes").await?;
            locked.send(()).unwrap();
            std::future::pending::<Result<(), StoreError>>().await
        };
        db.conn().await?.transaction(hold).await
    };
    tokio::select! { _ = holder => unreachable!(), _ = is_locked => {} }
    let count = indexes::table.count().get_result::<i64>(&mut other);
    assert_eq!(tokio::time::timeout(wuzzy_testkit::PATIENCE, count).await.unwrap().unwrap(), 1);
}

#[tokio::test]
async fn a_lost_connection_is_a_transient_fault() {
    let test_db = TestDb::new();
    let db = open(&test_db).await;
    let mut listener = work::Listener::start(&db).await.unwrap();
    work::announce(&mut db.conn().await.unwrap()).await.unwrap();
    listener.wait(Duration::MAX).await.unwrap();

    let hang_up = sql!(
        "SELECT count(pg_terminate_backend(pid)) FROM (SELECT pid FROM pg_stat_activity
                       WHERE datname = current_database() ORDER BY pid = pg_backend_pid()) ours"
    );
    assert!(
        StoreError::from(hang_up.execute(&mut db.conn().await.unwrap()).await.unwrap_err()).is_unavailable()
    );
    assert!(listener.wait(Duration::MAX).await.unwrap_err().is_unavailable());
}

#[tokio::test]
async fn a_connection_outlives_the_runtime_that_asked_for_it() {
    let test_db = TestDb::new();
    let db = open(&test_db).await;
    // With this one taken, the pool has to open another.
    let _first = db.conn().await.unwrap();
    let pool = db.with_session("SET work_mem = '8MB'");
    let on_passing_runtime = move || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(async { [db.conn().await.unwrap(), pool.conn().await.unwrap()] })
    };
    for mut conn in tokio::task::spawn_blocking(on_passing_runtime).await.unwrap() {
        assert_eq!(indexes::table.count().get_result::<i64>(&mut conn).await.unwrap(), 1);
    }
}
