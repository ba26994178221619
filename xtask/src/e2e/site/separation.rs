//! What keeps the admin surface off the public origin, under nginx and under `wuzzy-cli up` alike.

use serde_json::json;
use wuzzy_testkit::{Answer, Server, Wuzzy, free_port, request};

use super::{
    nginx::raw_status,
    stack::{Stack, TOKEN},
};

/// Ways to write the path of an admin route.
const SPELLINGS: &[&str] = &[
    "/api/admin",
    "/api/admin/",
    "/api/admin/stats",
    "/api/admin/stats?x=1",
    "/api/admin/metrics",
    "/api/ADMIN/stats",
    "/API/admin/stats",
    "/api//admin/stats",
    "//api/admin/stats",
    "/api/./admin/stats",
    "/api/indexes/../admin/stats",
    "/api/indexes/%2e%2e/admin/stats",
    "/api/indexes/..%2fadmin/stats",
    "/api/%61dmin/stats",
    "/api/%2561dmin/stats",
    "/api%2fadmin%2fstats",
    "/api/admin%2fstats",
    "/api/admin;/stats",
    "/api/api/admin/stats",
    "/llms.txt/../api/admin/stats",
    "/admin/stats",
    "http://127.0.0.1/api/admin/stats",
];
const ADMIN_FILES: &[&str] =
    &["/documents/", "/activity/", "/payments/", "/assets/admin/page.js", "/admin/index.html"];
const PUBLIC_ROUTES: &[&str] = &[
    "/api/healthz",
    "/api/indexes",
    "/api/about",
    "/api/admin/../healthz",
    "/api/admin/%2e%2e/healthz",
    "/api/admin/..%2fhealthz",
    "/api/admin/%252e%252e/healthz",
    "/healthz",
    "/llms.txt",
    "/assets/public/search.js",
];
const PAGE_HEADERS: [&str; 6] = [
    "content-security-policy",
    "cross-origin-opener-policy",
    "referrer-policy",
    "x-content-type-options",
    "cache-control",
    "content-type",
];

pub fn check(stack: &Stack) {
    let (mut wuzzy, admin_port) = (Wuzzy::new(), free_port());
    wuzzy.set("ADMIN_TOKEN", TOKEN).set("ADMIN_PORT", admin_port.to_string());
    let up = Server::announced_by(wuzzy.spawn(&["up", "--max=1", &stack.site.url("/lanterns/1")]));
    let up_admin = format!("http://127.0.0.1:{admin_port}");

    origins_are_apart(&stack.nginx.public, &stack.nginx.admin);
    origins_are_apart(&up.origin, &up_admin);
    let keys = get(&stack.nginx.public, "/.well-known/http-message-signatures-directory").expect(200);
    assert!(keys.header("signature").is_some() && keys.json()["keys"][0]["x"].is_string(), "{keys:?}");

    for path in [
        "/",
        "/manual/",
        "/verify/",
        "/assets/shared/base.css",
        "/assets/public/search.js",
        "/assets/shared/logo.svg",
    ] {
        let (ours, theirs) = (get(&up.origin, path).expect(200), get(&stack.nginx.public, path).expect(200));
        assert_eq!(ours.text, theirs.text, "{path}");
        for name in PAGE_HEADERS {
            assert!(ours.header(name).is_some(), "{name} of {path}");
            assert_eq!(ours.header(name), theirs.header(name), "{name} of {path}");
        }
    }
    for origin in [&up.origin, &stack.nginx.public] {
        assert_eq!(get(origin, "/bot").expect(301).header("location"), Some("/bot/"));
        assert!(get(origin, "/nowhere").expect(404).text.contains("No such page"));
    }
}

/// Every request carries the right token, so only the origin can be what refuses it.
fn origins_are_apart(public: &str, admin: &str) {
    let token = format!("x-admin-token: {TOKEN}");
    assert_eq!(raw_status(admin, "/api/admin/stats", &token), 200, "{admin}");
    assert_eq!(raw_status(admin, "/api/admin/stats", "x-admin-token: wrong"), 401, "{admin}");
    assert_eq!(raw_status(public, "/api/healthz", &token), 200, "{public}");
    for target in SPELLINGS.iter().chain(ADMIN_FILES) {
        assert_eq!(raw_status(public, target, &token), 404, "{public} {target}");
    }
    for target in PUBLIC_ROUTES {
        assert_eq!(raw_status(admin, target, &token), 404, "{admin} {target}");
    }
    for path in ["/api/search", "/api/web-search"] {
        let body = json!({"query": "lantern"}).to_string();
        request("POST", &format!("{admin}{path}"), &[], Some(&body)).expect("it answers").expect(404);
    }
    // Nor does the refusal tell an admin route from one that never existed.
    let [hidden, unknown] = ["/api/admin/stats", "/api/nothing"].map(|path| get(public, path).expect(404));
    assert_eq!(
        (hidden.json(), hidden.header("content-type")),
        (unknown.json(), unknown.header("content-type"))
    );
}

fn get(origin: &str, path: &str) -> Answer {
    request("GET", &format!("{origin}{path}"), &[("accept", "text/html")], None).expect("it answers")
}
