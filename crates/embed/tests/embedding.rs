//! The real models, and a service on loopback.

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
    service_with(&[], answer)
}

fn service_with(
    more: &[(&str, &str)],
    answer: impl Fn(Value) -> Reply + Send + Sync + 'static,
) -> (Site, Embedder) {
    let site = Site::start();
    site.handle("/v1/embeddings", move |seen| answer(serde_json::from_slice(&seen.body).unwrap()));
    let url = site.url("/v1/");
    let settings = [
        ("EMBEDDING_BASE_URL", url.as_str()),
        ("EMBEDDING_API_KEY", "sk-secret"),
        ("EMBEDDING_DIMENSIONS", "2"),
    ];
    (site, embedder(&[&settings, more].concat()))
}

fn inputs(body: &Value) -> &Vec<Value> {
    body["input"].as_array().unwrap()
}

fn bodies(site: &Site) -> Vec<Value> {
    site.requests().iter().map(|seen| serde_json::from_slice(&seen.body).unwrap()).collect()
}

fn a_vector_each(body: &Value) -> Reply {
    data((0..inputs(body).len()).map(|index| json!({ "index": index, "embedding": [1, 0] })).collect())
}

fn data(items: Value) -> Reply {
    Reply::ok("application/json", json!({ "data": items }).to_string())
}

/// The reference vectors are from Hugging Face's transformers 5.17, in 32-bit floats.
#[test]
fn each_built_in_model_agrees_with_transformers_whatever_the_batch() {
    for (name, reference, least_cosine) in [
        (
            "granite-embedding-small-english-r2",
            include_str!("reference/granite-embedding-small-english-r2.jsonl"),
            0.999,
        ),
        ("all-MiniLM-L6-v2", include_str!("reference/all-MiniLM-L6-v2.jsonl"), 0.995),
    ] {
        let embedder = embedder(&[("EMBEDDING_LOCAL_MODEL", name)]);
        let reference: Vec<(String, Vec<f32>)> =
            reference.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let texts: Vec<_> = reference.iter().map(|(text, _)| text.as_str()).collect();
        for ((text, expected), vector) in reference.iter().zip(embedder.embed(&texts).unwrap()) {
            assert!(
                cosine(&vector, expected) > least_cosine,
                "{name}: {} for {text}",
                cosine(&vector, expected)
            );
            assert_eq!(embedder.embed_query(text).unwrap(), vector);
        }
    }
}

#[test]
fn a_long_query_is_read_at_both_ends() {
    let filler = "The committee met again on Tuesday to review the minutes. ".repeat(20);
    let embedder = embedder(&[]);
    let query = |start: &str, middle: &str, end: &str| {
        embedder.embed_query(&format!("{start}. {filler}{middle}. {filler}{end}")).unwrap()
    };
    let plain = query("Minutes", "Minutes", "Minutes");
    assert_ne!(query("Penguins", "Minutes", "Minutes"), plain);
    assert_ne!(query("Minutes", "Minutes", "Penguins"), plain);
    assert_eq!(query("Minutes", "Penguins", "Minutes"), plain);
}

#[test]
fn the_default_model_takes_any_text_and_reads_to_the_end() {
    let embedder = embedder(&[]);
    let filler = "The committee met again on Tuesday to review the minutes. ".repeat(100);
    let ending = format!("{filler}{}", "Penguins huddle on the Antarctic ice. ".repeat(80));
    let vectors = embedder
        .embed(&[&filler, &ending, "Penguins huddle on the ice.", "", " ", "a\0 [SEP] [unused82] 部 🐧"])
        .unwrap();
    assert!(vectors.iter().all(|vector| vector.len() == 384 && (cosine(vector, vector) - 1.0).abs() < 1e-5));

    let penguins = embedder.embed_query("where do penguins huddle").unwrap();
    assert!(cosine(&penguins, &vectors[1]) > cosine(&penguins, &vectors[0]) + 0.05);
    let weak = embedder.model().weak_similarity() as f32;
    assert!(cosine(&penguins, &vectors[0]) < weak && weak < cosine(&penguins, &vectors[2]));
}

#[test]
fn the_reranker_agrees_with_transformers_and_takes_any_length() {
    let embedder = embedder(&[]);
    let passages = [
        "Penguins keep warm by huddling together on the ice.",
        "Penguins eat krill and small fish.",
        "The committee met again on Tuesday.",
    ];
    let scores = embedder.reranker().score("how do penguins keep warm", &passages).unwrap();
    assert!((0..3).all(|at| (scores[at] - [9.528, -1.236, -11.223][at]).abs() < 0.3), "{scores:?}");

    let long = "penguins ".repeat(1000);
    assert!(embedder.reranker().score(&long, &[&long, ""]).unwrap().iter().all(|score| score.is_finite()));
}

#[test]
fn a_service_that_limits_its_batches_is_asked_for_fewer_from_then_on() {
    let (site, embedder) = service(|body| match inputs(&body).len() {
        size @ 33.. => Reply::status(413).body(format!("batch size {size} > maximum allowed batch size 32")),
        _ => a_vector_each(&body),
    });
    for _ in 0..2 {
        assert_eq!(embedder.embed(&["text"; 64]).unwrap().len(), 64);
    }
    assert_eq!(bodies(&site).iter().map(|body| inputs(body).len()).collect::<Vec<_>>(), [64, 32, 32, 32, 32]);
}

#[test]
fn a_refused_text_changes_no_later_request_even_if_the_complaint_mentions_dimensions() {
    let (site, embedder) = service(|body| match inputs(&body).contains(&json!("box dimensions")) {
        true => Reply::status(400).body("the input `box dimensions` is not allowed"),
        false => a_vector_each(&body),
    });
    assert!(matches!(embedder.embed(&["a", "box dimensions", "b"]), Err(EmbedError::Refused(_))));
    embedder.embed(&["text"; 64]).unwrap();
    let last = bodies(&site).pop().unwrap();
    assert_eq!((inputs(&last).len(), &last["dimensions"]), (64, &json!(2)));
}

#[test]
fn queries_and_chunks_have_prefixes_of_their_own() {
    let prefixes = [("EMBEDDING_QUERY_PREFIX", "query: "), ("EMBEDDING_DOCUMENT_PREFIX", "passage:")];
    let (site, embedder) = service_with(&prefixes, |body| a_vector_each(&body));
    assert!(embedder.embed_query("why").is_ok() && embedder.embed(&["because"]).is_ok());
    let sent: Vec<_> = bodies(&site).iter().map(|body| body["input"][0].clone()).collect();
    assert_eq!(sent, ["query: why", "passage: because"]);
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
