//! Steps that any feature may use: settings, commands, requests and what came of them.

use cucumber::{given, then, when};
use serde_json::Value;

use crate::World;

#[given(regex = r#"^the setting (\w+) is "(.*)"$"#)]
fn setting(world: &mut World, name: String, value: String) {
    let value = world.fill(&value);
    world.set(&name, value);
}

#[when(regex = r"^I run `(wuzzy-[a-z]+) ?(.*)`$")]
fn run(world: &mut World, program: String, arguments: String) {
    let arguments = shlex::split(&world.fill(&arguments)).expect("quotes are balanced");
    world.run = wuzzy_testkit::run(world.wuzzy().command(&program).args(arguments));
}

#[then(regex = r"^it exits (\d+)$")]
fn exits(world: &mut World, code: i32) {
    assert_eq!(world.run.code, Some(code), "{:?}", world.run);
}

#[then(regex = r#"^it prints "(.*)"$"#)]
fn prints(world: &mut World, text: String) {
    assert!(world.run.stdout.contains(&world.fill(&text)), "{:?}", world.run);
}

#[then(regex = r#"^it fails with one line that says "(.*)" and "(.*)"$"#)]
fn fails_with_one_line(world: &mut World, cause: String, cure: String) {
    let run = &world.run;
    assert!(run.code.is_some_and(|code| code != 0), "{run:?}");
    let errors: Vec<_> = run.stderr.lines().skip_while(|line| !line.starts_with("error: ")).collect();
    assert!(matches!(errors[..], [line] if line.contains(&cause) && line.contains(&cure)), "{run:?}");
}

#[when(regex = r"^I send (GET|POST|PUT|PATCH|DELETE) (/\S*)(?: with `(.*)`)?$")]
fn send(world: &mut World, method: String, path: String, body: String) {
    let body = Some(world.fill(&body)).filter(|body| !body.is_empty());
    world.answer = world.api().send(&method, &path, &[], body.as_deref());
}

#[then(regex = r"^the status is (\d+)$")]
fn status_is(world: &mut World, status: u16) {
    assert_eq!(world.answer.status, status, "{}", world.answer.text);
}

/// `field` is a path such as `results.0.url`.
#[then(regex = r"^the answer's (\S+) is `(.*)`$")]
fn field_is(world: &mut World, field: String, expected: String) {
    let expected: Value = serde_json::from_str(&world.fill(&expected)).expect("the expected value is JSON");
    let body = world.answer.json();
    assert_eq!(body.pointer(&format!("/{}", field.replace('.', "/"))), Some(&expected), "{body}");
}

#[then(regex = r#"^the error says "(.*)"$"#)]
fn error_says(world: &mut World, text: String) {
    let body = world.answer.json();
    assert!(body["error"].as_str().is_some_and(|error| error.contains(&world.fill(&text))), "{body}");
}
