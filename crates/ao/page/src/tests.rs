use wuzzy_ao_process::testing::signed;
use wuzzy_canonicalize::raw_hash;

use super::*;

const URL: &str = "ar://cookbook/guides/a.html";
const TEXT: &str = "Bundlers gather many signed data items, and post them to the network as one transaction.";

fn html(head: &str) -> String {
    format!(
        "<html><head><title>Bundles</title>{head}</head><body><p>{TEXT} <a href='b.html'>More</a></p></body></html>"
    )
}

fn read(message: Outgoing) -> Handled<Page> {
    Page::read(&signed("a", "a", "b", message), |text| Page::submitted(text, URL, "text/html"))
}

#[test]
fn a_served_page_is_canonicalized_against_its_arweave_url() {
    let html = html("<meta name='description' content='How items travel'>");
    let page = Page::crawled(html.as_bytes(), URL, "text/html; charset=utf-8").unwrap();
    assert_eq!(page.markdown, format!("{TEXT} [More](ar://cookbook/guides/b.html)\n"));
    assert_eq!(
        (page.title.as_deref(), page.description.as_deref()),
        (Some("Bundles"), Some("How items travel"))
    );
    assert_eq!(page.provenance.raw_hash, raw_hash(html.as_bytes()).to_string());
    assert!(page.is_intact());
}

#[test]
fn a_page_survives_a_message_and_tampering_does_not() {
    let mut page = Page::crawled(html("").as_bytes(), URL, "text/html").unwrap();
    page.provenance.arweave_id = Some(Id::from_bytes(&[7; 32]));
    page.provenance.id_verified = true;
    let message = page.attach(Outgoing::new("Index-Document"));
    assert_eq!(read(message.clone()), Ok(page));
    assert!(
        read(message.data(TEXT)).unwrap_err().reason().starts_with("Document-Content-Hash does not match")
    );
}

#[test]
fn hash_tags_on_a_served_page_are_optional_and_checked() {
    let served = Outgoing::new("Index-Document").data(html(""));
    let Provenance { content_hash, raw_hash, .. } = read(served.clone()).unwrap().provenance;
    for (tag, right, wrong) in
        [("Document-Content-Hash", &content_hash, &raw_hash), ("Document-Raw-Hash", &raw_hash, &content_hash)]
    {
        assert!(read(served.clone().tag(tag, right.to_uppercase())).is_ok());
        assert!(read(served.clone().tag(tag, wrong)).unwrap_err().reason().starts_with(tag));
    }
}

#[test]
fn noindex_is_obeyed_however_it_is_written() {
    for (name, content, obeyed) in [
        ("robots", "follow, NOINDEX", true),
        ("robots", "noindex nofollow", true),
        ("ROBOTS", "nofollow;noindex", true),
        ("WuzzyBot", " none ", true),
        ("robots", "max-image-preview: none, noimageindex", false),
        ("otherbot", "noindex", false),
    ] {
        let html = html(&format!("<meta name='{name}' content='{content}'>"));
        let refusal = obeyed.then(|| Refusal::because("The page asks not to be indexed"));
        assert_eq!(Page::crawled(html.as_bytes(), URL, "text/html").err(), refusal, "{content}");
    }
}

#[test]
fn what_is_not_indexed_says_why() {
    let large = "word ".repeat(MAX_PAGE_BYTES / 4);
    for (body, content_type, reason) in [
        ("<p>Short</p>", "text/html", "thin"),
        (TEXT, "image/png", "Not a page"),
        (&large, "text/markdown", "the limit is"),
    ] {
        let refusal = Page::crawled(body.as_bytes(), URL, content_type).unwrap_err();
        assert!(refusal.reason().contains(reason), "{refusal:?}");
    }
    let unknown = Outgoing::new("x").tag("Document-Protocol", "other").tag("Document-Protocol-Version", 1);
    assert!(read(unknown).unwrap_err().reason().contains("other"));
}
