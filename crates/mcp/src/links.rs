//! Link targets are a fifth of a documentation page's bytes, and a model seldom follows one.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Parser, Tag};

/// `markdown` with each link reduced to its label. Code is left as it is.
pub fn without_targets(markdown: &str) -> String {
    let mut cuts: Vec<Range<usize>> = Vec::new();
    // The open links, innermost last, and the end of the latest thing inside one.
    let (mut open, mut label_end) = (Vec::new(), 0);
    for (event, range) in Parser::new(markdown).into_offset_iter() {
        match event {
            Event::Start(
                Tag::Link { link_type: LinkType::Inline, dest_url, .. }
                | Tag::Image { link_type: LinkType::Inline, dest_url, .. },
            ) if is_address(&dest_url) => {
                label_end = range.start
                    + if markdown[range.clone()].starts_with('!') { "![".len() } else { "[".len() };
                cuts.push(range.start..label_end);
                open.push(range);
            }
            Event::End(_) if open.pop_if(|link| *link == range).is_some() => {
                // A heading's link to itself has only a sign for a label.
                let label = cuts.last().map_or(0, |opening| opening.end)..label_end;
                let is_sign =
                    matches!(markdown.get(label.clone()), Some("¶" | "#" | "§" | "\\#" | "\u{200b}"));
                cuts.push(if is_sign { label.start } else { label_end }..range.end);
                label_end = range.end;
            }
            _ => label_end = range.end,
        }
    }
    let (mut text, mut kept_from) = (String::new(), 0);
    for cut in cuts {
        text += markdown.get(kept_from..cut.start).unwrap_or_default();
        kept_from = cut.end;
    }
    text + &markdown[kept_from..]
}

/// A part of a page can start inside a block of code, where `handlers[name](request)` reads as a link.
fn is_address(target: &str) -> bool {
    let starts = ["https://", "http://", "file://", "ar://", "mailto:", "data:image/", "#", "/", "./", "../"];
    starts.iter().any(|start| target.starts_with(start))
}

#[cfg(test)]
mod tests {
    use super::without_targets;

    #[test]
    fn labels_and_code_stay_and_targets_go() {
        for (markdown, expected) in [
            ("See [the `fs` **guide**](/a_(b) \"Title\").\n\n- [é](#x)", "See the `fs` **guide**.\n\n- é"),
            ("## Logs[¶](#logs \"Link\")\n[![Build](/b.svg)](/ci) [](/empty)!", "## Logs\nBuild !"),
            ("| [a](/a) | <https://b.test> |", "| a | <https://b.test> |"),
            ("`[a](/b)`\n\n```md\n[a](/b)\n```", "`[a](/b)`\n\n```md\n[a](/b)\n```"),
        ] {
            assert_eq!(without_targets(markdown), expected);
        }
    }

    #[test]
    fn code_stays_when_the_text_starts_inside_its_block() {
        let code = "handlers[name](httpRequest);\nNew[int](10)\n[this]() { [](std::string) };\n```\n";
        assert_eq!(without_targets(code), code);
    }
}
