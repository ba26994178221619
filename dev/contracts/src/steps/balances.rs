//! Indexes of sites: what is crawled for them, and what their status says.

use cucumber::{given, then, when};
use serde_json::Value;

use crate::World;

/// The front page links to the other pages, to one that is missing, and out of the manual.
#[given(regex = r"^the buyer's site has a manual of (\d+) pages and no sitemap$")]
fn has_manual(world: &mut World, pages: usize) {
    let mut links = String::from("<a href=/blog/>Blog</a> ");
    for page in 1..pages {
        let text = format!("Chapter {page} of the manual.");
        world.site().page(&format!("/manual/{page}"), &format!("Chapter {page}"), &text);
        links += &format!("<a href=/manual/{page}>Chapter {page}</a> ");
    }
    world.site().page("/manual/", "Manual", &format!("{links}<a href=/manual/gone>Appendix</a>"));
    world.site().page("/blog/", "Blog", "News of the project.");
}

#[when("the manual's front page is edited")]
fn edited(world: &mut World) {
    world.site().page("/manual/", "Manual", "The manual begins at <a href=/manual/1>its first chapter</a>.");
}

#[then(regex = r"^the answer has `(.*)`$")]
fn answer_has(world: &mut World, fields: String) {
    let expected = serde_json::from_str(&world.fill_names(&fields)).expect("JSON");
    assert!(has(&world.answer.json(), &expected), "{}", world.answer.text);
}

/// An object may have more fields than are expected of it. A list may not have more entries.
fn has(found: &Value, expected: &Value) -> bool {
    match (found, expected) {
        (Value::Object(found), Value::Object(expected)) => {
            expected.iter().all(|(name, value)| found.get(name).is_some_and(|found| has(found, value)))
        }
        (Value::Array(found), Value::Array(expected)) => {
            found.len() == expected.len()
                && found.iter().zip(expected).all(|(found, value)| has(found, value))
        }
        _ => found == expected,
    }
}

#[then("it says why work stopped")]
fn says_why(world: &mut World) {
    let status = world.answer.json();
    assert!(status["stopReason"].as_str().is_some_and(|reason| !reason.is_empty()), "{status}");
}
