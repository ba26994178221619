//! Folders, sites behind a login, and who can see their pages.

use std::{ffi::OsStr, fs, os::unix::ffi::OsStrExt, path::PathBuf};

use cucumber::{gherkin::Step, given, then, when};
use serde_json::json;
use wuzzy_testkit::{Call, Reply, Seen, Site, article};
use wuzzy_x402::Version;

use crate::World;

const FILLER: &str =
    "This sentence is here only so that the file has enough words in it to be kept by a crawler.";

#[derive(Default)]
struct Wiki {
    other_origin: Option<Site>,
}

fn path_of(world: &World, name: &str) -> PathBuf {
    world.wuzzy().folder().canonicalize().expect("the working folder").join(name)
}

fn url_of(world: &World, name: &str) -> String {
    format!("file://{}", path_of(world, name).display())
}

/// Each row is a path, and its words, `deleted` or `-> TARGET`.
#[given("a folder with these files:")]
#[when("the folder changes:")]
fn folder(world: &mut World, step: &Step) {
    for row in &step.table().expect("a table of paths and words").rows {
        let (path, words) = (path_of(world, &row[0]), row[1].as_str());
        fs::create_dir_all(path.parent().expect("a folder")).unwrap();
        match words.strip_prefix("-> ") {
            Some(target) => std::os::unix::fs::symlink(path_of(world, target), path),
            None if words == "deleted" && path.is_dir() => fs::remove_dir_all(path),
            None if words == "deleted" => fs::remove_file(path),
            None if row[0].ends_with(".html") => fs::write(path, article("A page", words)),
            None => fs::write(path, format!("# A file\n\n{words}. {FILLER}\n")),
        }
        .unwrap();
    }
}

#[given(regex = r"^one text is saved in (\S+) in many ways$")]
fn saved(world: &mut World, name: String) {
    let (folder, text) = (path_of(world, &name), format!("# Café\n\n{FILLER}\n"));
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let files: [(&[u8], Vec<u8>); 7] = [
        (b"plain.md", text.clone().into()),
        (b"WINDOWS.MD", format!("\u{feff}{}", text.replace('\n', "\r\n")).into()),
        (b"notepad.txt", utf16(&format!("\u{feff}{text}"))),
        ("50% of #1? é\\ .md".as_bytes(), text.clone().into()),
        (b"caf\xe9\n.md", text.clone().into()),
        (b"latin-1.md", text.chars().map(|c| c as u8).collect()),
        (b"unmarked-utf-16.md", utf16(&text)),
    ];
    fs::create_dir_all(&folder).unwrap();
    files
        .into_iter()
        .for_each(|(name, bytes)| fs::write(folder.join(OsStr::from_bytes(name)), bytes).unwrap());
}

#[then("every stored page has the same text, and can be verified by its path")]
fn same_text(world: &mut World) {
    let db = world.wuzzy().db();
    assert_eq!(db.count("(SELECT DISTINCT content_hash FROM snapshots) texts"), 1);
    assert_eq!(db.execute("SELECT DISTINCT title FROM snapshots"), "Café");
    for url in db.execute("SELECT url FROM documents").lines() {
        world.wuzzy().cli(&["verify", url]).succeeds();
    }
}

#[when("the private sources fall due, and a worker runs")]
fn falls_due(world: &mut World) {
    world.wuzzy().db().execute("UPDATE sources SET due_at = now() WHERE due_at IS NOT NULL");
    world.wuzzy().cli(&["worker", "--once"]).succeeds();
}

#[then(regex = r#"^the owner's search for "(.*)" finds "(.*)"$"#)]
fn owner_finds(world: &mut World, words: String, expected: String) {
    world.wuzzy().cli(&["embed"]).succeeds();
    let arguments = Vec::from_iter(["search", "--json"].into_iter().chain(words.split(' ')));
    let found = world.wuzzy().cli(&arguments).succeeds().json();
    let urls =
        found["results"].as_array().expect("results").iter().map(|it| it["url"].as_str().expect("a URL"));
    let url = |name: &str| if name.starts_with('/') { world.site().url(name) } else { url_of(world, name) };
    assert_eq!(Vec::from_iter(urls), Vec::from_iter(expected.split_whitespace().map(url)));
}

#[then(regex = r"^the API reads (\S+)$")]
fn api_reads(world: &mut World, name: String) {
    let read = world.api().post("/contents", &json!({ "urls": [url_of(world, &name)] })).expect(200).json();
    assert_eq!(read["results"][0]["markdown"], fs::read_to_string(path_of(world, &name)).unwrap());
    assert_eq!(read["results"].as_array().unwrap().len(), 1, "an earlier text came too");
}

/// Each row is a header, its value, and `shown` or `hidden`.
#[then(regex = r"^every route that reads pages treats (\S+) so:$")]
fn routes_treat(world: &mut World, step: &Step, name: String) {
    let (url, folder, search) = (url_of(world, &name), url_of(world, "docs"), json!({"query": "zanzibar"}));
    let tool = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "search", "arguments": search}});
    let requests = [
        ("POST", "/search", Some(search.clone())),
        ("POST", "/api/web-search", Some(search)),
        ("POST", "/mcp", Some(tool)),
        ("POST", "/contents", Some(json!({"urls": [url]}))),
        ("POST", "/api/web-read", Some(json!({"url": url}))),
        ("POST", "/changes", Some(json!({"since": "1d"}))),
        ("GET", "/indexes/global/sites", None),
    ];
    for row in &step.table().expect("a table of headers").rows {
        for (method, path, body) in &requests {
            let body = body.as_ref().map(ToString::to_string);
            let answer = world.api().send(method, path, &[(&row[0], &row[1])], body.as_deref());
            assert_eq!(answer.text.contains(&folder), row[2] == "shown", "{row:?} {path}: {answer:?}");
        }
    }
}

#[then(regex = r"^a buyer cannot read (\S+) by its URL or its hash$")]
fn buyer_cannot_read(world: &mut World, name: String) {
    let url = url_of(world, &name);
    let hash = world.wuzzy().db().execute(&format!(
        "SELECT encode(content_hash, 'hex') FROM snapshots WHERE id = (SELECT snapshot_id FROM documents WHERE url = '{url}')"
    ));
    for body in [json!({ "urls": [url] }), json!({ "contentHashes": [hash] })] {
        let signed = world.sign_for("alice", &Call::new("POST", "/contents", &body.to_string()), Version::V2);
        world.send_call(&signed);
        assert_eq!(world.answer.status, 404, "{}", world.answer.text);
    }
}

#[then("no request can name a private index")]
fn cannot_name(world: &mut World) {
    let references =
        world.wuzzy().db().execute("SELECT unnest(ARRAY[slug, id::text]) FROM indexes WHERE is_private");
    assert!(!references.is_empty());
    for reference in references.lines() {
        world.api().get(&format!("/indexes/{reference}")).expect(404);
        world.api().post("/search", &json!({ "query": "zanzibar", "index": reference })).expect(404);
    }
}

#[then("the database refuses a private page to the global index")]
fn database_refuses(world: &mut World) {
    super::removal::assert_refused(
        world,
        "INSERT INTO memberships SELECT 1, id FROM documents WHERE is_private",
    );
}

#[then("each of these orders is refused with no quote:")]
fn orders_refused(world: &mut World, step: &Step) {
    for row in &step.table().expect("a table of bodies").rows {
        world.api().send("POST", "/indexes", &[], Some(&world.fill(&row[0]))).expect(400);
    }
}

#[given(regex = r#"^a wiki that shows more to "(.*)"$"#)]
fn wiki(world: &mut World, login: String) {
    let other = Site::start();
    let away = other.url("/landing");
    world.state::<Wiki>().other_origin = Some(other);
    let links =
        ["/plans", "/staff", "/token", "/away", "/log-out"].map(|path| format!("<a href={path}>A link</a>"));
    world.site().otherwise(move |seen: &Seen| {
        let page = |title, text: &str| Reply::html(article(title, text));
        match (seen.headers.get("authorization") == Some(&login), seen.path.as_str()) {
            (true, "/") => page("Wiki", &links.concat()),
            (true, "/plans") => page("Plans", "We expand to zanzibar."),
            (true, "/staff") => page("Staff", "The rota."),
            (true, "/token") => page("Your account", &login),
            (true, "/away" | "/sitemap.xml") => Reply::redirect(&away),
            (false, "/") => page("Sign in", "<input type=password name=p>"),
            (false, "/plans") => page("Teaser", "Sign in to read our plans."),
            _ => Reply::status(404),
        }
    });
}

#[then("the other origin was never sent the login, and the wiki was never signed out of")]
fn login_stayed(world: &mut World) {
    let seen = world.state::<Wiki>().other_origin.as_ref().expect("an earlier step starts it").requests();
    assert!(seen.iter().any(|seen| seen.path == "/landing"), "the sitemap's redirect was followed");
    assert!(seen.iter().all(|seen| !seen.headers.contains_key("authorization")), "{seen:?}");
    assert_eq!(world.site().hits("/log-out"), 0);
}

#[then(regex = r#"^the crawl did not print "(.*)"$"#)]
fn not_printed(world: &mut World, text: String) {
    let printed = format!("{}{}", world.run.stdout, world.run.stderr);
    assert!(!printed.contains(&text) && !printed.contains(&hex::encode(&text)), "{printed}");
}
