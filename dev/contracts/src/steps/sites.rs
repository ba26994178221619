//! The sites' files, and the routes behind them.

mod admin;
mod free_search;

use std::fs;

use cucumber::{gherkin::Step, given, then};

use crate::World;

fn rows(step: &Step) -> &[Vec<String>] {
    &step.table.as_ref().expect("the step has a table").rows
}

#[given(regex = r#"^a file (\S+) that holds "(.*)"$"#)]
fn own_file(world: &mut World, path: String, text: String) {
    let path = world.wuzzy().folder().join(path);
    fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
}

#[then(regex = r#"^the file (\S+) holds "(.*)"$"#)]
fn file_holds(world: &mut World, path: String, text: String) {
    assert!(fs::read_to_string(world.wuzzy().folder().join(path)).unwrap().contains(&text));
}
