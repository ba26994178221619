//! Static files, served from memory.

use std::collections::BTreeMap;

use actix_web::{
    HttpRequest, HttpResponse,
    http::{Method, StatusCode, header},
    web::{self, Bytes},
};

use crate::ApiError;

/// The same as in `deploy/nginx`; the end-to-end suite compares them.
const HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
         form-action 'self'; base-uri 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
    ),
    ("cross-origin-opener-policy", "same-origin"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
    ("cache-control", "no-cache"),
];

/// It may ask any node, and carries its own content policy, so that a saved copy has that too.
const PAGE_WITH_OWN_POLICY: &str = "verify/index.html";

/// A site's files, by their paths below its root.
pub(super) struct Pages(BTreeMap<String, Bytes>);

impl Pages {
    pub fn new(files: BTreeMap<String, Vec<u8>>) -> Self {
        Self(files.into_iter().map(|(path, body)| (path, body.into())).collect())
    }

    fn reply(&self, status: StatusCode, path: &str) -> Option<HttpResponse> {
        let body = self.0.get(path)?.clone();
        let mut response = HttpResponse::build(status);
        for header in HEADERS {
            response.insert_header(header);
        }
        if path == PAGE_WITH_OWN_POLICY {
            response.insert_header((header::CONTENT_SECURITY_POLICY, "frame-ancestors 'none'"));
        }
        Some(response.content_type(content_type(path)).body(body))
    }
}

pub(super) async fn serve(request: HttpRequest, pages: web::Data<Pages>) -> Result<HttpResponse, ApiError> {
    if !matches!(*request.method(), Method::GET | Method::HEAD) {
        return Err(ApiError::no_such_route());
    }
    let path = request.path().strip_prefix('/').unwrap_or_default();
    let file = if request.path().ends_with('/') { format!("{path}index.html") } else { path.to_owned() };
    if let Some(found) = pages.reply(StatusCode::OK, &file) {
        return Ok(found);
    }
    if pages.0.contains_key(&format!("{path}/index.html")) {
        let query = request.uri().query().map(|query| format!("?{query}")).unwrap_or_default();
        let location = (header::LOCATION, format!("/{path}/{query}"));
        return Ok(HttpResponse::MovedPermanently().insert_header(location).finish());
    }
    // The API shares these paths, and its callers expect JSON.
    let accept = request.headers().get(header::ACCEPT).and_then(|accept| accept.to_str().ok());
    accept
        .filter(|accept| accept.contains("text/html"))
        .and_then(|_| pages.reply(StatusCode::NOT_FOUND, "404.html"))
        .ok_or_else(ApiError::no_such_route)
}

fn content_type(path: &str) -> &'static str {
    match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("svg") => "image/svg+xml",
        Some("png") => "image/png",
        _ => "text/plain; charset=utf-8",
    }
}
