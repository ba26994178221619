use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use rand::rngs::StdRng;
use rand::seq::IteratorRandom;
use rand::{RngExt, SeedableRng};
use serde_json::json;
use wuzzy_retrieval::{Bm25, Filters, lexical};

use crate::store::{GLOBAL, Store, url};

const USUAL: Bm25 = Bm25 { k1: 1.2, b: 0.75 };

/// Words that the analyser leaves alone, the first of them far more common than the last.
fn words(random: &mut StdRng, most: usize) -> Vec<String> {
    (0..random.random_range(1..=most))
        .map(|_| format!("w{}", (random.random::<f64>().powi(3) * 60.0) as u32))
        .collect()
}

/// Picks pages by their number and their chunks.
type PageTest = fn(usize, &[Vec<String>]) -> bool;

/// No filter, or one that a third of the pages pass, or one that few do.
fn some_filter(random: &mut StdRng) -> (Filters, PageTest) {
    let (request, passes): (_, PageTest) = match random.random_range(0..8) {
        0 => (json!({ "includeHosts": ["host1.test"] }), |page, _| page % 3 == 1),
        1 => (json!({ "excludeHosts": ["host1.test"] }), |page, _| page % 3 != 1),
        2 => (json!({ "urlPrefix": "https://host2.test/2" }), |page, _| {
            url(page).as_str().starts_with("https://host2.test/2")
        }),
        3 => (json!({ "phrases": ["W0  w1 w", "w2"] }), |_, chunks| {
            ["w0 w1 w", "w2"].iter().all(|phrase| chunks.iter().any(|chunk| chunk.join(" ").contains(phrase)))
        }),
        _ => (json!({}), |_, _| true),
    };
    (Filters::of(&serde_json::from_value(request).unwrap()).unwrap(), passes)
}

/// What the store should hold. A page is a list of chunks, and a chunk a list of words.
#[derive(Default)]
struct Expected {
    pages: HashMap<usize, Vec<Vec<String>>>,
    ids: HashMap<usize, i64>,
    members: BTreeMap<i32, BTreeSet<usize>>,
}

impl Expected {
    async fn put(&mut self, store: &Store, index: i32, page: usize, chunks: Vec<Vec<String>>) {
        // A heading without words starts a chunk and adds nothing to it.
        let markdown: String = chunks.iter().map(|chunk| format!("# ¶\n\n{}\n\n", chunk.join(" "))).collect();
        self.ids.insert(page, store.put(index, page, &markdown).await);
        self.pages.insert(page, chunks);
        self.members.entry(index).or_default().insert(page);
    }

    /// Adds, changes, copies, joins or withdraws one page.
    async fn change_a_page(&mut self, store: &Store, random: &mut StdRng, longest_chunk: usize) {
        let (page, other) = (random.random_range(0..90), random.random_range(0..90));
        let index = *self.members.keys().choose(random).unwrap();
        let chunks = match random.random_range(0..10) {
            0 | 1 => {
                self.pages.remove(&page);
                return store.withdraw(page).await;
            }
            2 | 3 => self.pages.get(&page).cloned(),
            4 => self.pages.get(&other).cloned(),
            _ => None,
        };
        let fresh = || (0..random.random_range(1..8)).map(|_| words(random, longest_chunk)).collect();
        self.put(store, index, page, chunks.unwrap_or_else(fresh)).await;
    }

    /// Textbook BM25 over every chunk: the page and score of each that matches, best first.
    fn ranking(
        &self,
        indexes: &[i32],
        query: &[String],
        Bm25 { k1, b }: Bm25,
        passes: PageTest,
    ) -> Vec<(i64, f64)> {
        let pages: Vec<_> = indexes
            .iter()
            .flat_map(|index| &self.members[index])
            .filter_map(|page| self.pages.get_key_value(page))
            .collect();
        let chunks: Vec<_> = pages.iter().flat_map(|(_, chunks)| *chunks).collect();
        let count = chunks.len() as f64;
        let average = chunks.iter().map(|chunk| chunk.len()).sum::<usize>() as f64 / count;
        let idf = |word| {
            let df = chunks.iter().filter(|chunk| chunk.contains(word)).count() as f64;
            (1.0 + (count - df + 0.5) / (df + 0.5)).ln()
        };
        let weighted: Vec<_> = query.iter().map(|word| (word, idf(word))).collect();
        let score = |chunk: &Vec<String>| {
            let term_score = |&(word, idf): &(&String, f64)| match chunk
                .iter()
                .filter(|held| *held == word)
                .count() as f64
            {
                0.0 => 0.0,
                tf => idf * tf * (k1 + 1.0) / (tf + k1 * (1.0 - b + b * chunk.len() as f64 / average)),
            };
            weighted.iter().map(term_score).sum::<f64>()
        };
        let mut ranked: Vec<_> = (pages.iter().filter(|(page, chunks)| passes(**page, chunks)))
            .flat_map(|(page, chunks)| chunks.iter().map(|chunk| (self.ids[*page], score(chunk))))
            .filter(|(_, score)| *score > 0.0)
            .collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked
    }

    /// Searches each index alone, and all together.
    async fn check(&self, store: &Store, random: &mut StdRng, bm25: Bm25) {
        let all: Vec<_> = self.members.keys().copied().collect();
        for indexes in all.chunks(1).chain((all.len() > 1).then_some(&all[..])) {
            let query = words(random, 6);
            let wanted = [1, 3, 10, 200][random.random_range(0..4)];
            let (filters, passes) = some_filter(random);
            let conn = &mut *store.conn().await;
            let found =
                lexical::weigh_and_rank(conn, indexes, &filters, &terms(&query), wanted, bm25).await.unwrap();

            let expected = self.ranking(indexes, &query, bm25, passes);
            assert_eq!(found.len(), expected.len().min(wanted), "{query:?}");
            // Rounding may order equal scores either way, so each place and each page is checked for its score.
            for (chunk, (_, score)) in found.iter().zip(&expected) {
                let is_close = |expected: f64| (chunk.score - expected).abs() < 1e-9;
                let is_on_page =
                    expected.iter().any(|(id, score)| *id == chunk.document_id && is_close(*score));
                assert!(is_close(*score) && is_on_page, "{query:?}: {chunk:?} {expected:?}");
            }
        }
    }
}

/// Each distinct word's key, and how often it was typed.
fn terms(query: &[String]) -> Vec<(i64, f64)> {
    let mut terms = HashMap::new();
    query.iter().for_each(|word| *terms.entry(lexical::key(word)).or_default() += 1.0);
    terms.into_iter().collect()
}

async fn start(store: &Store) -> Expected {
    let members =
        [GLOBAL, store.new_index().await, store.new_index().await].map(|index| (index, BTreeSet::new()));
    Expected { members: members.into(), ..Expected::default() }
}

#[tokio::test]
async fn scores_stay_exact_through_random_histories() {
    for seed in 0..3 {
        let (store, mut random) = (Store::new().await, StdRng::seed_from_u64(seed));
        let mut expected = start(&store).await;
        for round in 0..30 {
            // Chunk lengths swing, so that the averages frozen in older segments are far off.
            let longest_chunk = [4, 60, 15][round / 4 % 3];
            for _ in 0..random.random_range(1..25) {
                expected.change_a_page(&store, &mut random, longest_chunk).await;
            }
            if random.random_bool(0.1) {
                let (deleted, _) = expected.members.pop_last().unwrap();
                store.test_db.execute(&format!("DELETE FROM indexes WHERE number = {deleted}"));
                expected.members.insert(store.new_index().await, BTreeSet::new());
            }
            store.index(USUAL).await;
            if random.random_bool(0.3) {
                store.tidy(USUAL).await;
            }
            expected.check(&store, &mut random, USUAL).await;
            let other =
                [Bm25 { k1: 2.0, b: 0.3 }, Bm25 { k1: 0.0, b: 0.0 }, Bm25 { k1: 0.9, b: 1.0 }][round % 3];
            expected.check(&store, &mut random, other).await;
        }
    }
}

/// Only an index this large makes a search set a cutoff, and mask the pages that a filter turns away.
#[tokio::test]
async fn scores_stay_exact_where_most_matches_are_never_looked_at() {
    let (store, mut random) = (Store::new().await, StdRng::seed_from_u64(3));
    let mut expected = Expected { members: [(GLOBAL, BTreeSet::new())].into(), ..Expected::default() };
    for pages in [0..900, 900..1000, 1000..1020] {
        for page in pages {
            let chunks = (0..random.random_range(1..12)).map(|_| words(&mut random, 12)).collect();
            expected.put(&store, GLOBAL, page, chunks).await;
        }
        for _ in 0..20 {
            expected.change_a_page(&store, &mut random, 12).await;
        }
        store.index(USUAL).await;
        for _ in 0..50 {
            expected.check(&store, &mut random, USUAL).await;
        }
    }
}

#[tokio::test]
async fn scores_stay_exact_with_several_writers_at_once() {
    let (store, mut random) = (Store::new().await, StdRng::seed_from_u64(7));
    let mut expected = start(&store).await;
    let is_crawling = Cell::new(true);
    let crawler = async {
        for _ in 0..400 {
            expected.change_a_page(&store, &mut random, 30).await;
        }
        is_crawling.set(false);
    };
    let indexer = || async {
        while is_crawling.get() {
            store.index(USUAL).await;
            store.tidy(USUAL).await;
        }
    };
    tokio::join!(crawler, indexer(), indexer(), indexer());
    store.index(USUAL).await;
    for _ in 0..20 {
        expected.check(&store, &mut random, USUAL).await;
    }
}

#[tokio::test]
async fn pages_of_thousands_of_sections_fill_several_segments_and_hide_no_other() {
    let (store, mut random) = (Store::new().await, StdRng::seed_from_u64(1));
    let mut expected = Expected { members: [(GLOBAL, BTreeSet::new())].into(), ..Expected::default() };
    for page in 0..30 {
        expected.put(&store, GLOBAL, page, vec![vec!["w0".into(), format!("x{page}")]]).await;
    }
    for page in 30..32 {
        expected.put(&store, GLOBAL, page, vec![vec!["w0".into(); 2]; 7990]).await;
    }
    store.index(USUAL).await;
    assert_eq!(store.test_db.count("segments"), 2);
    for _ in 0..10 {
        expected.check(&store, &mut random, USUAL).await;
    }

    // Past the limit on chunks, neighbours are joined and the end of the page is still found.
    let mut chunks = vec![vec!["w0".to_owned(); 2]; 16_200];
    chunks.push(vec!["x99".into()]);
    expected.put(&store, GLOBAL, 30, chunks).await;
    store.index(USUAL).await;
    let (conn, last_word) = (&mut *store.conn().await, terms(&["x99".into()]));
    let found =
        lexical::weigh_and_rank(conn, &[GLOBAL], &Filters::default(), &last_word, 200, USUAL).await.unwrap();
    assert_eq!(found.iter().map(|chunk| chunk.document_id).collect::<Vec<_>>(), [expected.ids[&30]]);
}

#[tokio::test]
async fn crawling_again_and_again_leaves_no_more_behind() {
    let (store, mut random) = (Store::new().await, StdRng::seed_from_u64(2));
    let mut expected = start(&store).await;
    let other = *expected.members.keys().last().unwrap();
    for round in 0..60 {
        for page in (0..40).filter(|page| round == 0 || page % 10 == round % 10) {
            let chunks = (0..5).map(|_| words(&mut random, 20)).collect();
            expected.put(&store, if round == 0 { other } else { GLOBAL }, page, chunks).await;
        }
        store.index(USUAL).await;
        store.tidy(USUAL).await;
        let crowded = "(SELECT FROM segments GROUP BY index_number HAVING count(*) > 6 OR sum(slots) > 200 * 4 / 3) worn";
        assert_eq!((store.test_db.count(crowded), store.test_db.count("chunk_terms")), (0, 200));
    }
    store.test_db.execute(&format!("DELETE FROM indexes WHERE number = {other}"));
    store.tidy(USUAL).await;
    let stray =
        format!("postings WHERE segment_id NOT IN (SELECT id FROM segments WHERE index_number = {GLOBAL})");
    assert_eq!(store.test_db.count(&stray), 0);
}
