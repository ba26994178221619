use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use wuzzy_embed::Model;
use wuzzy_retrieval::{Filters, SearchConfig, SearchRequest, indexing, vector_arm, vectors};
use wuzzy_store::Conn;

use crate::store::{GLOBAL, Store};

/// Picks pages by number.
type PageTest = fn(usize) -> bool;

const WIDTH: usize = 12;
const WANTED: usize = 100;
const PAGES: usize = 600;

fn direction(random: &mut StdRng) -> Vec<f32> {
    unit((0..WIDTH).map(|_| random.random_range(-1.0..1.0)).collect())
}

/// Every model's vectors have length 1, and HNSW relies on it.
fn unit(vector: Vec<f32>) -> Vec<f32> {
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
    let conn = &mut *store.conn().await;
    vectors::adopt(conn, &Model { name: "random".into(), width: WIDTH, ..Model::default() }).await.unwrap();
    let model = vectors::models(conn).await.unwrap().remove(0);
    let pending = vectors::pending_chunks(conn, &model, &ids, 10_000).await.unwrap();
    let mut place = |id| match direction(&mut random) {
        noise if id == ids[0] => {
            unit(crowded.iter().zip(noise).map(|(value, noise)| 0.7 * value + 0.3 * noise).collect())
        }
        anywhere => anywhere,
    };
    let embedded: Vec<_> =
        pending.into_iter().map(|chunk| (chunk.clone(), place(chunk.document_id))).collect();
    assert_eq!(vectors::save(conn, &model, &ids, &embedded).await.unwrap(), PAGES);
    // A lower value loses near chunks, but only in a store that is far too large for a test.
    assert_eq!(store.test_db.count("pg_class WHERE 'ef_construction=200' = ANY (reloptions)"), 1);
    store.withdraw(1).await;

    let on_one_host = SearchRequest { include_hosts: vec!["host1.test".into()], ..SearchRequest::default() };
    let off_one_host = SearchRequest { exclude_hosts: vec!["host1.test".into()], ..SearchRequest::default() };
    let with_a_phrase = SearchRequest { phrases: vec!["5 2 text".into()], ..SearchRequest::default() };
    let scopes: [(_, _, PageTest); 6] = [
        (vec![GLOBAL, small], Filters::default(), |_| true),
        (vec![GLOBAL], Filters::of(&off_one_host).unwrap(), |page| page % 10 != 9 && page % 3 != 1),
        (vec![GLOBAL], Filters::of(&with_a_phrase).unwrap(), |page| page % 10 == 5),
        (vec![GLOBAL], Filters::default(), |page| page % 10 != 9),
        (vec![GLOBAL], Filters::of(&on_one_host).unwrap(), |page| page % 10 != 9 && page % 3 == 1),
        (vec![small], Filters::default(), |page| page % 10 == 9),
    ];
    for query in [crowded.clone(), direction(&mut random), direction(&mut random)] {
        let cosine = |vector: &[f32]| vector.iter().zip(&query).map(|(a, b)| a * b).sum::<f32>();
        let mut by_nearness: Vec<_> =
            embedded.iter().map(|(chunk, vector)| (chunk, cosine(vector))).collect();
        by_nearness.sort_by(|a, b| b.1.total_cmp(&a.1));
        for ((indexes, filters, holds), exact_scan_chunks) in
            scopes.iter().flat_map(|scope| [(scope, 0), (scope, 20_000)])
        {
            let in_scope: Vec<_> =
                (0..PAGES).filter(|&page| page != 1 && holds(page)).map(|page| ids[page]).collect();
            let exact: Vec<_> = by_nearness
                .iter()
                .filter(|(chunk, _)| in_scope.contains(&chunk.document_id))
                .take(WANTED)
                .collect();
            let config = SearchConfig { exact_scan_chunks, ..SearchConfig::default() };
            let found = vector_arm::nearest(conn, &config, indexes, filters, &query, WANTED).await.unwrap();

            assert_eq!(found.len(), exact.len());
            assert!(found.iter().all(|hit| in_scope.contains(&hit.document_id)));
            assert!(found.is_sorted_by(|a, b| a.similarity >= b.similarity));
            // Stored vectors have three digits, which can reorder chunks that are as good as tied.
            let last = f64::from(exact[exact.len() - 1].1) - 1e-3;
            let recalled = found.iter().filter(|hit| hit.similarity >= last).count();
            assert!(recalled * 100 >= exact.len() * 98, "{recalled} of {}", exact.len());
        }
    }
}

#[tokio::test]
async fn a_page_that_is_cut_in_other_places_keeps_its_vectors_until_it_has_new_ones() {
    let store = Store::new().await;
    let id = store.put(GLOBAL, 0, "# Otters\n\nThey hold hands.\n\n# Herons\n\nThey stand still.").await;
    store.index(SearchConfig::default().bm25).await;
    let conn = &mut *store.conn().await;
    vectors::adopt(conn, &Model { name: "axes".into(), width: 2, ..Model::default() }).await.unwrap();
    let model = vectors::models(conn).await.unwrap().remove(0);
    let embed = async |conn: &mut Conn| {
        let chunks = vectors::pending_chunks(conn, &model, &[id], 10).await.unwrap();
        let axis = |input: &str| if input.contains("stand still") { vec![0.0, 1.0] } else { vec![1.0, 0.0] };
        let embedded: Vec<_> = chunks.iter().map(|chunk| (chunk.clone(), axis(&chunk.input))).collect();
        assert_eq!(vectors::save(conn, &model, &[id], &embedded).await.unwrap(), 1);
    };
    let ranked = async |conn: &mut Conn| {
        let (config, filters) = (SearchConfig::default(), Filters::default());
        let hits = vector_arm::nearest(conn, &config, &[GLOBAL], &filters, &[0.0, 1.0], 10).await.unwrap();
        hits.iter().map(|hit| (hit.digest, hit.similarity)).collect::<Vec<_>>()
    };
    embed(conn).await;
    let expected = ranked(conn).await;
    assert_eq!(expected.len(), 2);

    // As if an earlier analyser had given the model other text.
    store.test_db.execute("UPDATE chunks SET digest = ~digest; UPDATE chunk_vectors SET digest = ~digest");
    indexing::start_over(conn).await.unwrap();
    store.index(SearchConfig::default().bm25).await;
    assert_eq!(ranked(conn).await, expected);
    assert!(vectors::any_pending(conn, &model).await.unwrap());

    embed(conn).await;
    assert_eq!((ranked(conn).await, store.test_db.count("recut_vectors")), (expected, 0));
}
