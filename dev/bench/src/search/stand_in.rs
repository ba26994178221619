//! Stand-in vectors for the speed corpus, which takes the real model twenty minutes.
//!
//! A chunk's stand-in is the tf-idf weighted sum of the real model's vectors of its words. So chunks on one topic
//! lie together, in the model's own space, and queries can be embedded by the real model.

use std::collections::{HashMap, HashSet};

use wuzzy_embed::Embedder;
use wuzzy_retrieval::vectors;
use wuzzy_store::prelude::*;
use wuzzy_store::schema::documents;
use wuzzy_text::Analyser;

use super::stores::{Store, Workbench};

const VOCABULARY: usize = 8000;
const SAVED_AT_ONCE: usize = 5000;

/// The speed corpus, with a vector for every chunk.
pub fn documentation<'a>(bench: &'a Workbench) -> anyhow::Result<Store<'a>> {
    let store = bench.documentation()?;
    if bench.arguments.real_vectors {
        store.once("real vectors", || {
            Ok(bench.runtime.block_on(store.stage().run(&|_, _, _| {})).map(drop)?)
        })?;
    } else {
        give_vectors(&store)?;
    }
    Ok(store)
}

/// Gives every chunk a stand-in vector, and indexes those.
pub fn give_vectors(store: &Store) -> anyhow::Result<()> {
    let bench = store.bench;
    store.once("stand-in vectors", || bench.runtime.block_on(save_vectors(store)))?;
    // In one go this takes a fraction of the time of one insert after another.
    store.once("HNSW", || {
        bench.runtime.block_on(async { Ok(vectors::repair_index(&mut *store.db.conn().await?).await?) })
    })
}

async fn save_vectors(store: &Store<'_>) -> anyhow::Result<()> {
    let (conn, embedder) = (&mut *store.db.conn().await?, &store.bench.embedder);
    vectors::start_over(conn, embedder.model()).await?;
    conn.batch_execute("DROP INDEX public.chunk_vectors_by_nearness").await?;
    let model = vectors::models(conn).await?.remove(0);
    let ids: Vec<i64> = documents::table.select(documents::id).order(documents::id).load(conn).await?;
    let chunks = vectors::pending_chunks(conn, &model, &ids, i32::MAX as usize).await?;
    let made = vectors_for(embedder, &chunks.iter().map(|chunk| chunk.input.as_str()).collect::<Vec<_>>())?;
    for batch in Vec::from_iter(chunks.into_iter().zip(made)).chunks(SAVED_AT_ONCE) {
        let mut pages = Vec::from_iter(batch.iter().map(|(chunk, _)| chunk.document_id));
        pages.dedup();
        vectors::save(conn, &model, &pages, batch).await?;
    }
    Ok(())
}

/// A stand-in for each of a corpus's chunks.
pub fn vectors_for(embedder: &Embedder, chunks: &[&str]) -> anyhow::Result<Vec<Vec<f32>>> {
    let mut frequencies: HashMap<String, usize> = HashMap::new();
    for chunk in chunks {
        words(chunk)
            .collect::<HashSet<_>>()
            .into_iter()
            .for_each(|word| *frequencies.entry(word).or_default() += 1);
    }
    let mut analyser = Analyser::default();
    let mut common: Vec<_> =
        frequencies.into_iter().filter(|(word, _)| analyser.terms(word, |_| {}) > 0).collect();
    common.sort_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    common.truncate(VOCABULARY);
    let meanings = embedder.embed(&common.iter().map(|(word, _)| word.as_str()).collect::<Vec<_>>())?;
    // Lone words share a direction that whole texts lack.
    let width = embedder.model().width;
    let shared: Vec<f32> = (0..width)
        .map(|axis| meanings.iter().map(|vector| vector[axis]).sum::<f32>() / meanings.len() as f32)
        .collect();
    let weighted = |((word, frequency), meaning): ((String, usize), Vec<f32>)| {
        let idf = (chunks.len() as f32 / frequency as f32).ln();
        (word, meaning.iter().zip(&shared).map(|(value, shared)| (value - shared) * idf).collect::<Vec<_>>())
    };
    let known: HashMap<_, _> = common.into_iter().zip(meanings).map(weighted).collect();

    let stand_in = |text: &str| {
        let mut sum = shared.clone();
        for meaning in words(text).filter_map(|word| known.get(&word)) {
            sum.iter_mut().zip(meaning).for_each(|(total, value)| *total += value);
        }
        let length = sum.iter().map(|value| value * value).sum::<f32>().sqrt();
        sum.iter().map(|value| value / length).collect()
    };
    Ok(chunks.iter().map(|chunk| stand_in(chunk)).collect())
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|letter: char| !letter.is_alphabetic()).filter(|word| word.len() > 1).map(str::to_lowercase)
}
