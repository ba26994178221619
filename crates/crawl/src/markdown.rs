//! The links in markdown.

use pulldown_cmark::{Event, Parser, Tag, TagEnd, TextMergeStream};

pub(crate) struct Link {
    /// As written.
    pub href: String,
    pub title: String,
}

/// Its links in order, and the URLs that stand bare in its prose. Images and code have none.
pub(crate) fn links(file: &[u8]) -> Vec<Link> {
    let (text, mut links, mut in_code) = (String::from_utf8_lossy(file), Vec::new(), false);
    for event in TextMergeStream::new(Parser::new(text.trim_start_matches('\u{feff}'))) {
        match event {
            Event::Start(Tag::Link { dest_url, title, .. }) => {
                links.push(Link { href: dest_url.into_string(), title: title.into_string() });
            }
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Text(prose) if !in_code => {
                let words =
                    prose.split_whitespace().map(|word| word.trim_matches(['(', ')', '.', ',', ':', ';']));
                let urls = words.filter(|word| word.starts_with("https://") || word.starts_with("http://"));
                links.extend(urls.map(|url| Link { href: url.to_owned(), title: String::new() }));
            }
            _ => {}
        }
    }
    links
}

#[cfg(test)]
mod tests {
    #[test]
    fn links_and_bare_urls_count_but_not_images_or_code() {
        let file = "\u{feff}- [A](/a.md): notes\r\n- [B][b] ![i](/i.png) `http://a.test/span`\r\n\
                    - C: http://a.test/c_d_e.\n\n```\nhttp://a.test/code\n```\n\n[b]: <b c.md>";
        let hrefs: Vec<String> = super::links(file.as_bytes()).into_iter().map(|link| link.href).collect();
        assert_eq!(hrefs, ["/a.md", "b c.md", "http://a.test/c_d_e"]);
    }
}
