//! Turns one of the project's Markdown files into HTML.

use std::collections::HashMap;

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd, html};

/// A rendered file.
pub(crate) struct Rendered {
    /// The text of its first heading.
    pub title: Option<String>,
    pub html: String,
}

/// Renders `markdown`. `resolve` gives each link's address on the site; a link that has none becomes text.
pub(crate) fn render(markdown: &str, resolve: impl Fn(&str) -> Option<String>) -> Rendered {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    let mut events: Vec<Event> = Parser::new_ext(markdown, options).collect();
    let title = name_headings(&mut events);

    // For each link or image that is open, whether it was kept.
    let mut kept = Vec::new();
    let mut adapted = Vec::new();
    for mut event in events {
        match &mut event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                let address = resolve(dest_url);
                kept.push(address.is_some());
                let Some(address) = address else { continue };
                *dest_url = address.into();
            }
            Event::End(TagEnd::Link | TagEnd::Image) if kept.pop() == Some(false) => continue,
            _ => {}
        }
        adapted.push(event);
    }
    let mut html = String::new();
    html::push_html(&mut html, write_tables(adapted).into_iter());
    // What scrolls sideways must take the keyboard's focus. The file's own text cannot match, as its `<` is escaped.
    Rendered { title, html: html.replace("<pre>", r#"<pre tabindex="0">"#) }
}

/// Writes tables' own tags. A cell is aligned by a class, as the content policy forbids inline styles, and it names
/// its column, for a narrow screen that shows each row as a list.
fn write_tables(events: Vec<Event>) -> Vec<Event> {
    let (mut sides, mut headings) = (Vec::new(), Vec::<String>::new());
    let (mut column, mut is_in_head, mut tag) = (0, false, "td");
    let mut written = Vec::new();
    for (position, event) in events.iter().enumerate() {
        let html = match event {
            Event::Start(Tag::Table(alignments)) => {
                (sides, headings, is_in_head) = (alignments.clone(), Vec::new(), true);
                r#"<div class="scroll" tabindex="0"><table>"#.to_owned()
            }
            Event::Start(Tag::TableHead) => "<thead><tr>".to_owned(),
            Event::End(TagEnd::TableHead) => {
                is_in_head = false;
                "</tr></thead><tbody>\n".to_owned()
            }
            Event::Start(Tag::TableCell) => {
                if is_in_head {
                    headings.push(text_until(&events[position..], TagEnd::TableCell));
                }
                let heading =
                    headings[column].replace('&', "&amp;").replace('"', "&quot;").replace('>', "&gt;");
                tag = if is_in_head && !heading.is_empty() { "th" } else { "td" };
                let side = format!("{:?}", sides[column]).to_lowercase();
                format!(r#"<{tag} class="{side}" data-heading="{heading}">"#)
            }
            Event::End(TagEnd::TableCell) => {
                column = (column + 1) % sides.len();
                format!("</{tag}>")
            }
            Event::End(TagEnd::Table) => "</tbody></table></div>\n".to_owned(),
            other => {
                written.push(other.clone());
                continue;
            }
        };
        written.push(Event::Html(html.into()));
    }
    written
}

/// The words of `events`, up to the first `end`.
fn text_until(events: &[Event], end: TagEnd) -> String {
    let within = events.iter().take_while(|event| **event != Event::End(end));
    within
        .filter_map(|event| match event {
            Event::Text(text) | Event::Code(text) => Some(&**text),
            _ => None,
        })
        .collect()
}

/// Gives headings the ids that GitHub does, so that one link works in both places. Returns the title.
fn name_headings(events: &mut [Event]) -> Option<String> {
    let mut title = None;
    let mut uses = HashMap::<String, usize>::new();
    for position in 0..events.len() {
        let (before, after) = events.split_at_mut(position + 1);
        let Event::Start(Tag::Heading { level, id, .. }) = &mut before[position] else { continue };
        let text = text_until(after, TagEnd::Heading(*level));
        let slug = text.to_lowercase().replace(' ', "-");
        let slug = slug.replace(|c: char| !c.is_alphanumeric() && c != '-' && c != '_', "");
        let earlier = uses.entry(slug.clone()).or_default();
        *id = Some(if *earlier == 0 { slug } else { format!("{slug}-{earlier}") }.into());
        *earlier += 1;
        if *level == HeadingLevel::H1 {
            title.get_or_insert(text);
        }
    }
    title
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headings_get_githubs_ids() {
        let page = render("# The `up` command\n## POST /search\n## POST /search", |_| None);
        assert_eq!(page.title.as_deref(), Some("The up command"));
        for id in ["the-up-command", "post-search", "post-search-1"] {
            assert!(page.html.contains(&format!(r#"id="{id}""#)), "{}", page.html);
        }
    }

    #[test]
    fn a_link_with_nowhere_to_go_keeps_its_text() {
        let page = render("[![logo](gone.png)](kept) and [source](gone.rs)", |to| {
            (to == "kept").then(|| "/there/".to_owned())
        });
        assert_eq!(page.html, "<p><a href=\"/there/\">logo</a> and source</p>\n");
    }

    #[test]
    fn cells_are_aligned_without_inline_styles_and_name_their_column() {
        let page = render("| a |\n| --: |\n| `<td style=\"text-align: right\"` |", |_| None);
        assert!(
            page.html.contains(r#"<td class="right" data-heading="a"><code>&lt;td style="#),
            "{}",
            page.html
        );
    }
}
