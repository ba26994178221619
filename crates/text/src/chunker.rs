//! Cuts markdown into chunks: at every section, then into pieces of similar size.

use std::ops::Range;

use crate::lines::{Line, Role, lines, list_item};
use crate::names::{Prominence, is_set_apart, prominence_of, push_definitions};
use crate::outline::{Anchor, Section, page_at, sections};

/// A section shorter than this share of its page joins the next, so that a page of nothing but headings is cheap.
const MOST_SECTIONS: usize = 8000;

/// A piece of a page: exactly `markdown[start..end]`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Chunk {
    /// The offset of its first byte.
    pub start: usize,
    /// The offset just past its last byte.
    pub end: usize,
    /// The names of the sections that it stands in, outermost first.
    pub headings: Vec<String>,
    /// The anchor of the innermost of those that has one, or of its page in a PDF.
    pub anchor: Option<String>,
    /// Whether it makes little sense without the chunk before it, as an example without its explanation does.
    pub continues: bool,
    /// The header of the table that it starts in the middle of.
    pub(crate) table_header: Option<Range<usize>>,
    /// The terms that mark the names that it defines.
    pub(crate) definitions: Vec<String>,
}

/// Cuts `markdown` into chunks of at most `max_bytes` (or one character). They come in order, never overlap, and
/// leave out only the white space between them. A code block or table row is cut only if it is too large for one.
pub fn chunk(markdown: &str, anchors: &[Anchor], max_bytes: usize) -> Vec<Chunk> {
    let lines = lines(markdown);
    let sections = sections(&lines, anchors, markdown.len());
    let max_bytes = max_bytes.max(1);
    let cutter =
        Cutter { markdown, anchors, max_bytes, lines: &lines, unbroken: unbroken(&lines, max_bytes) };
    let mut chunks = Vec::new();
    // The open sections, outermost first, and what they were at the first text since `start`.
    let (mut trail, mut trail_at_text): (Vec<&Section>, Option<Vec<&Section>>) = (Vec::new(), None);
    let (mut start, mut upcoming) = (0, sections.iter().peekable());
    for line in &lines {
        if let Some(section) = upcoming.next_if(|section| section.start == line.start) {
            // A heading with no text of its own stays with the section that follows it.
            let is_long_enough = line.start - start >= markdown.len() / MOST_SECTIONS;
            if let Some(ended) = trail_at_text.take_if(|_| is_long_enough) {
                cutter.push_chunks(start..line.start, &ended, &mut chunks);
                start = line.start;
            }
            trail.retain(|outer| outer.level < section.level);
            trail.push(section);
        } else if !matches!(line.role, Role::Blank | Role::Underline) {
            trail_at_text.get_or_insert_with(|| trail.clone());
        }
    }
    cutter.push_chunks(start..markdown.len(), &trail_at_text.unwrap_or(trail), &mut chunks);
    describe(&mut chunks, &lines, &sections);
    chunks
}

/// The code blocks and table rows that fit in a chunk.
fn unbroken(lines: &[Line], max_bytes: usize) -> Vec<Range<usize>> {
    let blocks = lines.chunk_by(|_, next| next.role == Role::Code);
    (blocks.filter(|block| matches!(block[0].role, Role::Fence | Role::TableHeader | Role::Row)))
        .map(|block| block[0].start..block[block.len() - 1].end)
        .filter(|block| block.len() <= max_bytes)
        .collect()
}

/// How good a place the start of a line is for a cut, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Break {
    /// Inside a paragraph or a code block.
    Line,
    /// Between an example, list or table and the words that introduce it.
    AfterIntroduction,
    /// Between rows of a table or items of a list.
    Item,
    Paragraph,
}

struct Cutter<'a> {
    markdown: &'a str,
    anchors: &'a [Anchor],
    max_bytes: usize,
    lines: &'a [Line<'a>],
    unbroken: Vec<Range<usize>>,
}

impl Cutter<'_> {
    fn push_chunks(&self, section: Range<usize>, trail: &[&Section], chunks: &mut Vec<Chunk>) {
        let names = trail.iter().map(|section| section.name.clone());
        let headings: Vec<_> = names.filter(|name| !name.is_empty()).collect();
        let anchor = trail.iter().rev().find_map(|section| section.anchor.clone());
        let end = section.start + self.markdown[section.clone()].trim_end().len();
        let (mut start, mut continues) = (section.start, false);
        while start < end {
            start = end - self.markdown[start..end].trim_start().len();
            // A chunk stays on one page of a PDF, so that its anchor leads to all of it.
            let next = self.anchors.get(self.anchors.partition_point(|anchor| anchor.offset <= start));
            let end = next
                .filter(|next| next.is_page())
                .map_or(end, |page| end.min(self.markdown.ceil_char_boundary(page.offset)));
            let cut = if end - start <= self.max_bytes { end } else { self.cut(start, end) };
            chunks.push(Chunk {
                start,
                end: start + self.markdown[start..cut].trim_end().len(),
                headings: headings.clone(),
                anchor: page_at(self.anchors, start).or_else(|| anchor.clone()),
                continues,
                ..Chunk::default()
            });
            let line = self.lines.partition_point(|line| line.start <= cut) - 1;
            continues = self.lines[line].start < cut || self.break_before(line) < Break::Item;
            start = cut;
        }
    }

    /// Where to end the first piece of `start..end`: near an even share, at the best break there is.
    fn cut(&self, start: usize, end: usize) -> usize {
        let share = (end - start) / (end - start).div_ceil(self.max_bytes);
        let ideal = start + share;
        let earliest = self.markdown.ceil_char_boundary(start + share.div_ceil(2));
        let latest = self.markdown.floor_char_boundary(start + self.max_bytes).max(earliest);
        let distance = |at: &usize| at.abs_diff(ideal);

        let at_line = (self.lines.partition_point(|line| line.start < earliest)..self.lines.len())
            .take_while(|&line| self.lines[line].start <= latest)
            .filter(|&line| self.lines[line].role != Role::Blank)
            .filter(|&line| self.unbroken_around(self.lines[line].start).is_none())
            .min_by_key(|&line| {
                (std::cmp::Reverse(self.break_before(line)), distance(&self.lines[line].start))
            })
            .map(|line| self.lines[line].start);
        let after = |mark: &str| {
            let marks = self.markdown[earliest..latest].match_indices(mark);
            marks.map(|(at, _)| earliest + at + mark.len()).min_by_key(distance)
        };
        let cut = at_line
            .or_else(|| [". ", "。", " "].into_iter().find_map(after))
            .unwrap_or_else(|| self.markdown.floor_char_boundary(ideal).max(earliest));
        match self.unbroken_around(cut) {
            Some(block) if block.start > start => block.start,
            Some(block) => block.end,
            None => cut,
        }
    }

    fn unbroken_around(&self, at: usize) -> Option<&Range<usize>> {
        self.unbroken
            .get(self.unbroken.partition_point(|block| block.end <= at))
            .filter(|block| block.start < at)
    }

    fn break_before(&self, place: usize) -> Break {
        let line = &self.lines[place];
        let mut earlier = self.lines[..place].iter().rev().take(3);
        let Some(above) = earlier.find(|above| above.role != Role::Blank) else { return Break::Paragraph };
        let is_introduced = match above.role {
            Role::Heading(_) | Role::Underline => true,
            Role::Prose => line.role == Role::Fence || above.text.ends_with(':') || is_set_apart(above.text),
            _ => false,
        };
        match line.role {
            Role::Code => Break::Line,
            // The first row stays with the header and the delimiter row.
            Role::Row if self.lines[place.saturating_sub(2)..place].iter().any(is_header) => Break::Line,
            Role::Row => Break::Item,
            _ if is_introduced => Break::AfterIntroduction,
            _ if list_item(line.text).is_some() => Break::Item,
            _ if self.lines[place - 1].role == Role::Prose => Break::Line,
            _ => Break::Paragraph,
        }
    }
}

fn is_header(line: &Line) -> bool {
    line.role == Role::TableHeader
}

/// Gives each chunk the names that its lines define, and the header of a table that began before it.
fn describe(chunks: &mut [Chunk], lines: &[Line], sections: &[Section]) {
    let (mut sections, mut header) = (sections.iter().peekable(), None);
    for line in lines.iter().filter(|line| line.role != Role::Blank) {
        let section = sections.next_if(|section| section.start == line.start);
        let Some(chunk) = chunks.get_mut(chunks.partition_point(|chunk| chunk.end <= line.start)) else {
            break;
        };
        let terms = &mut chunk.definitions;
        if section.is_some() || line.role == Role::Prose && is_set_apart(line.text) {
            let is_heading = matches!(line.role, Role::Heading(_));
            let prominence = if is_heading { prominence_of(line.text) } else { Prominence::Section };
            push_definitions(line.without_bullet(), prominence, terms);
            // An anchor such as `django.db.models.ForeignKey.on_delete` has the name in full.
            let path = section.and_then(|section| section.anchor.as_deref());
            if let Some(path) = path.filter(|path| path.contains('.') && !path.contains('-')) {
                push_definitions(path, Prominence::Section, terms);
            }
        } else if let Some(lead) = lead_of_entry(line) {
            push_definitions(lead, Prominence::Entry, terms);
        }
        match line.role {
            Role::TableHeader => header = Some(line.start..line.end),
            Role::Row if line.start <= chunk.start => chunk.table_header.clone_from(&header),
            _ => {}
        }
    }
    for chunk in chunks {
        chunk.definitions.sort_unstable();
        chunk.definitions.dedup();
    }
}

/// The first cell of a row, or the code that starts a list item.
fn lead_of_entry<'a>(line: &Line<'a>) -> Option<&'a str> {
    let lead = match line.role {
        Role::Row => line.text.trim_start_matches('|').split(" |").next()?,
        Role::Prose => {
            list_item(line.text)?.trim_start_matches(['[', '*']).strip_prefix('`')?.split('`').next()?
        }
        _ => return None,
    };
    // A signature such as `jsonb ->> text → text` may go on with its description.
    let end = lead.trim_start().match_indices(' ').nth(2).map_or(lead.trim_start().len(), |(space, _)| space);
    Some(&lead.trim_start()[..end])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(markdown: &str, max_bytes: usize, expected: &[(&str, &str)]) {
        let chunks = chunk(markdown, &[], max_bytes);
        let trails: Vec<_> = chunks.iter().map(|chunk| chunk.headings.join(" > ")).collect();
        let found: Vec<_> = chunks
            .iter()
            .zip(&trails)
            .map(|(chunk, trail)| (trail.as_str(), &markdown[chunk.start..chunk.end]))
            .collect();
        assert_eq!(found, expected);
    }

    #[test]
    fn each_section_carries_the_headings_above_it() {
        check(
            "Intro\n\n# Guide\n\n## C#\n\nOne\n\n### `Deep`[¶](#deep)\nTwo\n\n## Next ##\n\nThree\n\nLast\n====\n\nFour\n",
            100,
            &[
                ("", "Intro"),
                ("Guide > C#", "# Guide\n\n## C#\n\nOne"),
                ("Guide > C# > Deep", "### `Deep`[¶](#deep)\nTwo"),
                ("Guide > Next", "## Next ##\n\nThree"),
                ("Last", "Last\n====\n\nFour"),
            ],
        );
    }

    #[test]
    fn a_defined_term_is_a_section_with_its_own_anchor() {
        let markdown = "# Fields\n\nIntro\n\n`on_delete`\n\nWhat happens\n\n**--force**\n\nNo check";
        let anchor = |offset, name: &str| Anchor { offset, name: name.to_owned() };
        let chunks = chunk(markdown, &[anchor(0, "fields"), anchor(17, "ForeignKey.on_delete")], 100);
        let anchors: Vec<_> = chunks.iter().map(|chunk| chunk.anchor.as_deref().unwrap()).collect();
        assert_eq!(anchors, ["fields", "ForeignKey.on_delete", "ForeignKey.on_delete"]);
        assert_eq!(chunks[1].headings, ["Fields", "on_delete"]);
        assert!(chunks[1].definitions.contains(&"section foreignkey.on_delete".to_owned()));
        assert_eq!(chunks[2].definitions, ["section --force"]);
    }

    #[test]
    fn a_comment_in_a_code_block_is_no_heading() {
        let markdown = "````sh\n```\n# comment\n```\n````\n\nText";
        check(markdown, 100, &[("", markdown)]);
    }

    #[test]
    fn a_long_section_is_cut_evenly_at_the_best_break() {
        check("One two. Three\n\nfour five six", 25, &[("", "One two. Three"), ("", "four five six")]);
        check("One two three. Four five six.", 25, &[("", "One two three."), ("", "Four five six.")]);
        check("一二三四", 7, &[("", "一二"), ("", "三四")]);
    }

    #[test]
    fn an_example_stays_with_its_explanation_or_says_that_it_continues_it() {
        let markdown = "Some first words.\n\nCall it so:\n\n```\nrun()\n\nstop()\n```";
        check(markdown, 40, &[("", "Some first words."), ("", "Call it so:\n\n```\nrun()\n\nstop()\n```")]);
        let continues: Vec<_> = chunk(markdown, &[], 22).iter().map(|chunk| chunk.continues).collect();
        assert_eq!(continues, [false, false, true]);
    }

    #[test]
    fn the_later_chunks_of_a_table_know_its_header() {
        let markdown =
            format!("| Code | Meaning |\n| --- | --- |\n{}", "| `E_BUSY` | Try again later |\n".repeat(9));
        let chunks = chunk(&markdown, &[], 100);
        assert_eq!(chunks[0].table_header, None);
        for chunk in &chunks[1..] {
            assert_eq!(&markdown[chunk.table_header.clone().unwrap()], "| Code | Meaning |");
            assert_eq!(chunk.definitions, ["entry E_BUSY", "entry e_busy"]);
        }
    }

    #[test]
    fn a_flood_of_headings_makes_a_bounded_number_of_chunks() {
        assert!(chunk(&"# a\nb\n".repeat(100_000), &[], 1000).len() <= MOST_SECTIONS + 1);
    }

    proptest::proptest! {
        #[test]
        fn chunks_cover_the_text_in_order(
            markdown in "(a|é|部|\u{a0}| |\\. |\n|\r\n|\n\n|# |```|===|---|\\||> |- |`a_b`|\\*\\*|\\(|::){0,150}",
            anchor_at in 0_usize..300,
            max_bytes in 0_usize..60,
        ) {
            let mut covered = 0;
            for chunk in chunk(&markdown, &[Anchor { offset: anchor_at, name: "a.b".into() }], max_bytes) {
                assert_eq!(markdown[covered..chunk.start].trim(), "");
                assert!((1..=max_bytes.max(6)).contains(&markdown[chunk.start..chunk.end].len()));
                covered = chunk.end;
            }
            assert_eq!(markdown[covered..].trim(), "");
        }

        #[test]
        fn a_code_block_or_row_that_fits_is_never_cut(
            blocks in proptest::collection::vec(
                "(ab |cd\\. ){1,25}e|```\n(x y\n|\n|# z\n){1,12}```|> ```\n(> x y\n){1,8}> ```|\\| h \\|\n\\| - \\|(\n\\|( w){1,25} \\|){1,5}",
                1..12,
            ),
        ) {
            let markdown = blocks.join("\n\n");
            let (chunks, mut start) = (chunk(&markdown, &[], 64), 0);
            let is_whole = |start, text: &str| chunks.iter().any(|it| it.start <= start && start + text.len() <= it.end);
            for block in &blocks {
                if block.ends_with("```") {
                    assert!(is_whole(start, block), "{block}");
                } else if block.starts_with('|') {
                    let offset = |row: &str| row.as_ptr().addr() - block.as_ptr().addr();
                    assert!(block.lines().all(|row| is_whole(start + offset(row), row)), "{block}");
                }
                start += block.len() + 2;
            }
        }
    }
}
