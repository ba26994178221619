use wuzzy_canonicalize::{Alternate, Link, Outline, RobotsTag, canonicalize_with_outline};

use crate::html;

#[test]
fn a_thin_page_still_gives_its_links_and_directives() {
    let page = html(
        b"<meta charset=latin1><base target=_top><base href=/docs/><base href=/later/>
          <meta name=ROBOTS content=noindex><meta name=WuzzyBot content=nofollow><meta name=description content=Hi>
          <meta http-equiv=Refresh content='0; url=new.html'><meta http-equiv=refresh content=9>
          <link rel=Canonical href=/first><link rel=canonical href=/second>
        <link rel='Alternate nofollow' type=text/markdown href=b.md><link rel=stylesheet href=s.css>
          <nav hidden><a href='caf\xE9?a&amp;b' rel=nofollow>x</a></nav><a name=anchor></a>
          <!-- <a href=comment> --><template><a href=template></a></template><map><area href=area></map>",
    );
    let (outcome, outline) = canonicalize_with_outline(&page).unwrap();
    assert_eq!(outcome.content, None);
    let link = |href: &str, rel: &str| Link { href: href.into(), rel: rel.into() };
    let robots = |name: &str, content: &str| RobotsTag { name: name.into(), content: content.into() };
    let expected = Outline {
        base: Some("/docs/".into()),
        links: vec![link("café?a&b", "nofollow"), link("area", "")],
        robots: vec![robots("robots", "noindex"), robots("wuzzybot", "nofollow")],
        refresh: Some("0; url=new.html".into()),
        alternates: vec![Alternate { href: "b.md".into(), media_type: Some("text/markdown".into()) }],
        canonical: Some("/first".into()),
        description: Some("Hi".into()),
    };
    assert_eq!(outline, expected);
}
