use wuzzy_canonicalize::{Error, Format, MAX_BODY_BYTES, MAX_DEPTH, MAX_NODES, Page, canonicalize};

use crate::{PROSE, html};

#[test]
fn a_relative_url_is_refused_for_html_only() {
    let page = Page { url: "/a/b", ..html(PROSE) };
    assert_eq!(canonicalize(&page), Err(Error::InvalidUrl { url: "/a/b".into() }));
    assert!(canonicalize(&Page { format: Format::Markdown, ..page }).is_ok());
}

#[test]
fn size_is_limited_to_the_byte() {
    let body = format!("<script>{}", "x".repeat(MAX_BODY_BYTES - "<script>".len() + 1));
    assert_eq!(canonicalize(&html(&body)), Err(Error::TooLarge));
    assert_eq!(canonicalize(&html(&body[..MAX_BODY_BYTES])).unwrap().content, None);
}

#[test]
fn the_deepest_pages_need_almost_no_stack() {
    let check = || {
        // `<html>` and `<body>` are two of the levels.
        for (open, levels) in
            [("<div>", 1), ("<span>", 1), ("<b>", 1), ("<section>a<br>", 1), ("<table><td>", 4)]
        {
            let nested = |repeats| canonicalize(&html(&(open.repeat(repeats) + PROSE)));
            let deepest = (MAX_DEPTH - 3) / levels;
            assert!(nested(deepest).unwrap().content.unwrap().markdown.contains(PROSE), "{open}");
            assert_eq!(nested(deepest + 2), Err(Error::TooDeep), "{open}");
        }
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(check).unwrap().join().unwrap();
}

#[test]
fn nesting_that_the_reference_survives_is_within_the_budget() {
    let tower = |open: &str, middle: &str, close: &str| open.repeat(1000) + middle + &close.repeat(1000);
    for page in
        [tower("<blockquote><p>Quoted", "", "</blockquote>"), tower("<div>", "word", "</div>").repeat(30)]
    {
        assert!(canonicalize(&html(&page)).unwrap().content.is_some(), "{page:.40}");
    }
}

#[test]
fn a_small_page_cannot_multiply_its_nodes_without_end() {
    // Each paragraph reopens every unclosed element.
    let unclosed: String = (0..1000).map(|index| format!("<b id={index}>")).collect();
    let page = format!("<p>{unclosed}{}", "<p>x".repeat(MAX_NODES / 1000));
    assert!(matches!(canonicalize(&html(&page)), Err(Error::TooManyNodes | Error::TooComplex)));
}

#[test]
fn a_small_page_cannot_multiply_its_text_without_end() {
    let long = "x".repeat(100_000);
    for page in [
        format!("<base href=/{long}/>{}", format!("<p>{PROSE}<a href=a>a</a>").repeat(1000)),
        format!("<p><a href=#{long}>{}", "<p>x".repeat(1000)),
        format!("{}<pre>{}", "<ol start=1e20><li>".repeat(500), "x\n".repeat(20_000)),
    ] {
        assert_eq!(canonicalize(&html(&page)), Err(Error::TooComplex), "{page:.40}");
    }
}
