use std::collections::BTreeMap;

use proptest::prelude::*;
use serde_json::Value;
use wuzzy_ao_process::testing::{Network, with_action};
use wuzzy_text::{Analyser, Query};

use super::*;

const SITE: &str = "Rix7e0HB-8OAaimcoYkxTZB-dStgTOHWUik1DvKD5vM";
/// Lifts a short text over the length at which a page is thin.
const FILLER: &str = "This sentence is here so that a page has enough words on it to get a content hash.";

/// A nest whose registry, queue and crawlers are played by the test.
struct Rig(Network);

fn document(url: &str, content_type: &str, content: &str) -> Outgoing {
    let message =
        Outgoing::new("Index-Document").tag("Document-Url", url).tag("Document-Content-Type", content_type);
    message.tag("Document-Last-Crawled-At", 1_700_000_000_123_u64).data(content)
}

fn note(url: &str, text: &str) -> Outgoing {
    document(url, "text/plain", &format!("{text} {FILLER}"))
}

impl Rig {
    fn new() -> Self {
        let mut network = Network::default();
        let tags =
            [("Nest-Registry", "registry"), ("Registration-Code", "code"), ("Crawl-Request-Queue", "queue")];
        network.spawn::<Nest>("nest", "ann", &tags);
        Self(network)
    }

    fn index(&mut self, message: Outgoing) -> String {
        self.0.ok("ann", "nest", message).tag("Document-Id").unwrap().to_owned()
    }

    fn search(&mut self, query: &str) -> Vec<Value> {
        self.0.ok("anyone", "nest", Outgoing::new("Search").tag("Limit", 50).data(query)).json().unwrap()
    }

    fn info(&mut self) -> Value {
        self.0.view("nest", "Nest-Info")
    }

    fn vouch(&mut self, version: u64, crawlers: &[&str]) {
        self.0.send(
            "queue",
            "nest",
            Outgoing::new("Crawlers-Updated").tag("Crawlers-Version", version).json(&crawlers),
        );
    }
}

#[test]
fn html_is_indexed_as_canonical_markdown_with_its_hashes() {
    let mut rig = Rig::new();
    let html = format!(
        "<title>Bundles</title><script>secretCall()</script><p>{FILLER} <a href='/b'>Gateways</a></p>"
    );
    rig.index(document(&format!("ar://{SITE}/a"), "text/html", &html));
    assert_eq!(
        [rig.search("secretCall"), rig.search("script"), rig.search(SITE)],
        [[], [], []].map(Vec::<Value>::from)
    );

    let hit = rig.search("gateway").remove(0);
    let page = wuzzy_ao_page::Page::crawled(html.as_bytes(), &format!("ar://{SITE}/a"), "text/html").unwrap();
    assert_eq!(
        (&hit["Title"], &hit["Domain"], &hit["Snippet"]),
        (&json!("Bundles"), &json!(SITE), &json!(format!("{FILLER} Gateways")))
    );
    let mut provenance = json!(page.provenance);
    provenance["fetchedAt"] = json!("2023-11-14T22:13:20.123Z");
    assert_eq!(hit["Provenance"], provenance);
    let stored =
        rig.0.ok("anyone", "nest", Outgoing::new("Get-Document").maybe("Document-Id", hit["URL"].as_str()));
    assert_eq!(stored.json::<Value>().unwrap()["Markdown"], page.markdown);
}

#[test]
fn ids_keep_case_and_query() {
    let mut rig = Rig::new();
    for (url, id) in [
        ("ar://SITE/Docs/#top", "ar://SITE/Docs"),
        ("ar://SITE/Docs", "ar://SITE/Docs"),
        ("ar://SITE/Docs/?page=2", "ar://SITE/Docs?page=2"),
        ("arns://Cookbook/a b", "ar://cookbook/a%20b"),
        ("HTTPS://Example.test:443/a/../B/?q=1", "https://example.test/B?q=1"),
        ("https://example.test/", "https://example.test"),
    ] {
        assert_eq!(rig.index(note(&url.replace("SITE", SITE), "x")), id.replace("SITE", SITE));
    }
    assert_eq!(rig.info()["total_documents"], 5);
    for url in [
        "javascript:alert(1)",
        "example.test",
        "https://me:secret@example.test",
        &format!("https://a.test/{}", "x".repeat(2_048)),
    ] {
        assert!(rig.0.refused("ann", "nest", note(url, "x")).starts_with("Invalid Document-Url"), "{url}");
    }
}

#[test]
fn a_refused_change_keeps_the_old_document() {
    let mut rig = Rig::new();
    rig.index(note("ar://docs", "before"));
    assert_eq!(rig.0.refused("stranger", "nest", note("ar://docs", "after")), "Permission Denied");
    rig.0.refused("stranger", "nest", Outgoing::new("Remove-Document").tag("Document-Id", "ar://docs"));
    rig.0.refused("ann", "nest", note("ar://docs", "after").tag("Document-Content-Hash", "00"));
    assert!(rig.0.refused("ann", "nest", document("ar://docs", "text/plain", "after")).contains("thin"));
    assert_eq!((rig.search("before").len(), rig.search("after").len()), (1, 0));
}

#[test]
fn pages_of_results_never_overlap() {
    let mut rig = Rig::new();
    for number in (0..25).rev() {
        rig.index(note(&format!("ar://docs/{number:02}"), "same"));
    }
    let mut seen = Vec::new();
    for (offset, has_more) in [(0, "true"), (10, "true"), (20, "false"), (usize::MAX, "false")] {
        let page = rig.0.ok("anyone", "nest", Outgoing::new("Search").tag("Offset", offset).data("same"));
        assert_eq!((page.tag("total"), page.tag("has_more")), (Some("25"), Some(has_more)));
        seen.extend(page.json::<Vec<Value>>().unwrap().iter().map(|hit| hit["DocumentId"].clone()));
    }
    assert_eq!(seen, (0..25).map(|number| json!(format!("ar://docs/{number:02}"))).collect::<Vec<_>>());
    for query in [" ".to_owned(), "x".repeat(4_001)] {
        rig.0.refused("anyone", "nest", Outgoing::new("Search").data(query));
    }
}

#[test]
fn titles_rank_and_snippets_centre_on_the_match() {
    let mut rig = Rig::new();
    let padding = format!("{FILLER} é ").repeat(40);
    rig.index(note("ar://docs/deep", &format!("{padding} Call eth_getLogs for events. {padding}")));
    rig.index(note("ar://docs/titled", "x").tag("Document-Title", "Events"));
    let hits = rig.search("events");
    assert_eq!((&hits[0]["DocumentId"], hits.len()), (&json!("ar://docs/titled"), 2));
    let snippet = rig.search("getLogs")[0]["Snippet"].as_str().unwrap().to_owned();
    assert!(
        snippet.starts_with('…') && snippet.ends_with('…') && snippet.contains("Call eth_getLogs for"),
        "{snippet}"
    );
}

#[test]
fn a_repeated_word_counts_once() {
    let mut rig = Rig::new();
    rig.index(note("ar://docs", "otter"));
    assert_eq!(rig.search("otters otter")[0]["Score"], rig.search("otter")[0]["Score"]);
}

#[test]
fn its_figures_come_as_json_or_as_a_table() {
    let mut rig = Rig::new();
    rig.index(document("ar://docs", "text/plain", &"otter ".repeat(20)));
    let expected = json!({
        "nest_id": "nest", "nest_creator": "ann", "nest_registry": "registry", "total_documents": 1,
        "total_term_count": 20, "total_content_length": 120, "average_document_term_length": 20.0,
    });
    rig.0.ok("ann", "nest", Outgoing::new("Update-Roles").json(&json!({"Grant": {"bob": ["<b>&"]}})));
    let page = rig.0.ok("anyone", "nest", Outgoing::new("Nest-Info").tag("Accept", "text/html"));
    for (name, value) in expected.as_object().unwrap() {
        assert_eq!(&rig.info()[name], value);
        assert!(
            page.data.contains(&format!("<th>{name}<td>{}\n", value.to_string().trim_matches('"'))),
            "{name}"
        );
    }
    assert!(page.tag("Content-Type") == Some("text/html") && page.data.contains("&lt;b>&amp;"), "{page:?}");
}

#[test]
fn it_registers_at_start_and_keeps_the_registry_current() {
    let mut rig = Rig::new();
    let first = &rig.0.log[0];
    assert_eq!(
        (first.action(), first.target.as_str(), first.tag("Registration-Code")),
        ("Register-Nest", "registry", Some("code"))
    );
    rig.0.send("stranger", "nest", Outgoing::new("Register-Nest-Response"));
    rig.0.send("registry", "nest", Outgoing::new("Register-Nest-Error").error("Spent"));
    assert_eq!(rig.info()["registration"], json!({"status": "refused", "reason": "Spent"}));

    let sent = rig.0.send("ann", "nest", Outgoing::new("Register").tag("Registration-Code", "other"));
    assert_eq!(with_action(&sent, "Register-Nest")[0].tag("Registration-Code"), Some("other"));
    rig.0.send("registry", "nest", Outgoing::new("Register-Nest-Response"));
    assert_eq!(rig.info()["registration"]["status"], "registered");
    let sent =
        rig.0.send("ann", "nest", Outgoing::new("Update-Roles").json(&json!({"Grant": {"bob": ["admin"]}})));
    let expected = json!({"owner": "ann", "acl": {"roles": {"admin": {"bob": true}}}});
    assert_eq!(with_action(&sent, "Update-Registration")[0].json(), Ok(expected));
}

#[test]
fn requests_are_checked_before_any_is_forwarded() {
    let mut rig = Rig::new();
    let list = format!("\u{feff}{SITE}\r\n\r\n ar://docs/a b \rar://docs/c\n");
    let sent = rig.0.send("ann", "nest", Outgoing::new("Request-Crawl").data(&list));
    let asked: Vec<_> =
        with_action(&sent, "Request-Crawl").iter().map(|to| (to.tag("TX-Id"), to.tag("Path"))).collect();
    assert_eq!(
        asked,
        [(Some(SITE), None), (Some("arns://docs"), Some("a b")), (Some("arns://docs"), Some("c"))]
    );
    assert_eq!(with_action(&sent, "Crawl-Forwarded")[0].tag("TX-Id-Count"), Some("3"));

    let sent = rig.0.send("ann", "nest", Outgoing::new("Request-Crawl").data(list + "oops"));
    assert!(sent.len() == 1 && sent[0].refusal().unwrap().contains("line 5"), "{sent:?}");
    rig.0.refused("stranger", "nest", Outgoing::new("Request-Crawl").tag("TX-Id", SITE));
}

#[test]
fn it_trusts_exactly_the_queues_latest_crawlers() {
    let mut rig = Rig::new();
    rig.0.ok(
        "ann",
        "nest",
        Outgoing::new("Update-Roles").json(&json!({"Grant": {"bot": ["Index-Document"]}})),
    );
    rig.0.refused("c1", "nest", Outgoing::new("Crawl-Requested").json(&["c1"]));
    rig.vouch(1, &["c1", "bot"]);
    rig.0.ok("c1", "nest", note("ar://docs", "x"));
    rig.vouch(3, &["c2"]);
    rig.vouch(2, &["c1"]);
    rig.0.refused("c1", "nest", note("ar://docs", "x"));
    assert_eq!(rig.info()["acl"], json!({"roles": {"Index-Document": {"bot": true, "c2": true}}}));
    rig.0.ok("ann", "nest", Outgoing::new("Configure").tag("Crawl-Request-Queue", "another"));
    rig.0.refused("c2", "nest", note("ar://docs", "x"));
}

#[test]
fn a_full_nest_tells_the_queue_and_recovers() {
    let mut rig = Rig::new();
    rig.vouch(1, &["c1"]);
    let mut deliver = |url: &str| {
        let sent = rig.0.send(
            "c1",
            "nest",
            note(url, &"x ".repeat(library::CAPACITY_BYTES / 2)).tag("Canonical-Id", url),
        );
        with_action(&sent, "Confirm-Delivery")[0].tag("Error").map(str::to_owned)
    };
    assert_eq!(deliver("ar://a"), None);
    assert!(deliver("ar://b").unwrap().starts_with("The nest is full"));
    assert_eq!(rig.info()["failed_crawls"][0]["canonical_id"], "ar://b");
    rig.0.ok("ann", "nest", Outgoing::new("Remove-Document").tag("Document-Id", "ar://a"));
    assert_eq!(rig.info()["bytes_used"], 0);
}

#[test]
fn an_upgraded_nest_gives_the_same_results() {
    let mut rig = Rig::new();
    for (url, text) in [("ar://z", "red fox"), ("ar://a", "red red hen"), ("ar://m", "fox")] {
        rig.index(note(url, text));
    }
    rig.0.spawn::<Nest>("new", "ann", &[]);
    let tampered = rig.0.export("nest")[0].replace("hen", "pig");
    assert!(rig.0.refused("ann", "new", Outgoing::new("Import-State").data(tampered)).contains("ar://a"));
    rig.0.upgrade("ann", "nest", "new");
    assert_eq!(
        rig.0.ok("x", "new", Outgoing::new("Search").data("red fox")).json(),
        Ok(rig.search("red fox"))
    );
}

/// BM25 worked out from the texts alone.
fn exhaustive_scores(texts: &BTreeMap<String, String>, query: &str) -> BTreeMap<String, f64> {
    let analysed = texts.iter().map(|(id, text)| {
        let mut terms = Vec::new();
        let length =
            Analyser::default().terms(&format!("{text} {FILLER}"), |term| terms.push(term.to_owned()));
        (id, terms, f64::from(length))
    });
    let documents: Vec<_> = analysed.collect();
    let average = documents.iter().map(|document| document.2).sum::<f64>() / documents.len() as f64;
    let mut scores = BTreeMap::new();
    for term in Query::parse(query).terms() {
        let holders: Vec<_> = documents.iter().filter(|document| document.1.contains(&term.text)).collect();
        let idf =
            (1.0 + ((documents.len() - holders.len()) as f64 + 0.5) / (holders.len() as f64 + 0.5)).ln();
        for (id, terms, length) in holders {
            let tf = terms.iter().filter(|found| **found == term.text).count() as f64;
            *scores.entry((*id).clone()).or_default() +=
                term.weight.min(1.0) * idf * tf * 2.2 / (tf + 1.2 * (0.25 + 0.75 * length / average));
        }
    }
    scores
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(48))]

    #[test]
    fn scores_are_exact_after_any_history(
        history in prop::collection::vec((0..6, prop::option::of("((ant|bees|cat|dogFood|elk) ){0,8}")), 1..30),
        query in "((ant|bee|cat|food|gnu) ){1,4}",
    ) {
        let (mut rig, mut texts) = (Rig::new(), BTreeMap::new());
        for (page, text) in history {
            let id = format!("ar://docs/{page}");
            match text {
                Some(text) => drop(texts.insert(rig.index(note(&id, &text)), text)),
                None => {
                    let reply = rig.0.ask("ann", "nest", Outgoing::new("Remove-Document").tag("Document-Id", &id));
                    prop_assert_eq!(reply.refusal().is_none(), texts.remove(&id).is_some());
                }
            }
        }
        let (hits, expected) = (rig.search(&query), exhaustive_scores(&texts, &query));
        prop_assert_eq!(hits.len(), expected.len());
        prop_assert!(hits.is_sorted_by(|a, b| a["Score"].as_f64() >= b["Score"].as_f64()));
        for hit in hits {
            prop_assert!((hit["Score"].as_f64().unwrap() - expected[hit["DocumentId"].as_str().unwrap()]).abs() < 1e-9);
        }
    }

    #[test]
    fn any_text_can_be_indexed_and_searched(text in r"([a-c]{1,3}|[ \n\[\]()#é日本\\_.]|\PC){0,400}", query in r"[a-c日é ]{1,9}|\PC{1,9}") {
        let mut rig = Rig::new();
        rig.index(note("ar://docs", &text.repeat(3)));
        let reply = rig.0.ask("anyone", "nest", Outgoing::new("Search").data(&query));
        prop_assert_eq!(reply.refusal().is_some(), query.trim().is_empty());
    }
}
