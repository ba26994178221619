//! What payments and index bookkeeping cost, through HTTP.

mod gate;
mod indexes;
mod link;
mod wait;

use clap::ValueEnum;

#[derive(clap::Args)]
pub struct Arguments {
    /// The sections to run [default: all]
    sections: Vec<Section>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Section {
    /// A paid search as its buyer feels it, with network delays and 200 ms blocks
    Wait,
    /// The gate's own cost, with a facilitator that agrees at once
    Gate,
    /// Ordering fetches on a store of 100,000 pages
    Orders,
}

pub fn run(Arguments { sections }: Arguments) -> anyhow::Result<()> {
    for section in if sections.is_empty() { Section::value_variants() } else { &sections } {
        match section {
            Section::Wait => wait::run()?,
            Section::Gate => gate::run()?,
            Section::Orders => indexes::run(),
        }
    }
    Ok(())
}
