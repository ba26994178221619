//! Steps that any feature may use: settings, commands, requests and what came of them.

use std::{io::Write, process::Command};

use cucumber::{given, then, when};
use serde_json::Value;

use crate::World;

#[given(regex = r#"^the setting (\w+) is "(.*)"$"#)]
fn setting(world: &mut World, name: String, value: String) {
    let value = world.fill(&value);
    world.set(&name, value);
}

fn command(world: &World, program: &str, arguments: &str) -> Command {
    let mut command = world.wuzzy().command(program);
    command.args(shlex::split(&world.fill(arguments)).expect("quotes are balanced"));
    command
}

#[when(regex = r"^I run `(wuzzy-[a-z]+) ?(.*)`$")]
fn run(world: &mut World, program: String, arguments: String) {
    world.run = wuzzy_testkit::run(&mut command(world, &program, &arguments));
}

/// `script` gives the program a terminal, and copies all that it shows to stdout.
#[when(regex = r#"^I run `(wuzzy-[a-z]+) ?(.*)` on a terminal, and answer "(.*)"$"#)]
fn run_on_terminal(world: &mut World, program: String, arguments: String, answer: String) {
    let plain = command(world, &program, &arguments);
    let words = [plain.get_program()].into_iter().chain(plain.get_args());
    let line = shlex::try_join(words.map(|word| word.to_str().expect("UTF-8"))).expect("no NUL");
    let mut script = Command::new("script");
    script.args(["--quiet", "--return", "--command", &line, "/dev/null"]).current_dir(world.wuzzy().folder());
    script.env_clear().envs(plain.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let mut running = wuzzy_testkit::Running::start(&mut script);
    writeln!(running.stdin(), "{answer}").expect("the terminal takes input");
    world.run = running.finish();
}

#[when(regex = r"^nobody reads the output of `(wuzzy-[a-z]+) ?(.*)`$")]
fn run_unread(world: &mut World, program: String, arguments: String) {
    let unread = || std::io::pipe().expect("a pipe").1;
    world.run = wuzzy_testkit::run(command(world, &program, &arguments).stdout(unread()).stderr(unread()));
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

#[then(regex = r#"^its error does not say "(.*)"$"#)]
fn error_lacks(world: &mut World, text: String) {
    assert!(!world.run.stderr.contains(&text), "{:?}", world.run);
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

#[then(regex = r#"^the error says "(.*)"$"#)]
fn error_says(world: &mut World, text: String) {
    let body = world.answer.json();
    assert!(body["error"].as_str().is_some_and(|error| error.contains(&world.fill(&text))), "{body}");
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
