//! A paying client and MCP server for Wuzzy. It reaches a service over HTTP alone, as any outsider would.

mod advice;
mod bought;
mod commands;
mod context;
mod input;
mod mcp;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use commands::{commission, coverage, indexes, prove, read, search, verify, wallet};
use context::{Caps, Context};
use wuzzy_mcp::words;

/// Pays for, searches and verifies a Wuzzy service.
///
/// WUZZY_URL names the service (default: http://127.0.0.1:3000, where `wuzzy-cli up` listens) and X402_NETWORK
/// the network to pay on (base or base-sepolia). Settings come from the environment or `.env`.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    caps: Caps,
    /// Print the result as one JSON value
    #[arg(long, global = true, display_order = 100)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Show the wallet's address and balance, making a key if there is none
    Wallet,
    /// Show which sites and versions an index covers
    Sites(coverage::Sites),
    /// Pay for a search
    Search(search::Search),
    /// Pay for a page's attested markdown, and show all or part of it
    Read(read::Read),
    /// Pay for the pages added, changed and removed since a time, with diffs
    Changes(coverage::Changes),
    /// Check saved results against the chain. Exit 0: all hold, 1: one does not, 3: could not check, 4: text is unproved
    Verify(verify::Verify),
    /// Print the smallest file that proves one quotation from saved results
    Prove(prove::Prove),
    /// Pay for an index of a site, or of exactly the pages that you list
    Commission(commission::Commission),
    /// Add pages or a site to your index, refresh it, or change its schedule
    Append(commission::Append),
    /// Pay for more pages of balance, for your index of a site
    TopUp(commission::TopUp),
    /// Show an index's progress, balance and failures
    Status(indexes::Status),
    /// List the public indexes, your own, and those shared with you
    Indexes(indexes::List),
    /// Choose the wallets that may read your private index
    Allow(indexes::Allow),
    /// Delete your index
    Delete(indexes::Delete),
    /// Serve search, read, verify and the index commands as MCP tools on stdio
    Mcp,
}

fn main() -> ExitCode {
    wuzzy_formats::read_if_asked(std::env::args_os());
    let arguments = Arguments::parse();
    let on_error = if matches!(arguments.command, Command::Verify(_)) { verify::COULD_NOT_CHECK } else { 1 };
    wuzzy_terminal::finish(run(arguments).map_err(advice::for_person), on_error)
}

fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let context = Context::load(arguments.caps, arguments.json)?;
    match arguments.command {
        Command::Verify(command) => return command.run(&context),
        Command::Wallet => wallet::run(&context),
        Command::Search(command) => command.run(&context),
        Command::Prove(command) => command.run(),
        Command::Read(command) => command.run(&context),
        Command::Sites(command) => command.run(&context),
        Command::Changes(command) => command.run(&context),
        Command::Commission(command) => command.run(&context),
        Command::Append(command) => command.run(&context),
        Command::TopUp(command) => command.run(&context),
        Command::Status(command) => command.run(&context),
        Command::Indexes(command) => command.run(&context),
        Command::Allow(command) => command.run(&context),
        Command::Delete(command) => command.run(&context),
        Command::Mcp => mcp::serve(context),
    }?;
    Ok(ExitCode::SUCCESS)
}
