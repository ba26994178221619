use proptest::{collection::vec, prelude::*, sample::select};
use wuzzy_canonicalize::{
    Format, Page, canonicalize, canonicalize_markdown, canonicalize_with_outline, content_hash,
};

use crate::{PROSE, html};

const TAGS: &str = "a b i nobr p div pre code ul ol li table tr td caption colgroup col select option template svg math \
    mi desc title script textarea plaintext noscript img br form body html frameset h1 blockquote x-turndown";
const ATTRIBUTES: &str = "( (href|src|style|class|start)=\"(display:|file:|//|[ -~é]){0,8}\")?/?";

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
    let (outcome, _) = canonicalize_with_outline(page)?;
    prop_assert_eq!(&canonicalize(page)?, &outcome);
    if let Some(content) = outcome.content {
        prop_assert_eq!(content.hash, content_hash(&content.markdown));
        let again = canonicalize_markdown(content.markdown.as_bytes())?.content;
        prop_assert_eq!(again.map(|again| again.markdown), Some(content.markdown));
    }
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_markup_gives_canonical_markdown(markup in markup()) {
        check(&html(&markup))?;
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
