//! Steps of `formats.feature`.

use std::{fs, path::PathBuf};

use cucumber::{gherkin::Step, given, then, when};
use wuzzy_testkit::{Reply, article, repository, tools};

use crate::World;

fn fixture(name: &str) -> PathBuf {
    repository("fixtures").join(name)
}

fn rows(step: &Step) -> &[Vec<String>] {
    &step.table().expect("a table").rows
}

#[when(regex = r"^I canonicalize the file (\S+) that has no result$")]
fn canonicalize_refused(world: &mut World, name: String) {
    let path = fixture("formats-v1/refused").join(name);
    world.run = world.wuzzy().cli(&["canonicalize", path.to_str().unwrap()]);
}

/// Each row is a path, its content type, and a fixture or else the body itself.
#[given("it also serves these files:")]
fn serve_files(world: &mut World, step: &Step) {
    for row in rows(step) {
        let body = fs::read(fixture(&row[2])).unwrap_or_else(|_| row[2].clone().into());
        world.site().serve(&row[0], Reply::ok(&row[1], body));
    }
}

#[given("a site whose home page links to these files:")]
fn site_of_files(world: &mut World, step: &Step) {
    serve_files(world, step);
    let links: String = rows(step).iter().map(|row| format!("<a href='{}'>A file</a> ", row[0])).collect();
    world.site().serve("/", Reply::html(article("Downloads", &links)));
}

/// As it is shipped, but for the description that it names.
#[given(regex = r"^a real Swagger UI under (/\S+) that shows (\S+), the file (\S+)$")]
fn swagger_ui(world: &mut World, folder: String, description: String, file: String) {
    tools::node("formats");
    let shipped = |name| {
        fs::read_to_string(repository("dev/peers/formats/node_modules/swagger-ui-dist").join(name)).unwrap()
    };
    let initializer = shipped("swagger-initializer.js")
        .replace("https://petstore.swagger.io/v2/swagger.json", &description);
    assert!(!initializer.contains("petstore"), "{initializer}");
    (world.site().serve(&folder, Reply::html(shipped("index.html"))))
        .serve(&format!("{folder}swagger-initializer.js"), Reply::ok("text/javascript", initializer))
        .serve(&description, Reply::ok("application/json", fs::read(fixture(&file)).unwrap()));
}

#[given(regex = r"^(/\S+) is padded to (\d+) MiB$")]
fn padded_pdf(world: &mut World, path: String, mebibytes: usize) {
    let mut body = fs::read(fixture("formats-v1/input/manual.pdf")).unwrap();
    let trailer = body.windows(7).rposition(|bytes| bytes == b"trailer").unwrap();
    body.splice(trailer..trailer, vec![b' '; mebibytes << 20]);
    world.site().serve(&path, Reply::ok("application/pdf", body));
}

/// Each row is a query, and then the first result's path, procedure, last heading and anchor.
#[then("each query's first result is attested, and is:")]
fn first_results(world: &mut World, step: &Step) {
    for row in rows(step) {
        let answer = world.wuzzy().cli(&["search", "--json", &row[0]]).succeeds().json();
        let result = &answer["results"][0];
        let heading = result["passage"]["headings"].as_array().and_then(|headings| headings.last());
        let found = [
            &result["url"],
            &result["provenance"]["protocol"],
            heading.unwrap_or_default(),
            &result["passage"]["anchor"],
        ];
        let expected =
            [&world.site().url(&row[1]), &format!("wuzzy/{}-experimental", row[2]), &row[3], &row[4]];
        assert_eq!(found.map(|value| value.as_str().unwrap_or_default()), expected, "{result}");
        assert!(result["provenance"]["attestationUid"].is_string(), "{result}");
        let file = world.wuzzy().folder().join(saved_name(&row[1]));
        fs::write(file, serde_json::json!({ "results": [result] }).to_string()).unwrap();
    }
}

fn saved_name(path: &str) -> String {
    format!("result{}.json", path.replace('/', "-"))
}

#[then(regex = r#"^wuzzy-cli and wuzzy-agent exit (\d) on the live "(.*)", saying "(.*)"$"#)]
fn both_verify(world: &mut World, code: i32, paths: String, text: String) {
    for path in paths.split(' ') {
        let by_operator = world.wuzzy().cli(&["verify", &world.site().url(path)]);
        let mut agent = world.wuzzy().command("wuzzy-agent");
        agent.args(["verify", "--live", &saved_name(path)]).env("WUZZY_ALLOW_PRIVATE", "true");
        for run in [by_operator, wuzzy_testkit::run(&mut agent)] {
            assert!(run.code == Some(code) && run.stdout.contains(&text), "{path}: {run:?}");
        }
    }
}
