//! Runs `contracts/*.feature` against Wuzzy's real programs.
//!
//! With no argument, all of it. A word picks the feature files whose names hold it, `--name TEXT`
//! the scenarios whose titles do, and `--coverage` only reports.

mod audit;
mod steps;
mod world;

use std::{
    path::Path,
    process::{Command, ExitCode},
    sync::Mutex,
};

use audit::{Audit, is_manual};
use cucumber::{StatsWriter, World as _};
use world::World;

/// Steps block, so feature files run side by side as processes. Much of their time is spent waiting.
const SIDE_BY_SIDE: usize = 3;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let value_of =
        |flag| arguments.iter().skip_while(|argument| *argument != flag).nth(1).map(String::as_str);
    let title = value_of("--name").unwrap_or_default();
    if let Some(file) = value_of("--feature") {
        return run_feature(Path::new(file), title);
    }
    let word = arguments.first().filter(|argument| !argument.starts_with('-')).map_or("", String::as_str);

    let audit = Audit::of_repository();
    if arguments.iter().any(|argument| argument == "--coverage") {
        print!("{audit}");
        return ExitCode::from(u8::from(!audit.faults.is_empty()));
    }
    audit.faults.iter().for_each(|fault| println!("fault: {fault}"));

    let wanted =
        audit.features.iter().filter(|feature| feature.name.contains(word) && feature.count(title) > 0);
    let (queue, totals) = (Mutex::new(wanted), Mutex::new((0, audit.faults.len())));
    let next = || queue.lock().unwrap().next();
    std::thread::scope(|scope| {
        for _ in 0..SIDE_BY_SIDE {
            scope.spawn(|| {
                while let Some(feature) = next() {
                    let mut command = Command::new(std::env::current_exe().expect("this program has a path"));
                    let run = wuzzy_testkit::run(
                        command.arg("--feature").arg(&feature.path).args(["--name", title]),
                    );
                    let passed = run.stdout.lines().last().and_then(|line| line.parse().ok()).unwrap_or(0);
                    // A scenario that never ran counts as failed.
                    let failed = (feature.count(title) - passed).max(usize::from(run.code != Some(0)));
                    if failed > 0 {
                        println!("{}{}", run.stdout, run.stderr);
                    }
                    println!("{}: {passed} of {} scenarios passed", feature.name, feature.count(title));
                    let mut totals = totals.lock().unwrap();
                    *totals = (totals.0 + passed, totals.1 + failed);
                }
            });
        }
    });
    let (passed, failed) = totals.into_inner().unwrap();
    println!("contracts: {passed} passed, {failed} failed");
    ExitCode::from(u8::from(failed > 0))
}

/// Runs one file, and ends its output with the number of scenarios that passed.
#[tokio::main]
async fn run_feature(file: &Path, title: &str) -> ExitCode {
    use cucumber::writer::{Basic, Coloring, Ext};

    let title = title.to_owned();
    let writer = Basic::raw(std::io::stdout(), Coloring::Never, 0).summarized().normalized();
    let cucumber = World::cucumber().max_concurrent_scenarios(1).with_writer(writer).with_default_cli();
    let wanted = move |feature: &_, _: Option<&_>, scenario: &cucumber::gherkin::Scenario| {
        !is_manual(feature, scenario) && scenario.name.contains(&title)
    };
    let writer = cucumber.filter_run(file, wanted).await;
    println!("{}", writer.inner_writer().scenarios_stats().passed);
    ExitCode::from(u8::from(writer.execution_has_failed()))
}
