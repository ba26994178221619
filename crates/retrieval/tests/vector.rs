use std::collections::HashSet;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use wuzzy_embed::Model;
use wuzzy_retrieval::arms::{self, Scope};
use wuzzy_retrieval::{Filters, SearchConfig, SearchRequest, vectors};
use wuzzy_store::AsyncConnection;

use crate::store::{GLOBAL, Store};

/// Picks pages by number.
type PageTest = fn(usize) -> bool;

const WIDTH: usize = 12;
const PAGES: usize = 600;

fn direction(random: &mut StdRng) -> Vec<f32> {
    let vector: Vec<f32> = (0..WIDTH).map(|_| random.random_range(-1.0..1.0)).collect();
    let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt();
    vector.iter().map(|value| value / length).collect()
}

#[tokio::test]
async fn the_window_is_filled_with_the_nearest_chunks_in_every_scope() {
    let (store, mut random) = (Store::new().await, StdRng::seed_from_u64(0));
    let small = store.new_index().await;
    let mut ids = Vec::new();
    for page in 0..PAGES {
        // The first page is so long that its chunks alone would fill any request to HNSW.
        let sections = if page == 0 { 1500 } else { 3 };
        let markdown: String =
            (0..sections).map(|section| format!("# {page} {section}\n\ntext\n\n")).collect();
        ids.push(store.put(if page % 10 == 9 { small } else { GLOBAL }, page, &markdown).await);
    }
    store.index(SearchConfig::default().bm25).await;
    let crowded = direction(&mut random);
    let owed = vectors::owed_chunks(&mut *store.conn().await, &ids, 10_000).await.unwrap();
    let mut place = |id| match direction(&mut random) {
        noise if id == ids[0] => {
            crowded.iter().zip(noise).map(|(value, noise)| 0.95 * value + 0.05 * noise).collect()
        }
        anywhere => anywhere,
    };
    let embedded: Vec<_> = owed.into_iter().map(|chunk| (chunk.clone(), place(chunk.document_id))).collect();
    let mut conn = store.conn().await;
    let saving = conn.transaction(async |conn| {
        vectors::hold_model(conn, &Model { name: "random".into(), width: WIDTH, ..Model::default() }).await?;
        vectors::save(conn, &ids, &embedded).await
    });
    assert_eq!(saving.await.unwrap(), PAGES);
    store.withdraw(1).await;

    let on_one_host = SearchRequest { include_hosts: vec!["host1.test".into()], ..SearchRequest::default() };
    let off_one_host = SearchRequest { exclude_hosts: vec!["host1.test".into()], ..SearchRequest::default() };
    let with_a_phrase = SearchRequest { phrases: vec!["5 2 text".into()], ..SearchRequest::default() };
    let scopes: [(_, _, PageTest); 5] = [
        (GLOBAL, Filters::of(&off_one_host).unwrap(), |page| page % 10 != 9 && page % 3 != 1),
        (GLOBAL, Filters::of(&with_a_phrase).unwrap(), |page| page % 10 == 5),
        (GLOBAL, Filters::default(), |page| page % 10 != 9),
        (GLOBAL, Filters::of(&on_one_host).unwrap(), |page| page % 10 != 9 && page % 3 == 1),
        (small, Filters::default(), |page| page % 10 == 9),
    ];
    for query in [crowded.clone(), direction(&mut random), direction(&mut random)] {
        let cosine = |vector: &[f32]| vector.iter().zip(&query).map(|(a, b)| a * b).sum::<f32>();
        let mut nearest: Vec<_> = embedded
            .iter()
            .map(|(chunk, vector)| ((chunk.document_id, chunk.digest), cosine(vector)))
            .collect();
        nearest.sort_by(|a, b| b.1.total_cmp(&a.1));
        for ((index_number, filters, holds), exact_scan_chunks) in
            scopes.iter().flat_map(|scope| [(scope, 0), (scope, 20_000)])
        {
            let in_scope: HashSet<_> =
                (0..PAGES).filter(|&page| page != 1 && holds(page)).map(|page| ids[page]).collect();
            let config = SearchConfig { candidates: 100, exact_scan_chunks, ..SearchConfig::default() };
            let scope = Scope { index_number: *index_number, filters };
            let found = arms::vector(&mut conn, &config, scope, &query).await.unwrap();
            let exact: Vec<_> = nearest
                .iter()
                .map(|(chunk, _)| *chunk)
                .filter(|(id, _)| in_scope.contains(id))
                .take(101)
                .collect();
            assert_eq!(found.len(), exact.len());
            assert!(found.iter().all(|hit| in_scope.contains(&hit.document_id)));
            // Half precision may order nearly equal cosines either way.
            let least = nearest.iter().find(|(chunk, _)| Some(chunk) == exact.last()).unwrap().1;
            let recalled = found.iter().filter(|hit| hit.score > f64::from(least) - 1e-3).count();
            assert!(recalled * 100 >= exact.len() * 98, "{recalled} of {}", exact.len());
        }
    }
}
