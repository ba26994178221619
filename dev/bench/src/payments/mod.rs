//! What payments and index bookkeeping cost, through HTTP.

mod gate;
mod indexes;

pub fn run() -> anyhow::Result<()> {
    gate::run()?;
    indexes::run();
    Ok(())
}
