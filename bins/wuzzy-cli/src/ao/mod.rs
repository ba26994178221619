//! `wuzzy-cli ao`: Wuzzy on AO and Arweave.
//!
//! An id may begin with a hyphen, so every argument that takes a single one allows that.

mod archive;
mod deploy;
mod nest;
mod oracle;
mod send;

use std::process::ExitCode;

use crate::Context;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Publish the four modules, and spawn a linked registry, queue and crawler
    Bootstrap(deploy::Bootstrap),
    /// Upload one wasm module to Arweave, for good
    Publish(deploy::Publish),
    /// Start a process from a published module
    Spawn(deploy::Spawn),
    /// Make a one-time code with which one wallet can register a nest
    Invite(deploy::Invite),
    /// Copy a process's state into a new one of the same kind, to upgrade it
    CopyState(deploy::CopyState),
    /// Have a nest request Arweave pages, or whole sites by their manifests
    Crawl(nest::Crawl),
    /// Search a nest. Needs no wallet
    Search(nest::Search),
    /// Fetch a crawler's tasks from a gateway, and deliver them
    Oracle(oracle::Arguments),
    /// Send any action to a process, and print its reply
    Send(send::Arguments),
    /// Upload the store's public pages to Arweave. This is public and cannot be undone
    Archive(archive::Arguments),
}

pub async fn run(context: &Context, arguments: Arguments) -> anyhow::Result<ExitCode> {
    match arguments.command {
        Command::Bootstrap(arguments) => deploy::bootstrap(context, arguments),
        Command::Publish(arguments) => deploy::publish(context, arguments),
        Command::Spawn(arguments) => deploy::spawn(context, arguments),
        Command::Invite(arguments) => deploy::invite(context, arguments),
        Command::CopyState(arguments) => deploy::copy_state(context, arguments),
        Command::Crawl(arguments) => nest::crawl(context, arguments),
        Command::Search(arguments) => nest::search(context, arguments),
        Command::Oracle(arguments) => oracle::run(context, arguments),
        Command::Send(arguments) => send::run(context, arguments),
        Command::Archive(arguments) => archive::run(context, arguments).await,
    }?;
    Ok(ExitCode::SUCCESS)
}

fn parse_tag(text: &str) -> Result<wuzzy_arweave::Tag, &'static str> {
    let (name, value) = text.split_once('=').ok_or("write a tag as NAME=VALUE")?;
    Ok(wuzzy_arweave::Tag::new(name, value))
}
