//! Search beside its peers. `docs/benchmarks/search.md` has the method and the figures.

pub mod corpus;
mod earlier;
mod embedding;
mod growth;
mod http;
mod lexical;
mod peers;
mod quality;
mod race;
mod requests;
pub mod stand_in;
pub mod stores;
mod vector;

use std::path::PathBuf;

use clap::ValueEnum;

use self::stores::Workbench;

#[derive(clap::Args)]
pub struct Arguments {
    /// The sections to run [default: all]
    sections: Vec<Section>,
    /// Where Debian's documentation packages are installed or unpacked
    #[arg(long, default_value = "/usr/share/doc")]
    docs: PathBuf,
    /// A folder of judged collections, each with corpus.jsonl[.gz], queries.jsonl and qrels.tsv as in BEIR
    #[arg(long)]
    judged: Option<PathBuf>,
    /// Where corpora, databases and vectors are kept between runs. An interrupted run goes on from there
    #[arg(long, default_value = "target/bench/search")]
    work: PathBuf,
    /// Another file of queries, one to a line: `keyword` or `question`, a tab, and the text
    #[arg(long)]
    queries: Option<PathBuf>,
    /// A folder with the wuzzy-cli and wuzzy-api of release 0.2.0, to time beside this one over HTTP
    #[arg(long)]
    earlier: Option<PathBuf>,
    /// Embed the 100,000 chunks with the model, in place of stand-in vectors. Give it a --work folder of its own
    #[arg(long)]
    real_vectors: bool,
    /// Leave out peers, and whatever needs vectors, to time or judge a change quickly
    #[arg(long)]
    quick: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Section {
    /// The lexical arm beside the usual SQL and SQLite FTS5
    Lexical,
    /// The vector arm's recall and speed
    Vector,
    /// POST /search beside Meilisearch
    Http,
    /// Filters, pasted text, titles; joining and deleting an index
    Requests,
    /// A million chunks: indexing, searches, a replica and a backup
    Growth,
    /// Embedding, beside onnxruntime, and reranking
    Embedding,
    /// nDCG@10 on the judged collections
    Quality,
}

pub fn run(arguments: Arguments) -> anyhow::Result<()> {
    let sections =
        if arguments.sections.is_empty() { Section::value_variants() } else { &arguments.sections };
    let bench = Workbench::open(&arguments)?;
    sections.iter().try_for_each(|section| match section {
        Section::Lexical => lexical::run(&bench),
        Section::Vector => vector::run(&bench),
        Section::Http => http::run(&bench),
        Section::Requests => requests::run(&bench),
        Section::Growth => growth::run(&bench),
        Section::Embedding => embedding::run(&bench),
        Section::Quality => quality::run(&bench),
    })
}
