//! Crawl, embed, attest, search and verify with Wuzzy.

mod context;

mod ao;
mod attest;
#[cfg(feature = "built-in-db")]
mod backup;
mod canonicalize;
mod crawl;
mod embed;
mod migrate;
mod place;
mod publish;
mod remove;
mod revoke;
mod search;
mod site;
mod sources;
mod status;
mod stop;
mod up;
mod verify;
mod wording;
mod worker;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use context::Context;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A search index in which every result carries proof of what was crawled and when.
///
/// Settings come from the environment or `.env`.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print the result as one JSON value
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Crawl and index sites, or else Wuzzy's manual, and serve a search page and a free API on this machine
    Up(up::Arguments),
    /// Crawl sites, and save them as sources. Exits 1 if it stores nothing, or if a page fails for more than a dead link
    Crawl(crawl::Arguments),
    /// List what is crawled, with its pages, last run and failures, or forget a source
    Sources(sources::Arguments),
    /// Chunk, index and embed the pages that are new or changed
    Embed(embed::Arguments),
    /// Search an index
    Search(search::Arguments),
    /// Attest every snapshot that has no attestation yet. Needs ATTESTER_PRIVATE_KEY
    Attest(attest::Arguments),
    /// Compare a stored page with the live one and the chain. Exits 0 match, 1 mismatch, 2 not indexed, 3 could not check
    Verify(verify::Arguments),
    /// Withdraw a mistaken attestation. Needs ATTESTER_PRIVATE_KEY
    Revoke(revoke::Arguments),
    /// Let buyers and free search see private pages, or list what is published
    Publish(publish::Arguments),
    /// Take pages out of every index and keep them out, erase them, or list what is removed
    Remove(remove::Arguments),
    /// Print a saved page's canonical markdown; with --json, its hashes too. Needs no database
    Canonicalize(canonicalize::Arguments),
    /// Crawl, index and embed whatever is pending, until stopped. Any number may share one database
    Worker(worker::Arguments),
    /// Run and use Wuzzy on AO, and archive pages on Arweave
    Ao(ao::Arguments),
    /// Show what is stored and what is pending, or what became of one URL
    Status(status::Arguments),
    /// Apply, show or revert database migrations
    Migrate(migrate::Arguments),
    /// Write the public and admin sites as static files, for a web server
    Site(site::Arguments),
    /// Write the whole store to a file
    #[cfg(feature = "built-in-db")]
    Backup(backup::Arguments),
    /// Fill an empty database from a backup
    #[cfg(feature = "built-in-db")]
    Restore(backup::Arguments),
}

fn main() -> ExitCode {
    wuzzy_formats::read_if_asked(std::env::args_os());
    #[cfg(feature = "built-in-db")]
    wuzzy_store::supervise_if_asked(std::env::args_os());
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(error) => return usage(&error),
    };
    let on_error = if matches!(arguments.command, Command::Verify(_)) { verify::COULD_NOT_CHECK } else { 1 };
    wuzzy_terminal::finish(run(arguments), on_error)
}

/// clap's own exit code for a mistake, 2, is the one that `verify` gives for a page that is not indexed.
fn usage(error: &clap::Error) -> ExitCode {
    let _ = error.print();
    let command = std::env::args_os().skip(1).find(|word| word != "--json");
    match error.use_stderr() {
        false => ExitCode::SUCCESS,
        true if command.is_some_and(|command| command == "verify") => verify::COULD_NOT_CHECK.into(),
        true => ExitCode::FAILURE,
    }
}

#[tokio::main]
async fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let context = Context::load(arguments.json)?;
    match arguments.command {
        Command::Up(arguments) => up::run(&context, arguments).await,
        Command::Crawl(arguments) => crawl::run(&context, arguments).await,
        Command::Embed(arguments) => embed::run(&context, arguments).await,
        Command::Search(arguments) => search::run(&context, arguments).await,
        Command::Attest(arguments) => attest::run(&context, arguments).await,
        Command::Verify(arguments) => verify::run(&context, arguments).await,
        Command::Revoke(arguments) => revoke::run(&context, arguments).await,
        Command::Publish(arguments) => publish::run(&context, arguments).await,
        Command::Remove(arguments) => remove::run(&context, arguments).await,
        Command::Canonicalize(arguments) => canonicalize::run(&context, arguments),
        Command::Worker(arguments) => worker::run(&context, arguments).await,
        Command::Ao(arguments) => ao::run(&context, arguments).await,
        Command::Status(arguments) => status::run(&context, arguments).await,
        Command::Sources(arguments) => sources::run(&context, arguments).await,
        Command::Migrate(arguments) => migrate::run(&context, arguments).await,
        Command::Site(arguments) => site::run(&context, arguments),
        #[cfg(feature = "built-in-db")]
        Command::Backup(arguments) => backup::write(&context, arguments).await,
        #[cfg(feature = "built-in-db")]
        Command::Restore(arguments) => backup::restore(&context, arguments).await,
    }
}
