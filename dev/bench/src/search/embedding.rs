//! Embedding beside onnxruntime at fp32, on the same model file and texts.

use std::fs::{self, File};
use std::time::{Duration, Instant};

use anyhow::Context;
use serde::Deserialize;
use wuzzy_testkit::tools;

use super::corpus::read_lines;
use super::peers::{Script, export_chunks};
use super::stores::Workbench;
use crate::measure::{cpu_time_of_all, own_cpu_time, rounded, table};

const TEXTS: usize = 512;
const TURN: usize = 64;

#[derive(Deserialize)]
struct Chunk {
    text: String,
}

#[derive(Deserialize)]
struct PeerAnswer {
    tokens: usize,
    vector: Vec<f32>,
}

pub fn run(bench: &Workbench) -> anyhow::Result<()> {
    let chunks: Vec<Chunk> = read_lines(File::open(export_chunks(&bench.documentation()?)?)?)?;
    bench.embedder.prepare(&|_, _, _| {})?;
    let model =
        fs::read_dir(tools::cache().join("models"))?.next().context("the model has been downloaded")??.path();
    let mut peer = Script::start("embed.py", &[&model]);
    let peer_id = peer.process.id();
    let mut ask = |text: &str| {
        anyhow::Ok(serde_json::from_str::<PeerAnswer>(&peer.ask(&serde_json::to_string(text)?)?)?)
    };

    // The peer cuts a text at 256 tokens and Wuzzy reads on, so only shorter texts are the same work for both.
    let mut candidates = chunks.iter().step_by(chunks.len() / TEXTS / 4).map(|chunk| chunk.text.as_str());
    let (mut ours, mut theirs) = ([Duration::ZERO; 2], [Duration::ZERO; 2]);
    let (mut tokens, mut least_cosine) = (0, 1.0_f32);
    for _ in 0..TEXTS / TURN {
        let mut turn = Vec::new();
        while turn.len() < TURN {
            let text =
                candidates.find(|text| text.len() < 1200).context("the corpus has enough short chunks")?;
            let (used, began) = (cpu_time_of_all(&[peer_id]), Instant::now());
            let answer = ask(text)?;
            if answer.tokens < 256 {
                theirs = [theirs[0] + began.elapsed(), theirs[1] + cpu_time_of_all(&[peer_id]) - used];
                tokens += answer.tokens;
                turn.push((text, answer.vector));
            }
        }
        let (used, began) = (own_cpu_time()?, Instant::now());
        let vectors = bench.embedder.embed(&turn.iter().map(|(text, _)| *text).collect::<Vec<_>>())?;
        ours = [ours[0] + began.elapsed(), ours[1] + own_cpu_time()? - used];
        for (vector, (_, expected)) in vectors.iter().zip(&turn) {
            least_cosine = least_cosine.min(vector.iter().zip(expected).map(|(a, b)| a * b).sum());
        }
    }

    let row = |name: String, clocks: [Duration; 2]| {
        [name].into_iter().chain(clocks.map(|clock| rounded(TEXTS as f64 / clock.as_secs_f64()))).collect()
    };
    let rows = [
        row("Wuzzy, all cores".to_owned(), ours),
        row(format!("onnxruntime {}, one thread", peer.version), theirs),
    ];
    let title = format!(
        "Embedding {TEXTS} chunks of {} tokens on average; least cosine {least_cosine:.6}",
        tokens / TEXTS
    );
    table(&title, &["", "Chunks a second", "Chunks a CPU second"], &rows);
    Ok(())
}
