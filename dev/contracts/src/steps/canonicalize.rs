//! Steps of `canonicalize-v1.feature` and `document.feature`.

use std::{fs, io::Write, path::PathBuf, process::Command};

use cucumber::{given, then, when};
use serde_json::{Map, Value, json};
use wuzzy_testkit::repository;

use crate::World;

const CONTROL_LINE: &str =
    "An escape character, \u{1b}[2J, is part of this line, which is long enough not to be taken for thin.";
const BAD_LINES: [&str; 4] = ["{", "[]", r#"{"path": "missing.html"}"#, r#"{"path": ".", "format": "docx"}"#];

#[derive(Default)]
struct Current(String);

/// A folder of conformance vectors.
#[derive(Clone, Copy)]
struct Vectors(&'static str);

const ARTICLE: Vectors = Vectors("fixtures/canonicalize-v1");

impl Vectors {
    fn of(procedure: &str) -> Self {
        match procedure {
            "document" => Self("fixtures/document-v1"),
            "formats" => Self("fixtures/formats-v1"),
            _ => ARTICLE,
        }
    }

    fn file(self, folder: &str, name: &str) -> PathBuf {
        repository(self.0).join(folder).join(name)
    }

    fn all(self) -> Map<String, Value> {
        serde_json::from_slice(&fs::read(self.file("", "vectors.json")).unwrap()).unwrap()
    }
}

fn assert_matches(answer: &Value, vectors: Vectors, name: &str) {
    let vector = &vectors.all()[name];
    assert_eq!(&answer["anchors"], vector.get("anchors").unwrap_or(&json!([])), "anchors of {name}");
    for field in ["title", "rawHash", "contentHash", "protocol", "protocolVersion"] {
        assert_eq!(answer[field], vector[field], "{field} of {name}: {answer}");
    }
    let markdown = fs::read_to_string(vectors.file("canonical", name).with_extension("md")).ok();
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
    let (vector, mut path) = (&ARTICLE.all()[&name], ARTICLE.file("input", &name));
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
    assert_matches(&answer, ARTICLE, &world.state::<Current>().0);
}

#[then(regex = r#"^a note says "(.+)"$"#)]
fn note_says(world: &mut World, text: String) {
    assert!(world.run.stderr.contains(&text), "{:?}", world.run);
}

#[then("it has the vector's raw hash and no content hash")]
fn is_thin(world: &mut World) {
    let answer = world.run.json();
    assert!(answer["contentHash"].is_null(), "{answer}");
    assert_matches(&answer, ARTICLE, &world.state::<Current>().0);
}

#[then(regex = r#"^the procedure was "(.+)" version (\d+)$"#)]
fn procedure_was(world: &mut World, protocol: String, version: u8) {
    let answer = world.run.json();
    assert_eq!((&answer["protocol"], &answer["protocolVersion"]), (&json!(protocol), &json!(version)));
}

#[when(regex = r"^I send every (article|document|formats) vector to a batch, each after a bad line$")]
fn batch_of_all(world: &mut World, procedure: String) {
    let vectors = Vectors::of(&procedure);
    let lines =
        vectors.all().into_iter().zip(BAD_LINES.iter().cycle()).flat_map(|((name, mut vector), bad)| {
            vector["path"] = json!(vectors.file("input", &name));
            [bad.to_string(), vector.to_string()]
        });
    run_batch(world, lines);
}

#[then(regex = r"^each bad line gets an error and each (article|document|formats) vector its hashes$")]
fn batch_answers(world: &mut World, procedure: String) {
    let vectors = Vectors::of(&procedure);
    let answers: Vec<Value> =
        world.run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(answers.len(), 2 * vectors.all().len());
    for (pair, name) in answers.chunks(2).zip(vectors.all().keys()) {
        assert!(pair[0]["error"].is_string(), "{}", pair[0]);
        assert_matches(&pair[1], vectors, name);
    }
}

#[when(regex = r"^I send (\S+) to a batch with only its path and URL$")]
fn batch_of_one(world: &mut World, name: String) {
    run_batch(
        world,
        [json!({ "path": ARTICLE.file("input", &name), "url": ARTICLE.all()[&name]["url"] }).to_string()],
    );
}

fn expected_of(page: &str) -> Value {
    let all: Value =
        serde_json::from_slice(&fs::read(repository("fixtures/page-faults/expected.json")).unwrap()).unwrap();
    all[page].clone()
}

#[when(regex = r"^I canonicalize the (\S+) page$")]
fn canonicalize_faulty_page(world: &mut World, page: String) {
    let (path, expected) = (repository(format!("fixtures/page-faults/{page}.html")), expected_of(&page));
    let arguments =
        ["canonicalize", "--json", path.to_str().unwrap(), "--url", expected["url"].as_str().unwrap()];
    world.run = world.wuzzy().cli(&arguments).succeeds();
    world.state::<Current>().0 = page;
}

#[then("its markdown has the page's content and none of its navigation")]
fn has_expected_text(world: &mut World) {
    let (answer, expected) = (world.run.json(), expected_of(&world.state::<Current>().0));
    let markdown = answer["markdown"].as_str().unwrap();
    for (list, is_wanted) in [("must_contain", true), ("must_not_contain", false)] {
        for text in expected[list].as_array().unwrap() {
            assert_eq!(markdown.contains(text.as_str().unwrap()), is_wanted, "{text} in:\n{markdown}");
        }
    }
}
