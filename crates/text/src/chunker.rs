//! Cuts markdown into passages: at every heading, then into pieces of similar size.

use crate::markup::{heading_level, plain};

/// A heading is repeated on every chunk below it, so a runaway one is cut to this many bytes.
const LONGEST_HEADING: usize = 200;
/// A section shorter than this share of its page joins the next, so that a page of nothing but headings is cheap.
const MOST_SECTIONS: usize = 16_384;

/// A passage of a page: exactly `markdown[start..end]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chunk {
    /// The offset of its first byte.
    pub start: usize,
    /// The offset just past its last byte.
    pub end: usize,
    /// The headings that it stands under, outermost first, as plain text.
    pub headings: Vec<String>,
}

/// Cuts `markdown` into chunks of at most `max_bytes` (or one character). They come in order, never
/// overlap, and leave out only the white space between them.
pub fn chunk(markdown: &str, max_bytes: usize) -> Vec<Chunk> {
    let mut chunker = Chunker { markdown, max_bytes: max_bytes.max(1), ..Chunker::default() };
    let mut lines = markdown.split_inclusive('\n').peekable();
    let mut fence: Option<&str> = None;
    let (mut at, mut after_blank) = (0, true);
    while let Some(line) = lines.next() {
        let (start, text) = (at, line.trim());
        at += line.len();
        if let Some(opening) = fence {
            if text.starts_with(opening) && fence_mark(text) == Some(text) {
                fence = None;
            }
        } else if let Some(level) = heading_level(line.as_bytes()) {
            chunker.heading(start, level, without_closing_marks(&text[level..]));
        } else if !text.is_empty() {
            fence = fence_mark(text);
            let underline =
                lines.peek().filter(|_| after_blank && fence.is_none()).and_then(|next| underline(next));
            if let Some(level) = underline {
                chunker.heading(start, level, text);
                at += lines.next().map_or(0, str::len);
            } else if after_blank || chunker.paragraphs.is_empty() {
                chunker.paragraph(start);
            }
        }
        after_blank = text.is_empty();
    }
    chunker.paragraph(markdown.len());
    chunker.close_section(markdown.len());
    chunker.chunks
}

#[derive(Default)]
struct Chunker<'a> {
    markdown: &'a str,
    max_bytes: usize,
    chunks: Vec<Chunk>,
    /// The level and text of each heading above the current line.
    trail: Vec<(usize, String)>,
    section_start: usize,
    /// The trail at the open section's first paragraph.
    headings: Vec<String>,
    /// Where the open section's paragraphs and code blocks start.
    paragraphs: Vec<usize>,
}

impl Chunker<'_> {
    fn heading(&mut self, start: usize, level: usize, text: &str) {
        // A heading with no text of its own stays with the section that follows it.
        if !self.paragraphs.is_empty() && start - self.section_start >= self.markdown.len() / MOST_SECTIONS {
            self.close_section(start);
        }
        self.trail.retain(|(above, _)| *above < level);
        let text = plain(text);
        // Documentation generators end each heading with a link to itself.
        let text = text.trim_end_matches(['¶', '§', '\u{200b}', '\u{f0c1}', ' ']);
        if !text.is_empty() {
            self.trail.push((level, text[..text.floor_char_boundary(LONGEST_HEADING)].to_owned()));
        }
    }

    fn paragraph(&mut self, start: usize) {
        if self.paragraphs.is_empty() {
            self.headings = self.trail.iter().map(|(_, text)| text.clone()).collect();
        }
        self.paragraphs.push(start);
    }

    fn close_section(&mut self, section_end: usize) {
        let mut start = self.section_start;
        let end = start + self.markdown[start..section_end].trim_end().len();
        while start < end {
            start = end - self.markdown[start..end].trim_start().len();
            let cut = if end - start <= self.max_bytes { end } else { self.cut(start, end) };
            self.chunks.push(Chunk {
                start,
                end: start + self.markdown[start..cut].trim_end().len(),
                headings: self.headings.clone(),
            });
            start = cut;
        }
        self.section_start = section_end;
        self.paragraphs.clear();
    }

    /// Where to end the first piece of `start..end`: near an even share, at the strongest break there is.
    fn cut(&self, start: usize, end: usize) -> usize {
        let share = (end - start) / (end - start).div_ceil(self.max_bytes);
        let ideal = start + share;
        let earliest = self.markdown.ceil_char_boundary(start + share.div_ceil(2));
        let latest =
            self.markdown.floor_char_boundary(start + self.max_bytes.min(share * 3 / 2)).max(earliest);
        let distance = |at: &usize| at.abs_diff(ideal);

        let later = &self.paragraphs[self.paragraphs.partition_point(|&at| at < earliest)..];
        let paragraph = later.iter().copied().take_while(|&at| at <= latest).min_by_key(distance);
        let after = |mark: &str| {
            let marks = self.markdown[earliest..latest].match_indices(mark);
            marks.map(|(at, _)| earliest + at + mark.len()).min_by_key(distance)
        };
        paragraph
            .or_else(|| ["\n", ". ", "。", " "].into_iter().find_map(after))
            .unwrap_or_else(|| self.markdown.floor_char_boundary(ideal).max(earliest))
    }
}

/// The backticks or tildes with which `line` opens or closes a code block.
fn fence_mark(line: &str) -> Option<&str> {
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let info = line.trim_start_matches(mark);
    let length = line.len() - info.len();
    (length >= 3 && !info.contains('`')).then(|| &line[..length])
}

/// The level of the heading that `line` underlines, if it is a row of `=` or `-`.
fn underline(line: &str) -> Option<usize> {
    let line = line.trim_end().as_bytes();
    let level = [b"===", b"---"].iter().position(|start| line.starts_with(*start))? + 1;
    line.iter().all(|&byte| byte == line[0]).then_some(level)
}

/// `Title ##` is `Title`, but `C#` is `C#`.
fn without_closing_marks(heading: &str) -> &str {
    heading.trim_end_matches('#').strip_suffix(' ').unwrap_or(heading)
}

#[cfg(test)]
mod tests {
    use super::chunk;

    fn check(markdown: &str, max_bytes: usize, expected: &[(&str, &str)]) {
        let chunks = chunk(markdown, max_bytes);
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
    fn a_comment_in_a_code_block_is_no_heading() {
        let markdown = "````sh\n```\n# comment\n```\n````\n\nText";
        check(markdown, 100, &[("", markdown)]);
    }

    #[test]
    fn a_long_section_is_cut_evenly_at_the_strongest_break() {
        check("One two. Three\n\nfour five six", 25, &[("", "One two. Three"), ("", "four five six")]);
        check("One two three. Four five six.", 25, &[("", "One two three."), ("", "Four five six.")]);
        check("一二三四", 7, &[("", "一二"), ("", "三四")]);
    }

    #[test]
    fn a_flood_of_headings_makes_a_bounded_number_of_chunks() {
        assert!(chunk(&"# a\nb\n".repeat(100_000), 1000).len() < 17_000);
    }

    proptest::proptest! {
        #[test]
        fn chunks_cover_the_text_in_order(
            markdown in "(a|é|部|\u{a0}| |\\. |\n|\r\n|\n\n|# |```|===|---){0,150}",
            max_bytes in 0_usize..60,
        ) {
            let mut covered = 0;
            for chunk in chunk(&markdown, max_bytes) {
                assert_eq!(markdown[covered..chunk.start].trim(), "");
                assert!((1..=max_bytes.max(6)).contains(&markdown[chunk.start..chunk.end].len()));
                covered = chunk.end;
            }
            assert_eq!(markdown[covered..].trim(), "");
        }
    }
}
