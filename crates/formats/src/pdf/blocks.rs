//! Tells headings, code and paragraphs apart, and writes them as markdown.

use std::collections::{BTreeMap, BTreeSet};

use unicode_normalization::UnicodeNormalization;
use wuzzy_canonicalize::{Anchor, Draft};

use super::{
    Length, Sheet, commonest,
    fonts::Style,
    lines::Line,
    prose::{Prose, has_leader},
};
use crate::markdown::{escape_start, fenced};

const LONGEST_HEADING: usize = 200;
/// Code is indented or aligned by at most this many spaces.
const WIDEST_GAP: Length = 100;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Heading,
    Code,
    Paragraph,
}

struct Layout<'a> {
    styles: &'a [Style],
    body_size: Length,
    /// From one line of a paragraph to the next, in hundredths of the size.
    leading: Length,
}

/// The size of most of the prose.
pub fn body_size(sheets: &[Sheet], styles: &[Style]) -> Length {
    let words = || sheets.iter().flat_map(|sheet| &sheet.lines).flat_map(|line| &line.words);
    // Prose counts for more, so that a manual of mostly small code does not make headings of its text.
    let weight = |is_code| if is_code { 1 } else { 10 };
    commonest(words().map(|word| (word.size, word.text.len() * weight(styles[word.font].is_code))))
        .unwrap_or_default()
}

pub fn is_large(line: &Line, body_size: Length) -> bool {
    100 * line.size >= 115 * body_size
}

pub fn write(sheets: &[Sheet], styles: &[Style], body_size: Length) -> Draft {
    let pairs = sheets.iter().flat_map(|sheet| sheet.lines.array_windows());
    let steps = pairs.filter(|[above, line]| above.size == body_size && line.size == body_size);
    let steps = steps.map(|[above, line]| (100 * (line.baseline - above.baseline) / body_size.max(1), 1));
    let leading = commonest(steps.filter(|(step, _)| (90..=250).contains(step))).unwrap_or(120);
    let layout = Layout { styles, body_size, leading };
    let pages: Vec<_> = sheets.iter().map(|sheet| layout.blocks(&sheet.lines)).collect();
    let (ranked_sizes, prose) = (ranked_sizes(&pages), Prose::new(sheets, styles));

    let mut draft = Draft { title: None, markdown: String::new(), anchors: Vec::new() };
    // The paragraph that was written last, if it was the last block.
    let mut unfinished: Option<&Line> = None;
    for (page, blocks) in pages.iter().enumerate() {
        for (place, &(kind, lines)) in blocks.iter().enumerate() {
            let mut text = match kind {
                Kind::Code => fenced("", &code(lines)),
                Kind::Paragraph => prose.paragraph(lines),
                Kind::Heading => prose.heading(lines),
            };
            if let Some(above) = unfinished.filter(|_| kind == Kind::Paragraph) {
                prose.finish_word(&mut draft.markdown, above, &lines[0], &mut text);
            }
            if !text.is_ascii() {
                text = text.nfc().collect();
            }
            match kind {
                Kind::Heading => {
                    draft.title.get_or_insert_with(|| text.clone());
                    let rank = 1 + ranked_sizes.range(lines[0].size + 1..).count();
                    let level = rank.max(numbering_depth(&text)).min(6);
                    text = format!("{} {text}", "#".repeat(level));
                }
                Kind::Paragraph => text = text.split('\n').map(escape_start).collect::<Vec<_>>().join("\n"),
                Kind::Code => {}
            }
            unfinished = lines.last().filter(|_| kind == Kind::Paragraph && place + 1 == blocks.len());
            if text.is_empty() {
                continue;
            }
            draft.markdown.push_str(if draft.markdown.is_empty() { "" } else { "\n\n" });
            let name = format!("page={}", page + 1);
            if draft.anchors.last().is_none_or(|last| last.name != name) {
                draft.anchors.push(Anchor { offset: draft.markdown.len(), name });
            }
            draft.markdown.push_str(&text);
        }
    }
    draft
}

/// The sizes that make a level of heading. In a long file, those of a single page, such as the cover, make none.
fn ranked_sizes(pages: &[Vec<(Kind, &[Line])>]) -> BTreeSet<Length> {
    let mut pages_by_size = BTreeMap::<Length, BTreeSet<usize>>::new();
    for (page, blocks) in pages.iter().enumerate() {
        for (_, lines) in blocks.iter().filter(|(kind, _)| *kind == Kind::Heading) {
            pages_by_size.entry(lines[0].size).or_default().insert(page);
        }
    }
    pages_by_size
        .into_iter()
        .filter(|(_, used)| used.len() > 1 || pages.len() < 10)
        .map(|(size, _)| size)
        .collect()
}

/// 3 for a heading that starts with `4.1.2`, and 0 for one with no number.
fn numbering_depth(heading: &str) -> usize {
    let number = heading.split(' ').next().unwrap_or_default();
    number.split('.').take_while(|part| part.parse::<u8>().is_ok()).count()
}

impl Layout<'_> {
    fn blocks<'l>(&self, mut lines: &'l [Line]) -> Vec<(Kind, &'l [Line])> {
        let mut blocks = Vec::new();
        while !lines.is_empty() {
            let count = |goes_on: &dyn Fn(&Line, &Line) -> bool| {
                1 + lines.array_windows().take_while(|[above, line]| goes_on(above, line)).count()
            };
            let (paragraph, code) =
                (count(&|a, b| self.goes_on(a, b)), count(&|a, b| self.code_goes_on(a, b)));
            // A line of code with prose right below it is a term, or the start of a sentence.
            let is_term = code == 1 && lines.get(1).is_some_and(|next| self.is_next(&lines[0], next));
            let (kind, count) = match () {
                () if self.is_heading(&lines[..paragraph]) => (Kind::Heading, paragraph),
                () if self.is_code(&lines[0]) && !is_term => (Kind::Code, code),
                () => (Kind::Paragraph, paragraph),
            };
            blocks.push((kind, &lines[..count]));
            lines = &lines[count..];
        }
        blocks
    }

    /// All in a font for code, but for symbols and a comment at its end.
    fn is_code(&self, line: &Line) -> bool {
        let is_comment = |text: &str| ["#", "//", "/*", ";"].iter().any(|mark| text.starts_with(mark));
        let mut is_code = false;
        for word in &line.words {
            if self.styles[word.font].is_code {
                is_code = true;
                if is_comment(&word.text) && (word.follows_space || word.left == line.left()) {
                    break;
                }
            } else if word.text.contains(|it: char| it.is_alphanumeric() || it == '•') {
                return false;
            }
        }
        is_code
    }

    fn is_bold(&self, line: &Line) -> bool {
        line.is_all(self.styles, |style| style.is_bold)
    }

    /// Whether `line` is the next below `above`, with no extra space between them.
    fn is_next(&self, above: &Line, line: &Line) -> bool {
        let step = line.baseline - above.baseline;
        line.turns == above.turns && step > 0 && 100 * step <= (self.leading + 15) * above.size.max(line.size)
    }

    fn code_goes_on(&self, above: &Line, line: &Line) -> bool {
        self.is_code(line) && (0..=4 * line.size).contains(&(line.baseline - above.baseline))
    }

    fn goes_on(&self, above: &Line, line: &Line) -> bool {
        let ends_sentence = above.last().text.ends_with(['.', ':', '!', '?', '。']);
        let is_indented = 2 * (line.left() - above.left()) > line.size;
        let is_new_column = line.baseline < above.baseline && line.left() > above.right();
        let is_alike = 20 * (line.size - above.size).abs() <= line.size
            || !(is_large(above, self.body_size) || is_large(line, self.body_size) || self.is_bold(above));
        match () {
            () if !is_alike => false,
            () if is_new_column => !ends_sentence && line.words[0].text.starts_with(char::is_lowercase),
            () if self.is_code(line) && !self.is_code(above) && (ends_sentence || is_indented) => false,
            () => self.is_next(above, line) && !(ends_sentence && is_indented),
        }
    }

    fn is_heading(&self, lines: &[Line]) -> bool {
        let first = &lines[0];
        let is_large = is_large(first, self.body_size);
        if lines.len() > 3
            || !(is_large || first.size >= self.body_size && lines.len() == 1 && self.is_bold(first))
        {
            return false;
        }
        let text: String = lines.iter().map(Line::text).collect();
        // An entry in a table of contents ends with its page, after dots or a wide gap.
        let is_entry = lines.iter().any(|line| {
            let is_last_apart = line.cell_starts().any(|place| place + 1 == line.words.len());
            has_leader(line) || is_last_apart && line.last().text.parse::<u32>().is_ok()
        });
        let has_cells = first.cell_starts().any(|place| place > 1 || numbering_depth(&text) == 0);
        let is_set_off =
            is_large || !(has_cells || self.is_code(first) || text.ends_with(['.', ',', ':', ';']));
        is_set_off && !is_entry && text.len() <= LONGEST_HEADING && text.contains(char::is_alphabetic)
    }
}

/// Lines of code, with their indentation, alignment and empty lines.
fn code(lines: &[Line]) -> String {
    let margin = lines.iter().map(Line::left).min().unwrap_or_default();
    let first = &lines[0].words[0];
    let pitch = ((first.right - first.left) / first.text.chars().count() as Length).max(1);
    let mut text = String::new();
    for (place, line) in lines.iter().enumerate() {
        if let Some(above) = lines[..place].last() {
            text.push_str(if 10 * (line.baseline - above.baseline) > 18 * line.size { "\n\n" } else { "\n" });
        }
        let mut reached = margin;
        for word in &line.words {
            let spaces =
                ((word.left - reached + pitch / 2) / pitch).clamp(word.follows_space.into(), WIDEST_GAP);
            text.extend(std::iter::repeat_n(' ', spaces as usize));
            text.push_str(&word.text);
            reached = word.right;
        }
    }
    text
}
