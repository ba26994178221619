use wuzzy_canonicalize::{Error, Format, MAX_BODY_BYTES, MAX_DEPTH, MAX_NODES, Page, canonicalize};

use crate::{EXTRACTIONS, PROSE, html};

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
            for extraction in EXTRACTIONS {
                let nested = |repeats| extraction.canonicalize(&html(&(open.repeat(repeats) + PROSE)));
                let deepest = (MAX_DEPTH - 3) / levels;
                assert!(nested(deepest).unwrap().content.unwrap().markdown.contains(PROSE), "{open}");
                assert_eq!(nested(deepest + 2), Err(Error::TooDeep), "{open}");
            }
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
        for extraction in EXTRACTIONS {
            assert!(extraction.canonicalize(&html(&page)).unwrap().content.is_some(), "{page:.40}");
        }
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
        format!("{}<pre>{}", "<ol start=99999999><li>".repeat(500), "x\n".repeat(20_000)),
    ] {
        for extraction in EXTRACTIONS {
            assert_eq!(extraction.canonicalize(&html(&page)), Err(Error::TooComplex), "{page:.40}");
        }
    }
}

#[test]
fn spans_labels_and_broken_links_cannot_multiply_a_small_page_without_end() {
    let long = "x".repeat(100_000);
    for page in [
        format!(
            "<table><tr><th>a<th>b<tr><td>c<td rowspan=9999 colspan=999>{long}{}",
            "<tr><td>x".repeat(50)
        ),
        format!("<table><tr>{}{}", "<th colspan=1000>a".repeat(100), "<tr><td>x".repeat(1000)),
        format!("<table><tr><th>{long}{}", "<tr><td><pre>x</pre>".repeat(1000)),
        format!("<p><a href=/{long}>{}", "x<br>".repeat(1000)),
    ] {
        assert_eq!(canonicalize(&html(&page)), Err(Error::TooComplex), "{page:.40}");
    }
}
