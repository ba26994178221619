//! The pages that are written as templates.

use askama::Template;

/// Renders each `"path" => "template"`. A template knows its own URL path as `here`.
macro_rules! pages {
    ($($path:literal => $template:literal),* $(,)?) => {
        vec![$({
            #[derive(Template)]
            #[template(path = $template)]
            struct Page {
                here: &'static str,
            }
            file($path, &Page { here: $path })
        }),*]
    };
}

pub(crate) fn public() -> Vec<(String, Vec<u8>)> {
    pages! {
        "/" => "public/search.html",
        "/read/" => "public/read.html",
        "/agents/" => "public/agents.html",
        "/catalog/" => "public/catalog.html",
        "/bot/" => "public/bot.html",
        "/privacy/" => "public/privacy.html",
        "/404.html" => "public/missing.html",
    }
}

pub(crate) fn admin() -> Vec<(String, Vec<u8>)> {
    pages! {
        "/" => "admin/overview.html",
        "/indexes/" => "admin/indexes.html",
        "/indexes/one/" => "admin/index.html",
        "/sources/" => "admin/sources.html",
        "/documents/" => "admin/documents.html",
        "/documents/one/" => "admin/document.html",
        "/documents/snapshot/" => "admin/snapshot.html",
        "/lookup/" => "admin/lookup.html",
        "/activity/" => "admin/activity.html",
        "/payments/" => "admin/payments.html",
        "/404.html" => "admin/missing.html",
    }
}

/// Renders the page at the URL path `path`, and names its file.
pub(crate) fn file(path: &str, page: &impl Template) -> (String, Vec<u8>) {
    let html = page.render().expect("templates are checked when they are compiled, and hold only strings");
    (file_at(path), html.into_bytes())
}

/// The file that a web server answers the URL path `path` with.
pub(crate) fn file_at(path: &str) -> String {
    let name = if path.ends_with('/') { "index.html" } else { "" };
    format!("{}{name}", path.trim_start_matches('/'))
}
