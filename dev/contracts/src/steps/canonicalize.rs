//! Steps of `canonicalize-v1.feature`.

use std::{fs, io::Write, path::PathBuf, process::Command};

use cucumber::{given, then, when};
use serde_json::{Map, Value, json};
use wuzzy_testkit::repository;

use crate::World;

const CONTROL_LINE: &str =
    "An escape character, \u{1b}[2J, is part of this line, which is long enough not to be taken for thin.";
const BAD_LINES: [&str; 4] = ["{", "[]", r#"{"path": "missing.html"}"#, r#"{"path": ".", "format": "pdf"}"#];

#[derive(Default)]
struct Current(String);

fn fixture(folder: &str, name: &str) -> PathBuf {
    repository("fixtures/canonicalize-v1").join(folder).join(name)
}

fn vectors() -> Map<String, Value> {
    serde_json::from_slice(&fs::read(fixture("", "vectors.json")).unwrap()).unwrap()
}

fn assert_matches(answer: &Value, name: &str) {
    let vector = &vectors()[name];
    for field in ["title", "rawHash", "contentHash", "protocol", "protocolVersion"] {
        assert_eq!(answer[field], vector[field], "{field} of {name}: {answer}");
    }
    let markdown = fs::read_to_string(fixture("canonical", name).with_extension("md")).ok();
    assert_eq!(answer["markdown"].as_str(), markdown.as_deref(), "{name}");
    assert_eq!(answer["skipped"], markdown.is_none(), "{name}");
}

fn run_batch(world: &mut World, lines: impl IntoIterator<Item = String>) {
    let mut batch = world.wuzzy().spawn(&["canonicalize", "--batch"]);
    lines.into_iter().for_each(|line| write!(batch.stdin(), "{line}\r\n\n").unwrap());
    world.run = batch.finish().succeeds();
}

#[given(regex = r#"^the file "(.+)" holds "(.+)" (\d+) times$"#)]
fn file_repeats(world: &mut World, name: String, markup: String, times: usize) {
    fs::write(world.wuzzy().folder().join(name), markup.repeat(times)).unwrap();
}

#[given(regex = r#"^the file "(.+)" holds a line with a control character$"#)]
fn file_with_control_character(world: &mut World, name: String) {
    fs::write(world.wuzzy().folder().join(name), CONTROL_LINE).unwrap();
}

#[then("it prints that line and a line feed")]
fn prints_exact_bytes(world: &mut World) {
    assert_eq!(world.run.stdout, format!("{CONTROL_LINE}\n"));
}

#[when(regex = r#"^I canonicalize the vector (\S+)(?: from the packed file "(.+)")?$"#)]
fn canonicalize(world: &mut World, name: String, packed: String) {
    let (vector, mut path) = (&vectors()[&name], fixture("input", &name));
    if !packed.is_empty() {
        let gzip = Command::new("gzip").arg("--stdout").arg(&path).output().expect("gzip runs");
        path = world.wuzzy().folder().join(packed);
        fs::write(&path, gzip.stdout).unwrap();
    }
    let mut arguments =
        vec!["canonicalize", "--json", path.to_str().unwrap(), "--url", vector["url"].as_str().unwrap()];
    arguments
        .extend(vector["contentType"].as_str().into_iter().flat_map(|header| ["--content-type", header]));
    world.run = world.wuzzy().cli(&arguments).succeeds();
    world.state::<Current>().0 = name;
}

#[then("the markdown, title and hashes are the vector's")]
fn is_hashed(world: &mut World) {
    let answer = world.run.json();
    assert!(answer["contentHash"].is_string(), "{answer}");
    assert_matches(&answer, &world.state::<Current>().0);
}

#[then(regex = r#"^a note says "(.+)"$"#)]
fn note_says(world: &mut World, text: String) {
    assert!(world.run.stderr.contains(&text), "{:?}", world.run);
}

#[then("it has the vector's raw hash and no content hash")]
fn is_thin(world: &mut World) {
    let answer = world.run.json();
    assert!(answer["contentHash"].is_null(), "{answer}");
    assert_matches(&answer, &world.state::<Current>().0);
}

#[then(regex = r#"^the procedure was "(.+)" version (\d+)$"#)]
fn procedure_was(world: &mut World, protocol: String, version: u8) {
    let answer = world.run.json();
    assert_eq!((&answer["protocol"], &answer["protocolVersion"]), (&json!(protocol), &json!(version)));
}

#[when("I send every vector to a batch, each after a bad line")]
fn batch_of_all(world: &mut World) {
    let lines = vectors().into_iter().zip(BAD_LINES.iter().cycle()).flat_map(|((name, mut vector), bad)| {
        vector["path"] = json!(fixture("input", &name));
        [bad.to_string(), vector.to_string()]
    });
    run_batch(world, lines);
}

#[then("each bad line gets an error and each vector its hashes")]
fn batch_answers(world: &mut World) {
    let answers: Vec<Value> =
        world.run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(answers.len(), 2 * vectors().len());
    for (pair, name) in answers.chunks(2).zip(vectors().keys()) {
        assert!(pair[0]["error"].is_string(), "{}", pair[0]);
        assert_matches(&pair[1], name);
    }
}

#[when(regex = r"^I send (\S+) to a batch with only its path and URL$")]
fn batch_of_one(world: &mut World, name: String) {
    run_batch(
        world,
        [json!({ "path": fixture("input", &name), "url": vectors()[&name]["url"] }).to_string()],
    );
}
