//! Free search, the admin routes and the sites' files.

use std::fs;

use cucumber::{gherkin::Step, given, then, when};
use serde_json::Value;
use wuzzy_testkit::Reply;

use crate::World;

fn rows(step: &Step) -> &[Vec<String>] {
    &step.table.as_ref().expect("the step has a table").rows
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("not a list: {value}"))
}

/// Whether `found` has every field of `expected`. Lists must be of the same length.
fn holds(found: &Value, expected: &Value) -> bool {
    match (found, expected) {
        (_, Value::Object(fields)) => {
            fields.iter().all(|(name, field)| found.get(name).is_some_and(|found| holds(found, field)))
        }
        (Value::Array(found), Value::Array(items)) => {
            found.len() == items.len() && found.iter().zip(items).all(|(found, item)| holds(found, item))
        }
        _ => found == expected,
    }
}

#[given(regex = r#"^the global index has (\d+) pages about "(.*)"$"#)]
fn global_pages(world: &mut World, pages: u32, subject: String) {
    let mut arguments = vec!["crawl".to_owned()];
    for number in 0..pages {
        let path = format!("/{subject}/{number}");
        world.site().page(&path, &format!("Page {number}"), &format!("Note {number} on {subject}."));
        arguments.push(world.site().url(&path));
    }
    world.wuzzy().cli(&arguments.iter().map(String::as_str).collect::<Vec<_>>()).succeeds();
    world.wuzzy().cli(&["embed"]).succeeds();
}

#[given(regex = r#"^an unlisted index "(\w+)" has a page about "(.*)"$"#)]
fn unlisted_page(world: &mut World, slug: String, subject: String) {
    let url = world.site().page("/unlisted", "Unlisted", &subject).url("/unlisted");
    world.wuzzy().cli(&["crawl", &url]).succeeds();
    // A commissioned index's slug could not be written in a scenario, as it ends in a random suffix.
    world.wuzzy().db().execute(&format!(
        "INSERT INTO indexes (slug, name, owner, visibility, read_policy)
         SELECT '{slug}', '{slug}', owner, 'unlisted', 'open' FROM indexes;
         UPDATE memberships SET index_number = (SELECT number FROM indexes WHERE slug = '{slug}')
         WHERE document_id = (SELECT id FROM documents WHERE url = '{url}')"
    ));
    world.wuzzy().cli(&["embed"]).succeeds();
}

#[given("a store with a changed page, a withdrawn page, a dead link and a picture")]
fn varied_store(world: &mut World) {
    let (site, wuzzy) = (world.site(), world.wuzzy());
    // One page a run, so that their order is known. Some runs store nothing, and so fail.
    let fetch = |path| wuzzy.cli(&["crawl", "--all", "--max=1", &site.url(path)]);
    let notes = format!("A NUL \0, its escape \\000 and a caf\u{e9}. {}", "More words. ".repeat(10));
    site.serve("/notes", Reply::ok("text/markdown", notes)).serve("/picture", Reply::ok("image/png", "x"));
    site.page("/changed", "Buns", "first").page("/withdrawn", "Going", "soon");
    let _ = ["/notes", "/changed", "/withdrawn", "/dead", "/picture"].map(fetch);
    site.page("/changed", "\u{e9}clairs", "second").serve("/withdrawn", Reply::html("<p>Gone."));
    let _ = ["/changed", "/withdrawn"].map(fetch);
    wuzzy.cli(&["embed"]).succeeds();
}

#[given("the ledger has these payments:")]
fn ledger(world: &mut World, step: &Step) {
    world.wuzzy().cli(&["migrate"]).succeeds();
    for row in rows(step) {
        let (state, amount, age) = (&row[0], &row[1], &row[2]);
        let outcome = if state == "settled" {
            format!("sha256(''), now() - interval '{age}'")
        } else {
            "NULL, NULL".to_owned()
        };
        world.wuzzy().db().execute(&format!(
            "INSERT INTO payments (payer, pay_to, asset, chain_id, nonce, amount, valid_before, binding, route, state,
                                   answer, transaction_hash, settled_at)
             VALUES ('0xa', '0xb', '0xc', 8453, '{amount}', {amount}, now(), '', 'POST /search', '{state}', '{{}}', {outcome})"
        ));
    }
}

#[given(regex = r#"^a file (\S+) that holds "(.*)"$"#)]
fn own_file(world: &mut World, path: String, text: String) {
    let path = world.wuzzy().folder().join(path);
    fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
}

#[then(regex = r#"^the file (\S+) holds "(.*)"$"#)]
fn file_holds(world: &mut World, path: String, text: String) {
    assert!(fs::read_to_string(world.wuzzy().folder().join(path)).unwrap().contains(&text));
}

#[when(regex = r#"^a caller with (\S+) "([^"]*)" sends ([A-Z]+) (/\S*)(?: with `(.*)`)?$"#)]
fn send_with_header(
    world: &mut World,
    name: String,
    value: String,
    method: String,
    path: String,
    body: String,
) {
    let body = Some(body.as_str()).filter(|body| !body.is_empty());
    world.answer = world.api().send(&method, &path, &[(&name, &value)], body);
}

#[when(regex = r"^the operator opens the document at (\S+)$")]
fn open_document(world: &mut World, path: String) {
    let found = world.api().get(&format!("/admin/documents?q={path}")).json();
    world.answer = world.api().get(&format!("/admin/documents/{}", found["documents"][0]["id"])).expect(200);
}

#[then(regex = r#"^it came (?:with (\S+) "(.*)"|without (\S+))$"#)]
fn came_with(world: &mut World, name: String, value: String, absent: String) {
    let (name, expected) = if absent.is_empty() { (name, Some(value.as_str())) } else { (absent, None) };
    assert_eq!(world.answer.header(&name), expected, "{:?}", world.answer);
}

#[then(regex = r"^the answer holds `(.*)`$")]
fn answer_holds(world: &mut World, expected: String) {
    let found = world.answer.json();
    assert!(holds(&found, &serde_json::from_str(&expected).unwrap()), "{found}");
}

#[then(regex = r"^([A-Z]+) (/\S+) answers exactly as an unknown route does$")]
fn looks_unknown(world: &mut World, method: String, path: String) {
    let [found, unknown] = [path.as_str(), "/nothing-here"].map(|path| {
        let mut answer = world.api().send(&method, path, &[], (method == "POST").then_some("not JSON"));
        answer.headers.remove("date");
        answer.headers.remove("x-request-id");
        (answer.status, answer.headers, answer.text)
    });
    assert_eq!((found.0, found), (404, unknown));
}

#[then(regex = r"^/web-search and /search give the same answer to `(.*)`$")]
fn same_answer(world: &mut World, body: String) {
    let [free, paid] =
        ["/web-search", "/search"].map(|path| world.api().send("POST", path, &[], Some(&body)).json());
    assert!(free["results"][0]["provenance"]["contentHash"].is_string(), "{free}");
    assert_eq!(free, paid);
}

#[then("free searches forwarded for these clients are answered in turn:")]
fn forwarded_searches(world: &mut World, step: &Step) {
    for row in rows(step) {
        let forwarded = [("x-forwarded-for", row[0].as_str())];
        world.answer = world.api().send("POST", "/web-search", &forwarded, Some(r#"{"query": "a"}"#));
        assert_eq!(world.answer.status.to_string(), row[1], "{row:?}");
    }
}

#[then(regex = r"^it says to retry within (\d+) seconds$")]
fn retry_within(world: &mut World, most: u32) {
    let seconds: u32 = world.answer.header("retry-after").expect("Retry-After").parse().unwrap();
    assert!((1..=most).contains(&seconds), "{seconds}");
}

#[then(regex = r#"^the API's log holds none of "(.*)"$"#)]
fn log_lacks(world: &mut World, texts: String) {
    let log = world.api().process.stderr();
    assert!(log.contains("/web-search") && !texts.split("\", \"").any(|text| log.contains(text)), "{log}");
}

#[then("each admin route answers 401 without a token")]
fn all_need_the_token(world: &mut World) {
    for route in ["stats", "indexes", "documents", "documents/1", "activity", "payments", "series", "metrics"]
    {
        world.api().get(&format!("/admin/{route}")).expect(401);
    }
}

#[then("the admin lists give these pages:")]
fn lists_give(world: &mut World, step: &Step) {
    for row in rows(step) {
        let body = world.api().get(&format!("/admin/{}", row[0])).expect(200).json();
        let urls =
            list(body.get("documents").unwrap_or(&body)).iter().map(|item| item["url"].as_str().unwrap());
        assert_eq!(
            urls.collect::<Vec<_>>().join(" ").replace(&world.site().url(""), ""),
            row[1],
            "{}",
            row[0]
        );
    }
}

#[then("these admin requests are refused:")]
fn requests_refused(world: &mut World, step: &Step) {
    for row in rows(step) {
        let answer = world.api().get(&format!("/admin/{}", row[0])).expect(row[1].parse().unwrap());
        assert!(answer.json()["error"].as_str().unwrap().contains(&row[2]), "{row:?}: {}", answer.text);
    }
}

#[then(regex = r"^the last (day|year)'s series adds up to `(.*)`$")]
fn series_adds_up(world: &mut World, range: String, expected: String) {
    let series = world.api().get(&format!("/admin/series?range={range}")).expect(200).json();
    for (name, total) in serde_json::from_str::<serde_json::Map<_, _>>(&expected).unwrap() {
        let sum: i64 = list(&series["points"]).iter().map(|point| point[&name].as_i64().unwrap()).sum();
        assert_eq!(total, sum, "{name}");
    }
}

#[then("its content holds a NUL, and contentChars counts its characters")]
fn counts_characters(world: &mut World) {
    let document = world.answer.json();
    let content = document["content"].as_str().unwrap();
    assert!(content.contains('\0'), "{content:?}");
    assert_eq!(document["contentChars"], content.chars().count());
}

#[then("no payment in it has a nonce or an answer")]
fn no_secrets(world: &mut World) {
    let ledger = world.answer.json();
    let is_bare = |payment: &Value| payment.get("nonce").or(payment.get("answer")).is_none();
    assert!(list(&ledger["payments"]).iter().all(is_bare), "{ledger}");
}
