//! The rows of the HTTP API, its MCP tools and the public site.

use serde_json::{Value, json};
use wuzzy_testkit::{Buyer, Call, Server, tool_reply};
use wuzzy_x402::Version;

use super::session::{PAGES, PHRASE, QUERY, RUNS, Session, text_of};

const OWNER: &str = "0x0000000000000000000000000000000000000001";
/// Only an answer that has some text of a page holds this.
const PASSAGE: &str = r#""passages":[{"#;

pub fn pages(session: &Session) {
    let up = || Server::announced_by(session.wuzzy.spawn(&["up"]));
    let site = session.time("wuzzy-cli up, until it serves", RUNS, up);
    for path in ["/", "/read/", "/verify/", "/catalog/", "/manual/"] {
        session.get(&site, path, "</html>");
    }
}

pub fn views(session: &Session, api: &Server) {
    for (path, expected) in [
        ("/healthz", "ok"),
        ("/readyz", "ok"),
        ("/llms.txt", "/search"),
        ("/openapi.json", "/search"),
        ("/about", "pages"),
        ("/indexes", "global"),
        ("/indexes/global", "global"),
        ("/indexes/global/sites", "LARGEST_HOST"),
        ("/admin/stats", "documents"),
        ("/admin/indexes", "global"),
        ("/admin/indexes/global", "global"),
        ("/admin/sources", "notes"),
        ("/admin/lookup?url=URL", "Jobs"),
        ("/admin/documents", "url"),
        ("/admin/documents?q=socket", "total"),
        ("/admin/documents?host=LARGEST_HOST", "LARGEST_HOST"),
        ("/admin/documents?filter=unattested", "url"),
        ("/admin/documents/10", "url"),
        ("/admin/documents/10/snapshots", "contentHash"),
        ("/admin/documents/10/snapshots/1", "content"),
        ("/admin/activity", "URL"),
        ("/admin/payments", "{"),
        ("/admin/series", "{"),
        ("/admin/metrics", "wuzzy_"),
    ] {
        session.get(api, path, expected);
    }
    let mut signing = session.store.programs();
    signing.set("WUZZY_BOT_KEY", "1".repeat(64)).set("WUZZY_PUBLIC_URL", "https://wuzzy.test");
    session.get(&signing.api(), "/.well-known/http-message-signatures-directory", "Ed25519");
}

pub fn searches(session: &Session, api: &Server) -> anyhow::Result<()> {
    let long_text = "SELECT left(wording, 4000) FROM chunked_pages WHERE length(wording) > 4000 ORDER BY md5(wording) LIMIT 1";
    let with = |field: &str, value: Value| json!({ "query": QUERY, field: value });
    for (what, body, expected) in [
        ("", json!({ "query": QUERY }), "URL"),
        ("maxBytes 6000", with("maxBytes", json!(6000)), PASSAGE),
        ("version", with("version", json!("2.0")), r#""version":"2.0""#),
        ("rerank", with("rerank", json!(true)), "URL"),
        ("misspelt", json!({ "query": QUERY.replace("background", "backgruond") }), "correctedQuery"),
        ("4,000 pasted characters", json!({ "query": text_of(session.store, long_text)? }), PASSAGE),
        ("a rare phrase", with("phrases", json!([PHRASE])), "URL"),
        ("only the largest host", with("includeHosts", json!([session.fill("LARGEST_HOST")])), PASSAGE),
        ("all but the largest host", with("excludeHosts", json!([session.fill("LARGEST_HOST")])), "URL"),
    ] {
        session.post(api, "/search", what, &body, expected);
    }
    session.post(api, "/web-search", "", &json!({ "query": QUERY }), "URL");
    Ok(())
}

pub fn reading(session: &Session, api: &Server) -> anyhow::Result<()> {
    let longest = text_of(
        session.store,
        "SELECT url FROM documents d JOIN snapshots s ON s.id = d.snapshot_id ORDER BY octet_length(markdown) DESC LIMIT 1",
    )?;
    let read = |what: &str, mut body: Value, expected| {
        body["urls"] = json!([longest]);
        session.post(api, "/contents", &format!("the longest page{what}"), &body, expected)
    };
    let url = session.fill("URL");
    session.post(api, "/contents", "", &json!({ "urls": [url] }), "PHRASE");
    session.post(api, "/contents", "raw", &json!({ "urls": [url], "raw": true }), r#""body":""#);
    read("", json!({}), r#""markdown":""#);
    let outline = read("'s outline", json!({ "outline": true }), r#""outline":[{"#).json();
    let sections = outline["results"][0]["outline"].as_array().expect("an outline");
    let section = &sections[sections.len() / 2]["name"];
    read("'s section", json!({ "section": section }), PASSAGE);
    read(" by query", json!({ "query": section }), PASSAGE);
    session.post(api, "/web-read", "the longest page", &json!({ "url": longest }), "contentHash");
    session.post(api, "/changes", "in the last hour", &json!({ "since": "1h" }), r#""added""#);
    session.post(api, "/changes", "since 2000", &json!({ "since": "2000-01-01" }), r#""added""#);
    Ok(())
}

pub fn orders(session: &Session, api: &Server) -> anyhow::Result<()> {
    let stored = "SELECT string_agg(url, ' ') FROM (SELECT url FROM documents WHERE url LIKE 'https:%' ORDER BY md5(url) LIMIT 1000) some_of";
    let stored = text_of(session.store, stored)?;
    let urls: Vec<_> = stored.split(' ').collect();
    let order = |name: &str, runs, path: &str, body: Value, expected: &str| {
        session.time(name, runs, || session.checked(name, api.post(path, &body), expected));
    };

    let joining = json!({ "name": "joined", "urls": urls, "owner": OWNER });
    let all_joined = format!(r#""joined":{}"#, urls.len());
    order("POST /indexes, joining up to 1,000 stored pages", 1, "/indexes", joining, &all_joined);
    session.cli(1, "worker --once, indexing those pages", "Indexed");
    let both = json!({ "query": QUERY, "indexes": ["global", "joined"] });
    session.post(api, "/search", "indexes: global and that one", &both, "global,joined");

    let site = json!({ "name": "site", "site": session.fill("SITE"), "maxPages": PAGES, "owner": OWNER });
    order("POST /indexes, a site of 20 pages", 1, "/indexes", site, r#""balance":20"#);
    session.cli(1, "worker --once, crawling and indexing that site", "created 20 ");
    session.get(api, "/indexes/site", r#""pages":20"#);
    order("POST /indexes/…/urls, a top-up", RUNS, "/indexes/site/urls", json!({ "maxPages": 5 }), "balance");
    session.agent(api, "top-up site 5 --yes", "alance");
    Ok(())
}

pub fn tools(session: &Session, api: &Server) {
    let url = session.fill("URL");
    let message =
        |method: &str, params| json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
    session.post(api, "/mcp", "tools/list", &message("tools/list", json!({})), "commission_index");
    for (tool, arguments, expected) in [
        ("search", json!({ "query": QUERY }), url),
        ("read", json!({ "url": url }), PHRASE),
        ("changes", json!({ "since": "1h" }), "Added"),
        ("prove", json!({ "url": url, "quote": PHRASE }), url),
        ("verify", json!({ "url": url }), "HOLDS"),
        ("list_indexes", json!({}), "global"),
        ("index_status", json!({ "index": "global" }), session.fill("LARGEST_HOST")),
        ("commission_index", json!({ "urls": [url], "name": "by tool", "wait_seconds": 0 }), "by-tool"),
        ("update_index", json!({ "index": "site", "max_pages": 5, "wait_seconds": 0 }), "site"),
    ] {
        let call = message("tools/call", json!({ "name": tool, "arguments": arguments }));
        let answer = session.post(api, "/mcp", tool, &call, expected);
        session.check(
            &format!("POST /mcp, {tool}"),
            tool_reply(&answer.json()["result"]).is_ok(),
            answer.text,
        );
    }
}

/// The facilitator's and the chain's own time is included.
pub fn paid_search(session: &Session) {
    let mut metered = session.store.programs();
    metered.use_chain(&session.chain).set("X402_ENABLED", "true");
    let (api, buyer) = (metered.api(), Buyer::funded(&session.chain, 1_000_000));
    let call = Call::new("POST", "/search", &json!({ "query": QUERY }).to_string());
    let ask = |call: &Call| call.send(&api.origin).expect("the API answers");
    let quote = session.time("POST /search, for its 402", RUNS, || ask(&call).expect(402)).quote(Version::V2);
    let name = "POST /search, paid on the local chain";
    session.time(name, RUNS, || session.checked(name, ask(&call.with(buyer.sign(&quote))), "URL"));
}

pub fn delete_index_of_everything(session: &Session, api: &Server) -> anyhow::Result<()> {
    session.store.execute(
        "WITH made AS (INSERT INTO indexes (slug, name, owner, visibility, read_policy)
                       SELECT 'everything', name, owner, visibility, read_policy FROM indexes WHERE is_global RETURNING number)
         INSERT INTO memberships (index_number, document_id) SELECT number, id FROM made, documents WHERE url LIKE 'https:%'",
    )?;
    session.wuzzy.cli(&["embed"]).succeeds();
    let delete = || api.send("DELETE", "/indexes/everything", &[], None).expect(200);
    session.time("DELETE /indexes/…, holding every page", 1, delete);
    Ok(())
}
