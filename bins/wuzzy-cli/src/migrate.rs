use std::process::ExitCode;

use serde_json::json;
use wuzzy_store::migrations;

use crate::Context;

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(value_enum, default_value = "run")]
    action: Action,
    /// Let `revert` go ahead on a store that holds data, some of which it may destroy
    #[arg(long)]
    destroy_data: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Action {
    /// Apply those that are pending
    Run,
    /// List them all
    Show,
    /// Undo the newest. A store that holds data needs --destroy-data
    Revert,
}

pub async fn run(context: &Context, arguments: Arguments) -> anyhow::Result<ExitCode> {
    let db = context.db_as_it_is().await?;
    match arguments.action {
        Action::Run => {
            let applied = migrations::run(&db).await?;
            context.report(&json!({ "applied": applied }), || match applied.is_empty() {
                true => "The database is up to date.".to_owned(),
                false => format!("Applied {}.", applied.join(", ")),
            })?;
        }
        Action::Show => {
            let all = migrations::show(&db).await?;
            let line = |one: &migrations::Migration| {
                format!("{}  {}\n", if one.applied { "applied" } else { "pending" }, one.name)
            };
            context.report(&json!({ "migrations": all }), || all.iter().map(line).collect())?;
        }
        Action::Revert => {
            let reverted = migrations::revert(&db, arguments.destroy_data).await?;
            context.report(&json!({ "reverted": reverted }), || format!("Reverted {reverted}."))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
