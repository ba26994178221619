use std::path::PathBuf;

use anyhow::ensure;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::{Value, json};
use wuzzy_ao_tools::{Client, Deployer, Deployment, Kind, Module, Placement};
use wuzzy_arweave::{Id, Tag};

use crate::Context;

#[derive(clap::Args)]
pub struct Bootstrap {
    /// The folder with nest.wasm, registry.wasm, queue.wasm and crawler.wasm
    #[arg(long, default_value = "target/ao", value_name = "FOLDER")]
    modules: PathBuf,
}

#[derive(clap::Args)]
pub struct Publish {
    /// A module that `cargo xtask ao-build` wrote
    file: PathBuf,
}

#[derive(clap::Args)]
pub struct Spawn {
    #[arg(value_parser = PossibleValuesParser::new(Kind::ALL.map(Kind::name)).try_map(|name| name.parse::<Kind>()))]
    kind: Kind,
    /// The id that `publish` or `bootstrap` printed for that kind's module
    #[arg(allow_hyphen_values = true)]
    module: Id,
    /// For a nest, the registry to join. For a queue, the registry whose nests it serves
    #[arg(long, allow_hyphen_values = true, value_name = "ID")]
    registry: Option<Id>,
    /// The queue to use. Default for a nest: its registry's
    #[arg(long, allow_hyphen_values = true, value_name = "ID")]
    queue: Option<Id>,
    /// A nest's registration code, from `invite`
    #[arg(long, requires = "registry")]
    code: Option<String>,
    /// A further spawn tag, such as Content-Source=relay
    #[arg(long = "tag", value_name = "NAME=VALUE", value_parser = super::parse_tag)]
    tags: Vec<Tag>,
}

#[derive(clap::Args)]
pub struct Invite {
    #[arg(allow_hyphen_values = true)]
    registry: Id,
    /// The only wallet that can spend the code. Default: yours
    #[arg(long, allow_hyphen_values = true, value_name = "ADDRESS")]
    owner: Option<Id>,
}

#[derive(clap::Args)]
pub struct CopyState {
    #[arg(allow_hyphen_values = true)]
    old: Id,
    #[arg(allow_hyphen_values = true)]
    new: Id,
}

fn with_deployer<T>(
    context: &Context,
    work: impl FnOnce(&Deployer) -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    let (client, placement) = (Client::from_vars(&context.vars)?, Placement::from_vars(&context.vars)?);
    work(&Deployer {
        client: &client,
        placement,
        made: &|what, id| context.bars.note(&format!("Made the {what} {id}")),
    })
}

pub fn bootstrap(context: &Context, arguments: Bootstrap) -> anyhow::Result<()> {
    let made = with_deployer(context, |deployer| {
        Ok(deployer.bootstrap(&arguments.modules, &wuzzy_ao_tools::bundler(&context.vars)?)?)
    })?;
    let Deployment { registry, queue, crawler, nest_module } = &made;
    Ok(context.report(&made, || {
        format!("REGISTRY={registry}\nQUEUE={queue}\nCRAWLER={crawler}\nNEST_MODULE={nest_module}")
    })?)
}

pub fn publish(context: &Context, arguments: Publish) -> anyhow::Result<()> {
    let (wallet, bundler) = (wuzzy_ao_tools::wallet(&context.vars)?, wuzzy_ao_tools::bundler(&context.vars)?);
    let id = Module::read(&arguments.file)?.publish(&wallet, &bundler)?;
    Ok(context.report(&json!({"id": id}), || id.to_string())?)
}

pub fn spawn(context: &Context, arguments: Spawn) -> anyhow::Result<()> {
    let Spawn { kind, module, registry, mut queue, code, mut tags } = arguments;
    ensure!(code.is_none() || kind == Kind::Nest, "only a nest takes --code");
    let id = with_deployer(context, |deployer| {
        if let (Kind::Nest, Some(registry), None) = (kind, &registry, &queue) {
            let info: Value = deployer.client.reader.view(registry, "Registry-Info")?;
            queue = info["crawl_request_queue"].as_str().and_then(|queue| queue.parse().ok());
        }
        tags.extend(queue.map(|queue| Tag::new("Crawl-Request-Queue", queue)));
        if let (Kind::Nest, Some(registry)) = (kind, &registry) {
            return Ok(deployer.spawn_registered_nest(&module, &tags, registry, code.as_deref())?);
        }
        tags.extend(registry.map(|registry| Tag::new("Nest-Registry", registry)));
        Ok(deployer.spawn(kind, &module, &tags)?)
    })?;
    Ok(context.report(&json!({"id": id}), || id.to_string())?)
}

pub fn invite(context: &Context, arguments: Invite) -> anyhow::Result<()> {
    let client = Client::from_vars(&context.vars)?;
    let owner = arguments.owner.unwrap_or_else(|| client.address());
    let code = wuzzy_ao_tools::invite(&client, &arguments.registry, &owner)?;
    Ok(context.report(&json!({"code": code, "owner": owner}), || code.clone())?)
}

pub fn copy_state(context: &Context, CopyState { old, new }: CopyState) -> anyhow::Result<()> {
    let progress = |done, total| context.bars.update("Importing", done, total);
    let records = wuzzy_ao_tools::copy_state(&Client::from_vars(&context.vars)?, &old, &new, &progress)?;
    Ok(context.report(&json!({"records": records}), || {
        format!("Copied the roles, the settings and {records} record(s) to {new}.")
    })?)
}
