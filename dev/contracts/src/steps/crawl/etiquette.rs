//! Steps for what the bot page advises, and for signed requests.

use std::collections::HashMap;

use cucumber::{given, then, when};
use serde_json::json;
use wuzzy_testkit::{Reply, repository, run, tools};

use crate::World;

const DIRECTORY: &str = "/.well-known/http-message-signatures-directory";

#[derive(Default)]
struct RobotsTxt(String);

/// The site's own file forbids `/private` to all, and everything to one other crawler.
#[given(
    regex = r"^its owner pastes the bot page's (Disallow|Crawl-delay) snippet (above|into|below) their rules$"
)]
#[when(
    regex = r"^its owner pastes the bot page's (Disallow|Crawl-delay) snippet (above|into|below) their rules$"
)]
fn paste(world: &mut World, directive: String, place: String) {
    let page =
        std::fs::read_to_string(repository("crates/site/templates/public/bot.html")).expect("the bot page");
    let mut snippets =
        page.split("<pre").filter_map(|rest| rest.split_once("<code>")?.1.split_once("</code></pre>"));
    let (snippet, _) =
        snippets.find(|(snippet, _)| snippet.contains(&directive)).expect("the page has the snippet");
    let mut parts = vec!["User-agent: *\nDisallow: /private", "\nUser-agent: Pest\nDisallow: /"];
    parts.insert(["above", "into", "below"].iter().position(|it| *it == place).expect("a place"), snippet);
    world.site().serve("/robots.txt", Reply::ok("text/plain", parts.join("\n")));
    world.state::<RobotsTxt>().0 = parts.join("\n");
}

#[then(regex = r#"^of "(.*)", another crawler's parser allows (\w+) "(.*)"$"#)]
fn another_parser_allows(world: &mut World, paths: String, agent: String, allowed: String) {
    let file = &world.state::<RobotsTxt>().0;
    let answer = run(tools::node("web").args(["robots.mjs", file, &agent]).args(paths.split(' '))).succeeds();
    assert_eq!(answer.stdout.trim(), allowed, "{file}");
}

#[given(regex = r#"^its robots.txt reads "(.*)"$"#)]
fn robots_txt(world: &mut World, lines: String) {
    world.site().serve("/robots.txt", Reply::ok("text/plain", lines.replace("; ", "\n")));
}

#[then(regex = r"^Cloudflare's verifier accepts the key directory as that of (\S+), and all (\d+) requests$")]
fn signatures_hold(world: &mut World, origin: String, count: usize) {
    let served = world.api().get(DIRECTORY).expect(200);
    let headers: HashMap<_, _> =
        served.headers.keys().map(|name| (name.as_str(), served.header(name.as_str()))).collect();
    let site = world.site();
    let requests = site
        .requests()
        .into_iter()
        .map(|seen| json!({ "url": site.url(&seen.path), "headers": seen.headers }));
    let input = json!({
        "directory": { "url": format!("{origin}{DIRECTORY}"), "headers": headers, "body": served.text },
        "requests": requests.collect::<Vec<_>>(),
    });
    let checked = run(tools::node("web").args(["signatures.mjs", &input.to_string()])).succeeds();
    assert_eq!(checked.stdout.trim(), count.to_string());
}

#[then("no request was signed")]
fn unsigned(world: &mut World) {
    assert!(world.site().requests().iter().all(|seen| !seen.headers.contains_key("signature")));
}
