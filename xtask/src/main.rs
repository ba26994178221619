//! Chores: end-to-end suites, the demo, parity and benchmarks.

mod ao_build;
mod cargo;
mod demo;
mod e2e;
mod layers;
mod lint;
mod parity;
mod settings;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Show the paid loop on a local chain: attest, pay for a search, check its receipt
    Demo,
    /// Attest real pages in each mode while killing the attester, and check every receipt
    AttestRun(e2e::attesting::Arguments),
    /// Show how each feature file is covered by step bindings
    Scenarios,
    /// Check scripts, licences, the crates' layers and the settings' documentation
    Lint,
    /// Write docs/settings.md from .env.example
    Settings,
    /// Run the suites that need a browser, nginx, Python, the wasm toolchain or `cargo install`
    E2e {
        /// Only the suites with this in their name
        #[arg(default_value = "")]
        name: String,
    },
    /// Compare the canonicalizer with the JavaScript implementations, on a folder or on generated pages
    Parity(parity::Arguments),
    /// Check the canonicalizer against a folder of published conformance vectors
    Vectors(parity::vectors::Arguments),
    /// Make paid requests under facilitator faults and kills, then audit the ledger against the chain
    Payments(e2e::payments::Options),
    /// Keep several API processes and workers under mixed load and kills, then check that no work was lost or doubled
    Soak(e2e::soak::Options),
    /// Build the four AO modules into target/ao, installing the wasm toolchain first
    AoBuild,
    /// Run a benchmark on a release build; `cargo xtask bench help` lists them
    Bench {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Demo => cargo::build_programs().and_then(|()| demo::run()),
        Task::AttestRun(arguments) => cargo::build_programs().and_then(|()| e2e::attesting::run(arguments)),
        Task::Scenarios => {
            cargo::run(&["test", "--quiet", "--workspace", "--test", "contracts", "--", "--coverage"])
        }
        Task::Lint => layers::check().and_then(|()| settings::check()).and_then(|()| lint::all()),
        Task::Settings => settings::write_page(),
        Task::E2e { name } => e2e::run(&name),
        Task::Parity(arguments) => parity::run(arguments),
        Task::Vectors(arguments) => parity::vectors::run(arguments),
        Task::Payments(options) => cargo::build_programs().and_then(|()| e2e::payments::run(&options)),
        Task::Soak(options) => cargo::build_programs().and_then(|()| e2e::soak::run(&options)),
        Task::AoBuild => ao_build::run(),
        Task::Bench { arguments } => cargo::bench(&arguments),
    }
}
