use std::path::PathBuf;

use anyhow::Context as _;
use serde_json::{Map, Value, json};
use wuzzy_ao_tools::{Client, Outgoing, Reader, read_text};
use wuzzy_arweave::{Id, Tag};

use crate::Context;

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(allow_hyphen_values = true)]
    process: Id,
    /// Such as Nest-Info or Update-Roles; docs/ao-messages.md lists them
    action: String,
    /// A tag of the message
    #[arg(long = "tag", value_name = "NAME=VALUE", value_parser = super::parse_tag)]
    tags: Vec<Tag>,
    /// The message's body
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    data: Option<String>,
    /// A text file to send as the body
    #[arg(long, conflicts_with = "data", value_name = "FILE")]
    data_file: Option<PathBuf>,
    /// Ask as nobody, and change nothing. Needs no wallet
    #[arg(long)]
    dry_run: bool,
}

pub fn run(context: &Context, arguments: Arguments) -> anyhow::Result<()> {
    let Arguments { process, action, tags, data, data_file, dry_run } = arguments;
    let data = match data_file {
        Some(file) => read_text(&file).with_context(|| format!("cannot read {}", file.display()))?,
        None => data.unwrap_or_default(),
    };
    let message = tags
        .iter()
        .fold(Outgoing::new(&action), |message, tag| message.tag(&tag.name, &tag.value))
        .data(data);
    let reply = if dry_run {
        Reader::from_vars(&context.vars)?.dry_run(&process, message)
    } else {
        Client::from_vars(&context.vars)?.send(&process, message)
    }?;

    let own = reply
        .tags
        .iter()
        .skip_while(|tag| tag.name != "Action")
        .skip(1)
        .filter(|tag| tag.name != "X-Reference");
    let tags: Map<_, _> = own.clone().map(|tag| (tag.name.clone(), json!(tag.value))).collect();
    let data = reply.json::<Value>().unwrap_or_else(|_| json!(reply.data));
    Ok(context.report(&json!({"action": reply.action(), "tags": tags, "data": data}), || {
        let tags: String = own.map(|tag| format!("{}: {}\n", tag.name, tag.value)).collect();
        format!(
            "{}\n{tags}{}",
            reply.action(),
            data.as_str().map_or_else(|| format!("{data:#}"), str::to_owned)
        )
    })?)
}
