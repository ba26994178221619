//! The built-in models' speed on the chunks of Wuzzy's own manual, with onnxruntime at fp32 as a peer.

use std::fs;
use std::time::{Duration, Instant};

use serde::Deserialize;
use wuzzy_embed::{EmbedConfig, Embedder};
use wuzzy_retrieval::indexing::chunks_of;
use wuzzy_settings::{Folders, Vars};
use wuzzy_testkit::{repository, tools};
use wuzzy_text::plain;

use super::peers::Script;
use super::race::{p50_and_p95, queries};
use super::stores::Workbench;
use crate::measure::{cpu_time_of_all, own_cpu_time, rounded, table};

const MINI_LM: &str = "all-MiniLM-L6-v2";
/// Its export to ONNX. The default model has none.
const ONNX_SOURCE: &str =
    "https://huggingface.co/Xenova/all-MiniLM-L6-v2/resolve/751bff37182d3f1213fa05d7196b954e230abad9";
const ONNX_FILES: [(&str, &str); 2] = [
    ("onnx/model.onnx", "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e"),
    ("tokenizer.json", "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"),
];

#[derive(Deserialize)]
struct PeerAnswer {
    tokens: usize,
    vector: Vec<f32>,
}

pub fn run(bench: &Workbench) -> anyhow::Result<()> {
    let folder = bench.work.join("onnx");
    for (file, sha256) in ONNX_FILES {
        wuzzy_net::download(&format!("{ONNX_SOURCE}/{file}"), sha256, &folder.join(file), &|_, _, _| {})?;
    }
    let mut peer = Script::start("embed.py", &[&folder]);
    let (chunks, mut texts, mut answers, mut peer_time) =
        (manual_chunks()?, Vec::new(), Vec::new(), Duration::ZERO);
    for chunk in &chunks {
        let used = cpu_time_of_all(&[peer.process.id()]);
        let answer: PeerAnswer = serde_json::from_str(&peer.ask(&serde_json::to_string(chunk)?)?)?;
        // The peer cuts a text at 256 tokens and Wuzzy reads on, so only shorter texts are the same work for both.
        if answer.tokens < 256 {
            peer_time += cpu_time_of_all(&[peer.process.id()]) - used;
            texts.push(chunk.as_str());
            answers.push(answer);
        }
    }

    let questions = queries(bench, "question")?;
    let rate = |time: Duration| rounded(texts.len() as f64 / time.as_secs_f64());
    let folders = Folders { home: bench.work.clone(), cache: tools::cache() };
    let mini_lm = EmbedConfig::from_vars(&Vars::from_iter([("EMBEDDING_LOCAL_MODEL", MINI_LM)]), &folders)?;
    let mut rows = Vec::new();
    for embedder in [&bench.embedder, &Embedder::new(mini_lm)] {
        embedder.prepare(&|_, _, _| {})?;
        let used = own_cpu_time()?;
        let vectors = embedder.embed(&texts)?;
        let chunk_time = own_cpu_time()? - used;
        let used = own_cpu_time()?;
        questions.iter().try_for_each(|question| embedder.embed_query(question).map(drop))?;
        let query_ms = (own_cpu_time()? - used).as_secs_f64() * 1e3 / questions.len() as f64;
        let cosines = vectors.iter().zip(&answers).map(|(ours, theirs)| cosine(ours, &theirs.vector));
        let name = embedder.model().name.clone();
        let agreement = (name == MINI_LM).then(|| format!("{:.4}", cosines.fold(1.0, f32::min)));
        rows.push(vec![name, rate(chunk_time), rounded(query_ms), agreement.unwrap_or_default()]);
    }
    rows.push(vec![
        format!("{MINI_LM}, onnxruntime {}", peer.version),
        rate(peer_time),
        String::new(),
        String::new(),
    ]);
    let tokens = answers.iter().map(|answer| answer.tokens).sum::<usize>() / texts.len();
    table(
        &format!("Embedding {} chunks of {tokens} tokens on average", texts.len()),
        &["", "Chunks a CPU second", "CPU ms a question", "Least cosine to the peer"],
        &rows,
    );
    rerank(bench, &questions, &texts)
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

fn manual_chunks() -> anyhow::Result<Vec<String>> {
    let mut paths = fs::read_dir(repository("docs"))?
        .map(|entry| Ok(entry?.path()))
        .collect::<anyhow::Result<Vec<_>>>()?;
    paths.sort();
    let mut chunks = Vec::new();
    for path in paths.iter().filter(|path| path.extension().is_some_and(|extension| extension == "md")) {
        let page = fs::read_to_string(path)?;
        chunks.extend(chunks_of(&page, &[]).iter().map(|chunk| plain(&page[chunk.start..chunk.end])));
    }
    Ok(chunks)
}

fn cosine(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
