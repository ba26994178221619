//! Checks the SQL of every shipped crate against a migrated database.

use std::{collections::BTreeSet, fs, path::Path};

use regex::Regex;
// Links every crate that has statements or SQL functions.
use wuzzy_api_routes as _;
use wuzzy_store::{DatabaseConfig, Db, SimpleAsyncConnection, statement};
use wuzzy_testkit::{TestDb, repository};

async fn migrated(test_db: &TestDb) -> Db {
    Db::open(&DatabaseConfig::at(test_db.url()).unwrap(), &|_, _, _| {}).await.unwrap()
}

/// The path and text of each Rust file below a folder of the repository, tests aside.
fn sources(folder: &Path) -> Vec<(String, String)> {
    let mut found = Vec::new();
    for entry in fs::read_dir(repository(folder)).unwrap().map(Result::unwrap) {
        let path = folder.join(entry.file_name());
        if entry.file_type().unwrap().is_dir() && !path.ends_with("tests") && !path.ends_with("target") {
            found.extend(sources(&path));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            found.push((path.display().to_string(), fs::read_to_string(entry.path()).unwrap()));
        }
    }
    found
}

#[tokio::test]
async fn every_statement_can_be_prepared() {
    let test_db = TestDb::new();
    let conn = &mut migrated(&test_db).await.conn().await.unwrap();
    let mut faults = Vec::new();
    for statement in statement::all() {
        let prepare = format!("PREPARE checked AS {}\n; DEALLOCATE checked", **statement.text);
        if let Err(fault) = conn.batch_execute(&prepare).await {
            faults.push(format!("{}:{}: {fault}", statement.file, statement.line));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));

    let uses_the_macro = Regex::new(r"(?m)^[^/\n]*\bsql!\([^@]").unwrap();
    for (path, text) in [sources("crates".as_ref()), sources("bins".as_ref())].concat() {
        let is_linked = statement::all().any(|statement| statement.file.ends_with(&path));
        assert!(
            is_linked || !uses_the_macro.is_match(&text),
            "{path} has SQL; link its crate into {}",
            file!()
        );
    }
}

#[tokio::test]
async fn the_typed_schema_is_the_migrated_one() {
    let table = Regex::new(r"(?s)table! \{.*?(\w+) \([\w, ]+\) \{(.*?)\}").unwrap();
    let column = Regex::new(r"(\w+) -> ([\w<>]+),").unwrap();
    let mut declared = BTreeSet::new();
    for (_, text) in sources("crates".as_ref()) {
        for [name, columns] in table.captures_iter(&text).map(|found| found.extract().1) {
            for [column, kind] in column.captures_iter(columns).map(|found| found.extract().1) {
                declared.insert((name.to_owned(), column.to_owned(), kind.to_owned()));
            }
        }
    }

    let test_db = TestDb::new();
    migrated(&test_db).await;
    let mut real = BTreeSet::new();
    for row in test_db.rows(
        "SELECT table_name, column_name, table_type, is_nullable,
                CASE WHEN data_type = 'ARRAY' THEN 'Array<' || initcap(ltrim(udt_name, '_')) || '>'
                     ELSE initcap(udt_name) END AS kind
         FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
         WHERE table_schema = 'public' AND table_name <> '__diesel_schema_migrations'",
    ) {
        let field = |name: &str| row[name].as_str().unwrap().to_owned();
        let with = |kind: String| (field("table_name"), field("column_name"), kind);
        let (required, nullable) = (with(field("kind")), with(format!("Nullable<{}>", field("kind"))));
        if field("table_type") == "VIEW" {
            // A view need not be declared, and Postgres does not know which of its columns can be null.
            real.extend([required, nullable].into_iter().filter(|column| declared.contains(column)));
        } else {
            real.insert(if field("is_nullable") == "YES" { nullable } else { required });
        }
    }
    let (missing, extra): (Vec<_>, Vec<_>) =
        (real.difference(&declared).collect(), declared.difference(&real).collect());
    assert!(
        missing.is_empty() && extra.is_empty(),
        "not declared: {missing:#?}\nnot in the database: {extra:#?}"
    );
}
