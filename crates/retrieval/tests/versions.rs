use serde_json::json;
use wuzzy_embed::{EmbedConfig, Embedder};
use wuzzy_retrieval::{SearchConfig, Searcher, ValidSearch};
use wuzzy_settings::{Folders, Vars};
use wuzzy_store::indexes;

use crate::store::{GLOBAL, Store};

#[tokio::test]
async fn a_version_after_a_products_name_applies_to_that_product_alone() {
    let (store, config) = (Store::new().await, SearchConfig::default());
    for url in ["flask.test/stable", "flask.test/2.0", "redis.test/stable", "redis.test/2.0"] {
        let page = format!("https://{url}/timeouts").parse().unwrap();
        store
            .put_at(GLOBAL, &page, &format!("Timeouts, page {}.", url.len() * usize::from(url.as_bytes()[0])))
            .await;
    }
    store.index(config.bm25).await;
    let global = [indexes::global(&mut *store.conn().await).await.unwrap()];
    let vars = Vars::default();
    let embedder = Embedder::new(EmbedConfig::from_vars(&vars, &Folders::from_vars(&vars).unwrap()).unwrap());
    let searcher = Searcher::new(store.db.clone(), config, embedder);

    for (query, expected) in [
        ("timeouts", ["flask.test/stable", "redis.test/stable"]),
        ("timeouts in flask 2.0", ["flask.test/2.0", "redis.test/stable"]),
        ("timeouts in redis 2", ["flask.test/stable", "redis.test/2.0"]),
        ("timeouts since 2.0", ["flask.test/2.0", "redis.test/2.0"]),
    ] {
        let request = serde_json::from_value(json!({ "query": query, "mode": "lexical" })).unwrap();
        let answer = searcher.search(&global, &ValidSearch::of(&request).unwrap()).await.unwrap();
        let mut found: Vec<_> = answer.results.into_iter().map(|result| result.url).collect();
        found.sort();
        assert_eq!(found, expected.map(|url| format!("https://{url}/timeouts")), "{query}");
    }
}
