//! The real model, and a service on loopback.

use serde_json::{Value, json};
use wuzzy_embed::{EmbedConfig, EmbedError, Embedder};
use wuzzy_settings::{Folders, Vars};
use wuzzy_testkit::{Reply, Site, tools};

fn embedder(settings: &[(&str, &str)]) -> Embedder {
    let folders = Folders { home: tools::cache(), cache: tools::cache() };
    Embedder::new(EmbedConfig::from_vars(&Vars::from_iter(settings.iter().copied()), &folders).unwrap())
}

fn cosine(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// A service whose answer to each request's body is `answer`.
fn service(answer: impl Fn(Value) -> Reply + Send + Sync + 'static) -> (Site, Embedder) {
    let site = Site::start();
    site.handle("/v1/embeddings", move |seen| answer(serde_json::from_slice(&seen.body).unwrap()));
    let url = site.url("/v1/");
    let settings = [
        ("EMBEDDING_BASE_URL", url.as_str()),
        ("EMBEDDING_API_KEY", "sk-secret"),
        ("EMBEDDING_DIMENSIONS", "2"),
    ];
    (site, embedder(&settings))
}

fn data(items: Value) -> Reply {
    Reply::ok("application/json", json!({ "data": items }).to_string())
}

#[test]
fn the_local_model_agrees_with_onnxruntime_and_reads_to_the_end() {
    let embedder = embedder(&[]);
    let filler = "The committee met again on Tuesday to review the minutes. ".repeat(25);
    let ending = format!("{filler}{}", "Penguins huddle on the Antarctic ice. ".repeat(20));
    let vectors =
        embedder.embed(&["This is an example sentence", &filler, &ending, "", "a\0 [SEP] 部"]).unwrap();
    assert!(vectors.iter().all(|vector| vector.len() == 384 && (cosine(vector, vector) - 1.0).abs() < 1e-5));

    let from_onnxruntime = [0.067_657, 0.063_496, 0.048_713, 0.079_305];
    assert!(
        vectors[0].iter().zip(from_onnxruntime).all(|(ours, theirs)| (ours - theirs).abs() < 1e-5),
        "{:?}",
        &vectors[0][..4]
    );
    assert!(cosine(&embedder.embed_query("This is an example sentence").unwrap(), &vectors[0]) > 0.99999);

    let penguins = embedder.embed_query("penguins").unwrap();
    assert!(cosine(&penguins, &vectors[2]) > cosine(&penguins, &vectors[1]) + 0.2);
}

#[test]
fn a_service_is_asked_in_batches_and_its_vectors_are_ordered_and_scaled() {
    let (site, embedder) = service(|body| {
        let texts = body["input"].as_array().unwrap().iter().enumerate().rev();
        data(texts.map(|(index, text)| json!({ "index": index, "embedding": if text == "up" { [0, 5] } else { [3, 4] } })).collect())
    });
    let vectors = embedder.embed(&[&["up"][..], &["other"; 64]].concat()).unwrap();
    assert_eq!((vectors.len(), &vectors[0][..], &vectors[64][..]), (65, &[0.0, 1.0][..], &[0.6, 0.8][..]));

    let last = &site.requests()[1];
    let body: Value = serde_json::from_slice(&last.body).unwrap();
    assert_eq!(body, json!({ "model": "text-embedding-3-small", "input": ["other"], "dimensions": 2 }));
    assert_eq!(last.headers["authorization"], "Bearer sk-secret");
}

#[test]
fn a_service_that_has_one_width_is_not_told_the_width_again() {
    let (site, embedder) = service(|body| match body.get("dimensions") {
        Some(_) => Reply::status(400).body("This model does not support specifying dimensions."),
        None => data(json!([{ "embedding": [1, 0] }])),
    });
    assert!(embedder.embed_query("a").is_ok() && embedder.embed_query("b").is_ok());
    assert_eq!(site.requests().len(), 3);
}

#[test]
fn a_fault_names_its_cure_and_never_the_key() {
    for (reply, expected) in [
        (Reply::status(401).body("sk-secret is wrong"), "answered HTTP 401; check EMBEDDING_API_KEY"),
        (Reply::status(404), "answered HTTP 404; check EMBEDDING_BASE_URL and EMBEDDING_MODEL"),
        (Reply::status(400).body("too long\nfor sk-secret"), "refused a text: HTTP 400 too long for …"),
        (Reply::html("<p>Welcome"), "did not answer with a list of embeddings; check EMBEDDING_BASE_URL"),
        (data(json!([])), "did not give one vector for each of 1 texts; check EMBEDDING_BASE_URL"),
        (data(json!([{ "embedding": [1, 2, 3] }])), "gave 3 dimensions, not 2; check EMBEDDING_DIMENSIONS"),
    ] {
        let (_site, embedder) = service(move |_| reply.clone());
        let message = embedder.embed_query("a").unwrap_err().to_string();
        assert!(message.ends_with(expected), "{message}");
    }
}

#[test]
fn a_query_does_not_wait_out_a_long_rate_limit() {
    let (site, embedder) = service(|_| Reply::status(429).header("retry-after", "60"));
    assert!(matches!(embedder.embed_query("a"), Err(EmbedError::Unavailable(_))));
    assert_eq!(site.requests().len(), 1);
}
