use proptest::{collection::vec, prelude::*, sample::select};
use wuzzy_canonicalize::{Format, Page, canonicalize, content_hash};

use crate::{EXTRACTIONS, PROSE, html};

const TAGS: &str = "a b i nobr p div pre code ul ol li table tr td caption colgroup col select option template svg math \
    mi desc title script textarea plaintext noscript img br form body html frameset h1 blockquote x-turndown \
    th dt sup del aside main button label";
const ATTRIBUTES: &str =
    "( (href|src|style|class|start|id|alt|colspan)=\"(display:|file:|//|[ -~é]){0,8}\")?/?";

fn markup() -> impl Strategy<Value = String> {
    let tag = || select(TAGS.split_whitespace().collect::<Vec<_>>());
    let token = prop_oneof![
        4 => (tag(), ATTRIBUTES).prop_map(|(tag, attributes)| format!("<{tag}{attributes}>")),
        2 => tag().prop_map(|tag| format!("</{tag}>")),
        3 => "(<|>|</|<!--|-->|<!\\[CDATA\\[|&|&#13;|\0|\r|\n| |\u{A0}|\u{2028}|`|é|a){1,4}",
        1 => Just(PROSE.to_owned()),
    ];
    vec(token, 0..60).prop_map(|tokens| tokens.concat())
}

/// Whatever comes out is canonical: hashing it as markdown changes nothing.
fn check(page: &Page) -> Result<(), TestCaseError> {
    for extraction in EXTRACTIONS {
        let (outcome, _) = extraction.canonicalize_with_outline(page)?;
        prop_assert_eq!(&extraction.canonicalize(page)?, &outcome);
        let Some(content) = outcome.content else { continue };
        prop_assert_eq!(content.hash, content_hash(&content.markdown));
        let starts_line = |offset| offset == 0 || content.markdown.as_bytes()[offset - 1] == b'\n';
        prop_assert!(content.anchors.iter().all(|anchor| starts_line(anchor.offset)));
        let again = extraction.canonicalize(&Page { format: Format::Markdown, ..html(&content.markdown) })?;
        prop_assert_eq!(again.content.map(|again| again.markdown), Some(content.markdown));
    }
    Ok(())
}

/// Text that looks like markdown, in every kind of inline markup and block.
fn marked_up_text() -> impl Strategy<Value = String> {
    let text = "([-*_`~#>+=|!:;.()\\[\\]\\\\ ]|&lt;|&amp;|a|1|é){1,6}";
    let inline = (select(&["span", "span", "b", "i", "code", "sup", "a href=/x"][..]), text, any::<bool>())
        .prop_map(|(tag, text, ends_line)| {
            let name = tag.split(' ').next().unwrap_or(tag);
            format!("<{tag}>{text}</{name}>{}", if ends_line { "" } else { "<br>" })
        });
    let block = select(&["<p>", "<h2>", "<ul><li>", "<blockquote>", "<dl><dt>", "<table><tr><th>"][..]);
    (block, vec(inline, 1..6))
        .prop_map(|(block, inlines)| format!("<p>{PROSE}</p>{block}{}", inlines.concat()))
}

/// What a reader of the rendered markdown sees, without white space.
fn rendered(markdown: &str) -> String {
    use pulldown_cmark::{Event, Options, Parser};
    let text_of = |event| match event {
        Event::Text(text) | Event::Code(text) => text.to_string(),
        _ => String::new(),
    };
    Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH)
        .map(text_of)
        .collect::<String>()
        .replace([' ', '\n'], "")
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_markup_gives_canonical_markdown(markup in markup()) {
        check(&html(&markup))?;
    }

    #[test]
    fn a_markdown_reader_sees_the_pages_own_text(page in marked_up_text()) {
        let markdown = canonicalize(&html(&page))?.content.expect("the page is not thin").markdown;
        let text: String = page.split('<').filter_map(|part| Some(part.split_once('>')?.1)).collect();
        let text = text.replace("&lt;", "<").replace("&amp;", "&").replace(' ', "");
        prop_assert_eq!(rendered(&markdown), text, "{}", markdown);
    }

    #[test]
    fn any_bytes_give_canonical_markdown(
        body in vec(any::<u8>(), 0..400),
        format in select(&[Format::Html, Format::Markdown][..]),
        charset in select(&["utf-8", "utf-16", "shift_jis", "gb18030", "iso-2022-jp"][..]),
    ) {
        check(&Page { format, content_type: Some(&format!("text/html; charset={charset}")), ..html(&body) })?;
    }
}
