//! The default model's speed on chunks of the speed corpus, beside onnxruntime's with the same model at fp32.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use serde::Deserialize;
use wuzzy_retrieval::indexing::chunks_of;
use wuzzy_testkit::{repository, tools};
use wuzzy_text::plain;

use super::corpus;
use super::peers::Script;
use super::race::{p50_and_p95, queries};
use super::stores::Workbench;
use crate::measure::{cpu_time_of_all, own_cpu_time, rounded, table};

const SOURCE: &str = "https://huggingface.co/ibm-granite/granite-embedding-small-english-r2/resolve/2ab6fa8ea2d674564defd37171ae19079b864b33";
const FILES: [(&str, &str); 3] = [
    ("config.json", "154518e6452854eb11123ce433d165f2773437aa0f36935d2204249b2c327198"),
    ("model.safetensors", "dcbfaf2ee50d358763cbc0c08e5b045ecbf6aeb02dc0e86ffb910029bf9ebb5f"),
    ("tokenizer.json", "6c8aaa9a542084f2457eab775d4eeb51f92a70c0fd9de28d5edb0ddec3c08d30"),
];
const CHUNKS: usize = 600;
/// Contenders take turns, so that a busy spell of the machine falls on both.
const CHUNKS_A_TURN: usize = 30;

#[derive(Deserialize)]
struct PeerAnswer {
    tokens: usize,
    vector: Vec<f32>,
}

pub fn run(bench: &Workbench) -> anyhow::Result<()> {
    let mut peer = Script::start("embed.py", &[&onnx_model(bench)?]);
    let (chunks, questions) = (sample_chunks(bench)?, queries(bench, "question")?);
    bench.embedder.prepare(&|_, _, _| {})?;

    let mut rows = Vec::new();
    for (name, texts) in [("Chunks", &chunks), ("Questions", &questions)] {
        let (mut ours, mut theirs, mut tokens, mut least_cosine) = (Duration::ZERO, Duration::ZERO, 0, 1.0);
        for turn in texts.chunks(CHUNKS_A_TURN) {
            let used = own_cpu_time()?;
            let vectors = bench.embedder.embed(&Vec::from_iter(turn.iter().map(String::as_str)))?;
            ours += own_cpu_time()? - used;

            let used = cpu_time_of_all(&[peer.process.id()]);
            for (text, vector) in turn.iter().zip(vectors) {
                let answer: PeerAnswer = serde_json::from_str(&peer.ask(&serde_json::to_string(text)?)?)?;
                tokens += answer.tokens;
                least_cosine = cosine(&vector, &answer.vector).min(least_cosine);
            }
            theirs += cpu_time_of_all(&[peer.process.id()]) - used;
        }
        let rate = |time: Duration| rounded(texts.len() as f64 / time.as_secs_f64());
        rows.push(vec![
            format!("{name}: {}, of {} tokens on average", texts.len(), tokens / texts.len()),
            rate(ours),
            rate(theirs),
            rounded(theirs.div_duration_f64(ours)),
            format!("{least_cosine:.4}"),
        ]);
    }
    let header = ["", "Wuzzy", &format!("onnxruntime {}", peer.version), "Ratio", "Least cosine"];
    table("Texts embedded in a CPU second", &header, &rows);
    rerank(bench, &questions, &Vec::from_iter(chunks.iter().map(String::as_str)))
}

/// A folder with the model in ONNX. Its makers publish none, so PyTorch exports it.
fn onnx_model(bench: &Workbench) -> anyhow::Result<PathBuf> {
    let folder = bench.work.join("onnx");
    for (file, sha256) in FILES {
        wuzzy_net::download(&format!("{SOURCE}/{file}"), sha256, &folder.join(file), &|_, _, _| {})?;
    }
    if !folder.join("model.onnx").exists() {
        let bin = tools::conda("PyTorch", &["python 3.13.*", "pytorch-cpu", "transformers", "onnxscript"]);
        let script = repository("dev/peers/search/export_onnx.py");
        wuzzy_testkit::run(tools::command(&bin, "python").arg(script).arg(&folder)).succeeds();
    }
    Ok(folder)
}

fn rerank(bench: &Workbench, questions: &[String], texts: &[&str]) -> anyhow::Result<()> {
    let reranker = bench.embedder.reranker();
    reranker.prepare(&|_, _, _| {})?;
    let mut rows = Vec::new();
    for count in [20, 30] {
        let (mut wall, mut cpu) = (Vec::new(), Vec::new());
        for (question, passages) in questions.iter().zip(texts.chunks_exact(count)) {
            let (used, began) = (own_cpu_time()?, Instant::now());
            reranker.score(question, passages)?;
            wall.push(began.elapsed().as_secs_f64() * 1e3);
            cpu.push((own_cpu_time()? - used).as_secs_f64() * 1e3);
        }
        rows.push(vec![count.to_string(), p50_and_p95(&wall), p50_and_p95(&cpu)]);
    }
    table("Reranking those chunks: ms, p50 / p95", &["Passages", "Wall", "CPU"], &rows);
    Ok(())
}

fn sample_chunks(bench: &Workbench) -> anyhow::Result<Vec<String>> {
    let documents = corpus::documents(bench)?;
    let chunks = Vec::from_iter(documents.iter().flat_map(|document| {
        chunks_of(&document.markdown, &[]).into_iter().map(|chunk| &document.markdown[chunk.start..chunk.end])
    }));
    Ok(chunks.sample(&mut StdRng::seed_from_u64(0), CHUNKS).map(|markdown| plain(markdown)).collect())
}

fn cosine(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
