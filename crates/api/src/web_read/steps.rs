//! Crawled markdown as steps that build elements, since the site's pages take no string as HTML.
//!
//! Only this file names elements. Raw HTML stays text, and an image becomes a link to it.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde::Serialize;

/// Of a longer text, only this many bytes around the passage are shown.
const MOST_BYTES: usize = 512 << 10;
const LEVELS: [&str; 6] = ["h1", "h2", "h3", "h4", "h5", "h6"];

#[derive(Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
enum Step {
    /// Starts an element.
    Open(&'static str),
    /// Starts a link. Its address is as the page wrote it, and so not to be trusted.
    Link(String),
    /// Starts a list that is numbered from here.
    Numbered(u64),
    /// Ends what was started last.
    Close,
    Text(String),
    /// Text of the passage.
    Marked(String),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Rendering {
    steps: Vec<Step>,
    is_whole: bool,
}

/// Renders `markdown`, and marks the bytes of `passage`.
pub(super) fn render(markdown: &str, passage: &Range<usize>) -> Rendering {
    let first = passage.start.saturating_sub(MOST_BYTES / 2).min(markdown.len().saturating_sub(MOST_BYTES));
    let shown = first..first + MOST_BYTES;
    let events = Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH);
    let mut steps = Vec::new();
    let mut is_in_head = false;
    // An element's start and end have the same range, so both are kept or neither is.
    let is_shown = |range: &Range<usize>| range.start <= shown.end && range.end >= shown.start;
    for (event, range) in events.into_offset_iter().filter(|(_, range)| is_shown(range)) {
        let text = |text: &str| split(text, &range, passage);
        match event {
            Event::Start(tag) => {
                is_in_head |= tag == Tag::TableHead;
                steps.push(opening(tag, is_in_head));
            }
            Event::End(tag) => {
                is_in_head &= tag != TagEnd::TableHead;
                steps.push(Step::Close);
            }
            Event::Text(words) | Event::Html(words) | Event::InlineHtml(words) => steps.extend(text(&words)),
            Event::Code(code) => {
                steps.push(Step::Open("code"));
                steps.extend(text(&code).chain([Step::Close]));
            }
            Event::SoftBreak => steps.extend(text("\n")),
            Event::HardBreak => steps.extend([Step::Open("br"), Step::Close]),
            Event::Rule => steps.extend([Step::Open("hr"), Step::Close]),
            // The rest belong to extensions that are off.
            _ => {}
        }
    }
    Rendering { steps, is_whole: markdown.len() <= MOST_BYTES }
}

fn opening(tag: Tag, is_in_head: bool) -> Step {
    Step::Open(match tag {
        Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
            return Step::Link(dest_url.into_string());
        }
        Tag::List(Some(first)) => return Step::Numbered(first),
        Tag::List(None) => "ul",
        Tag::Item => "li",
        Tag::Paragraph => "p",
        Tag::Heading { level, .. } => LEVELS[level as usize - 1],
        Tag::BlockQuote(_) => "blockquote",
        Tag::CodeBlock(_) | Tag::HtmlBlock => "pre",
        Tag::Table(_) => "table",
        Tag::TableHead | Tag::TableRow => "tr",
        Tag::TableCell if is_in_head => "th",
        Tag::TableCell => "td",
        Tag::Emphasis => "em",
        Tag::Strong => "strong",
        Tag::Strikethrough => "del",
        _ => "span",
    })
}

/// The parts of `text` before, within and after the passage. It was written as the bytes of `source`.
fn split(text: &str, source: &Range<usize>, passage: &Range<usize>) -> impl Iterator<Item = Step> + use<> {
    // Backticks and entities make a source longer than its text, and then a cut is only near its place.
    let cut = |at: usize| text.floor_char_boundary(at.saturating_sub(source.start));
    let (start, end) = (cut(passage.start), cut(passage.end.max(passage.start)));
    let part = |part: &str| (!part.is_empty()).then(|| part.to_owned());
    let (before, within, after) = (part(&text[..start]), part(&text[start..end]), part(&text[end..]));
    [before.map(Step::Text), within.map(Step::Marked), after.map(Step::Text)].into_iter().flatten()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_the_passage_is_marked_wherever_it_is_cut() {
        let steps = |passage| json!(render("né *b* c", &passage).steps);
        assert_eq!(
            steps(2..7),
            json!([{"open": "p"}, {"text": "n"}, {"marked": "é "}, {"open": "em"}, {"marked": "b"}, "close",
                   {"text": " c"}, "close"])
        );
        assert_eq!(steps(Range { start: usize::MAX, end: 3 }), steps(0..0));
    }

    #[test]
    fn a_long_text_is_shown_around_its_passage() {
        let markdown = format!("{}- needle\n", "- hay\n".repeat(MOST_BYTES / 3));
        let Rendering { steps, is_whole } = render(&markdown, &(markdown.len() - 7..markdown.len()));
        assert!(!is_whole && steps.contains(&Step::Marked("needle".into())));
        let count = |wanted: fn(&Step) -> bool| steps.iter().filter(|step| wanted(step)).count();
        assert_eq!(count(|step| matches!(step, Step::Open(_))), count(|step| *step == Step::Close));
        assert!(count(|step| matches!(step, Step::Text(_))) <= MOST_BYTES / 6 + 1);
    }
}
