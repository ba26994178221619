//! Sites that publish llms.txt, markdown and stubs.

use cucumber::{gherkin::Step, given, then};
use wuzzy_testkit::{Reply, article, repository};

use super::select;
use crate::World;

#[given(regex = r"^the site of the (\S+) fixture$")]
fn fixture(world: &mut World, name: String) {
    world.site().serve_folder(repository("fixtures/site-faults").join(name));
}

#[given(regex = r"^(/\S*) is served as (\S+):$")]
fn file(world: &mut World, path: String, content_type: String, step: &Step) {
    let text = world.fill(step.docstring().expect("the file's text"));
    world.site().serve(&path, Reply::ok(&content_type, text));
}

#[given(regex = r#"^(/\S*llms.txt) lists "(.*)"$"#)]
fn llms_txt(world: &mut World, path: String, links: String) {
    let items: String =
        world.fill(&links).split(' ').map(|link| format!("- [A page]({link}): notes\n")).collect();
    world
        .site()
        .serve(&path, Reply::ok("text/plain", format!("# Site\n\n> What it is.\n\n## Docs\n\n{items}")));
}

/// As Fumadocs does.
#[given("a site that sends markdown with no links to whoever accepts text/plain")]
fn negotiating(world: &mut World) {
    for path in ["/", "/next"] {
        world.site().handle(path, |seen| match seen.headers["accept"].contains("text/plain") {
            true => Reply::ok("text/markdown", "Words with no link among them. ".repeat(5)),
            false => Reply::html(article(&seen.path, "<a href=/next>Next</a>")),
        });
    }
}

#[then(regex = r#"^(some|no) stored page says "(.*)"$"#)]
fn stored_text(world: &mut World, quantity: String, words: String) {
    let texts = select(world, "SELECT convert_from(markdown, 'UTF8') FROM snapshots");
    assert_eq!(texts.contains(&words), quantity == "some", "{texts}");
}
