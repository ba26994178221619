//! Finds a page's sections: its headings, and its defined terms such as options and API signatures.

use crate::lines::{Line, Role, lines, list_item};
use crate::markup::plain;
use crate::names::{is_set_apart, names_identifier};

/// A name is repeated on every chunk below it, so a runaway one is cut to this many bytes.
const LONGEST_NAME: usize = 200;
/// The level of a defined term that has an anchor. Headings have the levels 1 to 6.
const ANCHORED_TERM: usize = 7;
/// A term in a list, or without an anchor, is often a parameter or a value of the one above it.
const INNER_TERM: usize = 8;

/// A place in a page's markdown that a URL fragment leads to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Anchor {
    pub offset: usize,
    /// The fragment, without its `#`.
    pub name: String,
}

impl Anchor {
    /// Whether it is the start of a PDF's page, which starts no section.
    pub(crate) fn is_page(&self) -> bool {
        self.name.starts_with("page=")
    }
}

/// The anchor of the PDF's page that holds this offset. `anchors` ascend by offset.
pub fn page_at(anchors: &[Anchor], offset: usize) -> Option<String> {
    let before = &anchors[..anchors.partition_point(|anchor| anchor.offset <= offset)];
    before.last().filter(|anchor| anchor.is_page()).map(|anchor| anchor.name.clone())
}

/// A heading or a defined term, with everything under it: `markdown[start..end]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Section {
    pub start: usize,
    /// Where the next section of the same or an outer level starts.
    pub end: usize,
    /// 1 to 6 for a heading, and more for a defined term.
    pub level: usize,
    /// Its first line, as plain text.
    pub name: String,
    pub anchor: Option<String>,
}

impl Section {
    /// Whether it is a defined term rather than a heading.
    pub fn is_definition(&self) -> bool {
        self.level >= ANCHORED_TERM
    }
}

/// The sections of a page, in order. `anchors` ascend by offset.
pub fn outline(markdown: &str, anchors: &[Anchor]) -> Vec<Section> {
    sections(&lines(markdown), anchors, markdown.len())
}

pub(crate) fn sections(lines: &[Line], mut anchors: &[Anchor], page_end: usize) -> Vec<Section> {
    let mut sections: Vec<Section> = Vec::new();
    // The places in `sections` of those that have not ended, outermost first.
    let mut open: Vec<usize> = Vec::new();
    // The last line that was not blank, and its level if it was a term.
    let (mut above, mut term_above) = (None, None);
    for (place, line) in lines.iter().enumerate().filter(|(_, line)| line.role != Role::Blank) {
        let here;
        (here, anchors) = anchors.split_at(anchors.partition_point(|anchor| anchor.offset < line.end));
        let anchor = here.first().filter(|anchor| !anchor.is_page()).map(|anchor| anchor.name.clone());
        let level = match line.role {
            Role::Heading(level) => Some(level),
            Role::Prose if anchor.is_some() && list_item(line.text).is_some() => Some(INNER_TERM),
            Role::Prose if anchor.is_some() => Some(ANCHORED_TERM),
            Role::Prose if is_bare_term(lines, place, above) => Some(INNER_TERM),
            _ => None,
        };
        match level {
            // Terms in a row, such as `-n` and `--dry-run`, share one description.
            Some(level) if term_above.is_some_and(|term| level >= term) => {}
            Some(level) => {
                while let Some(ended) = open.pop_if(|outer| sections[*outer].level >= level) {
                    sections[ended].end = line.start;
                }
                open.push(sections.len());
                sections.push(Section { start: line.start, end: 0, level, name: name_of(line), anchor });
            }
            None => {}
        }
        (above, term_above) = (Some(line), level.filter(|level| *level >= ANCHORED_TERM));
    }
    open.into_iter().for_each(|unended| sections[unended].end = page_end);
    sections
}

/// An identifier in code or bold on a line of its own. After a colon that is an example instead, and
/// directly before a code block a caption.
fn is_bare_term(lines: &[Line], place: usize, above: Option<&Line>) -> bool {
    let text = lines[place].text;
    is_set_apart(text)
        && (place == 0 || lines[place - 1].role != Role::Prose)
        && above.is_none_or(|above| !above.text.ends_with(':'))
        && lines[place + 1..]
            .iter()
            .find(|below| below.role != Role::Blank)
            .is_none_or(|below| below.role != Role::Fence)
        && names_identifier(text)
}

fn name_of(line: &Line) -> String {
    let text = line.without_bullet();
    let name = plain(&text[..text.floor_char_boundary(10 * LONGEST_NAME)]);
    // Documentation generators end each heading with a link to itself.
    let name = name.trim_end_matches(['¶', '§', '\u{200b}', '\u{f0c1}', ' ']);
    name[..name.floor_char_boundary(LONGEST_NAME)].to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_section_reaches_to_the_next_of_its_level() {
        let markdown = "# Fields\n\n`on_delete`\n\nText\n\n**Parameters**\n\nMore\n\n**-n**\n\n**--dry-run**\n\nTry it:\n\n`git_add`\n\nOr\n\n`my_file.py`\n\n```\n```\n\n# End";
        let anchors = [Anchor { offset: 10, name: "ForeignKey.on_delete".into() }];
        let found: Vec<_> = (outline(markdown, &anchors).into_iter())
            .map(|section| {
                (section.name, section.anchor, markdown[section.start..section.end].lines().count())
            })
            .collect();
        assert_eq!(
            found,
            [
                ("Fields".into(), None, 25),
                ("on_delete".into(), Some("ForeignKey.on_delete".into()), 23),
                ("-n".to_owned(), None, 15),
                ("End".into(), None, 1),
            ]
        );
    }
}
