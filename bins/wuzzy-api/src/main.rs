//! Wuzzy's HTTP service.

use std::process::ExitCode;

use actix_web::web;
use clap::Parser;
use wuzzy_api_routes::{Api, ApiConfig, routes, serve};
use wuzzy_settings::Vars;
use wuzzy_store::{DatabaseConfig, Db};
use wuzzy_terminal::Bars;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Serves Wuzzy's metered API. Settings come from the environment or `.env`.
#[derive(Parser)]
#[command(version)]
struct Arguments {}

fn main() -> ExitCode {
    wuzzy_formats::read_if_asked(std::env::args_os());
    #[cfg(feature = "built-in-db")]
    wuzzy_store::supervise_if_asked(std::env::args_os());
    Arguments::parse();
    wuzzy_terminal::finish(run(), 1)
}

#[tokio::main]
async fn run() -> anyhow::Result<ExitCode> {
    let vars = Vars::load()?;
    wuzzy_terminal::start_logs(&vars, "warn,wuzzy=info")?;
    let (config, database) = (ApiConfig::from_vars(&vars)?, DatabaseConfig::from_vars(&vars)?);
    let listener = config.address.listen()?;

    let bars = Bars::default();
    let db = Db::open(&database, &bars.progress()).await?;
    let replica = Db::replica(&database).await?;
    let api = web::Data::new(Api::start(config, db, replica, &bars.progress()).await?);
    bars.clear();

    println!("Wuzzy API listening on http://{}", listener.local_addr()?);
    serve(listener, move |app| routes::configure(app.app_data(api.clone())))?.await?;
    Ok(ExitCode::SUCCESS)
}
