use std::time::Duration;

use wuzzy_store::{AsyncConnection, DatabaseConfig, Db, StoreError, migrations, sql, work};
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
        migrations::revert(&db).await.unwrap();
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
    let statement = sql("SELECT $1, $2, $3, $4").bind("'; --").bind(None::<i64>).bind(vec![Some(1), None]);
    let row: (String, Option<i64>, Vec<Option<i32>>, Vec<u8>) =
        statement.bind(&b"\0\xff"[..]).one(conn).await.unwrap();
    assert_eq!(row, ("'; --".to_owned(), None, vec![Some(1), None], vec![0, 255]));
}

#[tokio::test]
async fn a_cancelled_transaction_releases_its_locks() {
    let test_db = TestDb::new();
    let db = open(&test_db).await;
    let mut other = db.dedicated().await.unwrap();
    let (locked, is_locked) = tokio::sync::oneshot::channel();
    let holder = async {
        let hold = async |conn: &mut wuzzy_store::PooledConn| {
            sql("LOCK indexes").execute(conn).await?;
            locked.send(()).unwrap();
            std::future::pending::<Result<(), StoreError>>().await
        };
        db.conn().await?.transaction(hold).await
    };
    tokio::select! { _ = holder => unreachable!(), _ = is_locked => {} }
    let count = sql("SELECT count(*) FROM indexes").value::<i64>(&mut other);
    assert_eq!(tokio::time::timeout(wuzzy_testkit::PATIENCE, count).await.unwrap().unwrap(), 1);
}

#[tokio::test]
async fn a_lost_connection_is_a_passing_fault() {
    let test_db = TestDb::new();
    let db = open(&test_db).await;
    let mut listener = work::Listener::start(&db).await.unwrap();
    work::announce(&mut db.conn().await.unwrap()).await.unwrap();
    listener.wait(Duration::MAX).await.unwrap();

    let hang_up = sql("SELECT count(pg_terminate_backend(pid)) FROM (SELECT pid FROM pg_stat_activity
                       WHERE datname = current_database() ORDER BY pid = pg_backend_pid()) ours");
    assert!(hang_up.execute(&mut db.conn().await.unwrap()).await.unwrap_err().is_unavailable());
    assert!(listener.wait(Duration::MAX).await.unwrap_err().is_unavailable());
}
