//! Swagger UI and Redoc pages, which show an OpenAPI description that they load from elsewhere.

use std::sync::LazyLock;

use regex::Regex;
use url::Url;
use wuzzy_canonicalize::{Format, canonicalize_with_outline};

use crate::page::MAX_NOTICE_BYTES;
use crate::urls::resolve;
use crate::{Download, Fetcher, Miss};

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// Spares nearly every page all the rest.
static VIEWER: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
    let source = r"(?-u)<redoc\s|swagger-ui[\w.-]*\.js|redoc[\w.-]*\.js";
    regex::bytes::Regex::new(source).expect("a valid pattern")
});
static ELEMENT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"<redoc\s[^>]*?spec-url\s*=\s*["']?([^"'\s>]+)"#));
static SCRIPT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?s)<script(?:[^>]*?\ssrc\s*=\s*["']?([^"'\s>]+))?[^>]*>(.*?)</script"#));
/// Such as `url: "/openapi.json"`, `"configUrl": location.origin + '/config'` or `Redoc.init("api.yaml"`.
static SETTING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?:\b(url|configUrl)["']?\s*:|Redoc\.init\()\s*(?:[\w.]+\s*\+\s*)?["'`](?:\$\{[\w.]+\})?([^"'`]+)"#,
    )
});
static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^\s*//.*|(?s:<!--.*?-->)"));

/// The scripts that hold Swagger UI's settings: its own, and those of ASP.NET and Express.
const INITIALIZERS: [&str; 3] = ["swagger-initializer.js", "index.js", "swagger-ui-init.js"];
/// Swagger UI ships pointing at this example, and many sites leave that in.
const PETSTORES: [&str; 2] = ["petstore.swagger.io", "petstore3.swagger.io"];
const MAX_SETTINGS_FILES: usize = 3;

#[derive(Default)]
pub(crate) struct Descriptions {
    /// The one to read in place of the page, if that has no text of its own.
    pub in_its_place: Option<Url>,
    pub others: Vec<Url>,
}

/// What a page and its scripts name, as written.
#[derive(Debug, Default, PartialEq)]
struct Named {
    descriptions: Vec<String>,
    /// Files that may name more.
    settings: Vec<String>,
}

/// The descriptions that a page shows. Its settings are fetched from its own host only.
pub(crate) fn descriptions(download: &Download, fetcher: &Fetcher) -> Result<Descriptions, Miss> {
    if download.format != Format::Html || !VIEWER.is_match(&download.body) {
        return Ok(Descriptions::default());
    }
    let mut named = Named::in_page(&download.as_page().text());
    let parsed = (named != Named::default()).then(|| canonicalize_with_outline(&download.as_page()));
    let Some(Ok((outcome, outline))) = parsed else { return Ok(Descriptions::default()) };
    let directives = download.directives.with_tags_of(&outline);
    if directives.noindex || directives.nofollow {
        return Ok(Descriptions::default());
    }
    // A browser resolves them all against the page, wherever they are written.
    let base = download.base(&outline);
    for place in 0..MAX_SETTINGS_FILES {
        let url = named.settings.get(place).and_then(|href| resolve(&base, href).ok());
        match url.filter(|url| url.authority() == download.url.authority()).map(|url| fetcher.file(&url)) {
            Some(Ok((_, body))) => named.add_script(&String::from_utf8_lossy(&body)),
            Some(Err(miss)) if miss.is_transient() => return Err(miss),
            _ => {}
        }
    }
    let (petstores, mut others): (Vec<Url>, Vec<Url>) = (named.descriptions.iter())
        .filter_map(|href| resolve(&base, href).ok())
        .partition(|url| url.host() != download.url.host() && PETSTORES.contains(&url.authority()));
    let is_shell = outcome.content.is_none_or(|text| text.markdown.len() <= MAX_NOTICE_BYTES);
    if is_shell && others.is_empty() && !petstores.is_empty() {
        return Err(Miss::NoText("a Swagger UI page that names only the example petstore".to_owned()));
    }
    Ok(Descriptions { in_its_place: (is_shell && !others.is_empty()).then(|| others.remove(0)), others })
}

impl Named {
    fn in_page(html: &str) -> Self {
        let (html, mut named) = (COMMENT.replace_all(html, ""), Self::default());
        named.descriptions.extend(ELEMENT.captures_iter(&html).map(|tag| tag[1].replace("&amp;", "&")));
        let scripts = Vec::from_iter(SCRIPT.captures_iter(&html));
        let sources = || scripts.iter().filter_map(|script| Some(script.get(1)?.as_str()));
        // A page that only writes about a viewer loads none.
        if sources().any(|source| VIEWER.is_match(source.as_bytes())) {
            let is_initializer =
                |source: &&str| source.split(['/', '?']).any(|part| INITIALIZERS.contains(&part));
            named.settings.extend(sources().filter(is_initializer).map(str::to_owned));
            scripts.iter().for_each(|script| named.add_script(&script[2]));
        }
        named
    }

    /// Reads a script that starts a viewer, or settings in JSON.
    fn add_script(&mut self, script: &str) {
        let is_settings = script.trim_start().starts_with('{') && !script.contains("schema.org");
        let starts_viewer = script.contains("SwaggerUI") || script.contains("Redoc.init");
        // A description that is written into the script has URLs of its own.
        if !(is_settings || starts_viewer) || script.contains("\"swaggerDoc\"") {
            return;
        }
        for setting in SETTING.captures_iter(&COMMENT.replace_all(script, "")) {
            let href = serde_json::from_str(&format!("\"{}\"", &setting[2]))
                .unwrap_or_else(|_| setting[2].to_owned());
            match setting.get(1).map(|key| key.as_str()) {
                Some("configUrl") => self.settings.push(href),
                _ => self.descriptions.push(href),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_of_naming_a_description_is_read() {
        let swagger =
            |script| format!("<script src='/s/swagger-ui-bundle.js?v=5'></script><script>{script}</script>");
        for (html, descriptions, settings) in [
            (
                swagger(
                    "SwaggerUIBundle({\n // url: 'old.json',\n url: '/openapi.json', validatorUrl: 'x' })",
                ),
                "/openapi.json",
                "",
            ),
            (
                swagger(r#"SwaggerUIBundle({ urls: [{"url":"\/v1"}, { url: `${location.origin}/v2` }] })"#),
                "/v1 /v2",
                "",
            ),
            (swagger("SwaggerUIBundle({ configUrl: window.location.origin + '/config' })"), "", "/config"),
            (swagger("track({ url: '/visit' })"), "", ""),
            (swagger("</script><script defer src=./swagger-initializer.js>"), "", "./swagger-initializer.js"),
            ("<redoc hide-loading spec-url='api.yaml?a&amp;b'></redoc>".to_owned(), "api.yaml?a&b", ""),
            (
                "<script src=redoc.standalone.js></script><script>Redoc.init('a.yml')</script>".to_owned(),
                "a.yml",
                "",
            ),
            ("<pre>&lt;script src='swagger-ui.js'> SwaggerUI({ url: '/a.json' })</pre>".to_owned(), "", ""),
        ] {
            let named = Named::in_page(&html);
            assert_eq!(
                [named.descriptions.join(" "), named.settings.join(" ")],
                [descriptions, settings],
                "{html}"
            );
        }
    }

    #[test]
    fn a_shell_gives_way_to_its_description_but_never_to_the_petstore() {
        let found = |settings: &str, text: &str| {
            let html =
                format!("<p>{text}<script src=swagger-ui.js></script><script>SwaggerUI({settings})</script>");
            let (url, now) = ("http://a.test/docs/".parse().unwrap(), chrono::Utc::now());
            let page =
                Download::stored(url, now, "text/html".into(), html.into(), Default::default()).unwrap();
            let shown = descriptions(&page, &Fetcher::new(&Default::default()))?;
            Ok((shown.in_its_place.map(String::from), shown.others.len()))
        };
        let (petstore, own) = ("url: 'https://petstore.swagger.io/v2/swagger.json'", "url: 'api.json'");
        assert_eq!(
            found(&format!("{petstore}, {own}"), ""),
            Ok((Some("http://a.test/docs/api.json".into()), 0))
        );
        assert_eq!(found(own, &"A guide. ".repeat(50)), Ok((None, 1)));
        assert!(matches!(found(petstore, ""), Err(Miss::NoText(_))));
    }
}
