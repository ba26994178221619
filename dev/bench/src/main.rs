//! Benchmarks Wuzzy beside its peers. Run it as `cargo xtask bench`, which builds for release first.

mod admin;
mod answers;
mod ao;
mod attesting;
mod buyer;
mod canonicalize;
mod crawl;
mod fidelity;
mod interfaces;
mod measure;
mod payments;
mod pdf;
mod proofs;
mod search;
mod timed;

use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
#[command(bin_name = "cargo xtask bench")]
enum Benchmark {
    /// Every command and route, on a small store and on one of 100,000 chunks
    Interfaces(interfaces::Arguments),
    /// Merkle trees and the receipt checker beside OpenZeppelin and viem, and attesting at size
    Attesting(attesting::Arguments),
    /// What the proofs of passages add to a search
    Proofs(proofs::Arguments),
    /// The gas that an AO nest spends on indexing and searching
    Ao(ao::Arguments),
    /// Paid calls through wuzzy-agent beside the official TypeScript libraries
    Buyer,
    /// The admin routes on a long history of fetches and payments
    Admin,
    /// The canonicalizer beside the JavaScript reference and ready-made crates
    Canonicalize(canonicalize::Arguments),
    /// How much of real documentation survives, beside Defuddle and trafilatura
    Fidelity(fidelity::Arguments),
    /// The PDF procedure beside pdftotext
    Pdf(pdf::Arguments),
    /// Crawling beside Scrapy with readability-lxml, re-crawls, and fifty hosts at once
    Crawl(crawl::Arguments),
    /// Search: speed beside other engines, recall, growth, embedding and ranking quality
    Search(search::Arguments),
    /// Whether the reply to a look-up in a real manual holds its answer
    Answers(answers::Arguments),
    /// A paid search and the payment gate beside the official x402 middleware, and ordering fetches
    Payments(payments::Arguments),
}

fn main() -> anyhow::Result<()> {
    match Benchmark::parse() {
        Benchmark::Interfaces(arguments) => interfaces::run(arguments),
        Benchmark::Attesting(arguments) => attesting::run(arguments),
        Benchmark::Proofs(arguments) => proofs::run(arguments),
        Benchmark::Ao(arguments) => ao::run(arguments),
        Benchmark::Buyer => buyer::run_all(),
        Benchmark::Admin => admin::run(),
        Benchmark::Canonicalize(arguments) => canonicalize::run(arguments),
        Benchmark::Fidelity(arguments) => fidelity::run(arguments),
        Benchmark::Pdf(arguments) => pdf::run(arguments),
        Benchmark::Crawl(arguments) => crawl::run(arguments),
        Benchmark::Search(arguments) => search::run(arguments),
        Benchmark::Answers(arguments) => answers::run(arguments),
        Benchmark::Payments(arguments) => payments::run(arguments),
    }
}
