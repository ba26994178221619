//! What payments and index bookkeeping cost, through HTTP.

mod gate;
mod indexes;

pub fn run() -> anyhow::Result<()> {
    gate::run()?;
    indexes::run();
    Ok(())
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}
