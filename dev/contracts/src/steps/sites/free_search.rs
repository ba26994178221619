//! `/web-search`, which the public site calls.

use cucumber::{gherkin::Step, given, then};

use super::rows;
use crate::World;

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

#[then(regex = r"^/web-search and /search give the same answer to `(.*)`$")]
fn same_answer(world: &mut World, body: String) {
    let [free, paid] =
        ["/web-search", "/search"].map(|path| world.api().send("POST", path, &[], Some(&body)).json());
    assert!(free["results"][0]["provenance"]["contentHash"].is_string(), "{free}");
    assert_eq!(free, paid);
}

#[then("free searches forwarded for these clients are answered in this order:")]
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
