//! A paragraph as runs of styled text, and its markdown.

use std::ops::Range;

use super::code::longest_backticks;
use super::escape::{self, Delimiters};

pub fn is_space(character: char) -> bool {
    matches!(character, '\0'..=' ' | '\u{7F}'..='\u{A0}' | '\u{1680}' | '\u{2000}'..='\u{200A}')
        || matches!(character, '\u{2028}' | '\u{2029}' | '\u{202F}' | '\u{205F}' | '\u{3000}')
}

/// Hints for breaking lines, which would split an identifier for anyone who searches for it.
pub fn is_invisible(character: char) -> bool {
    matches!(character, '\u{AD}' | '\u{200B}' | '\u{2060}' | '\u{FEFF}')
}

/// Text on one line, with single spaces.
pub fn plain(text: &str) -> String {
    let mut paragraph = Paragraph::default();
    paragraph.push_text(text, Style::default());
    paragraph.text
}

/// Its fields are layers, in the order in which their markup nests.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    pub struck: bool,
    pub emphasis: Option<Emphasis>,
    /// Which of the page's links.
    pub link: Option<u32>,
    pub script: Option<Script>,
    pub code: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Emphasis {
    Italic,
    Bold,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Script {
    Super,
    Sub,
}

const LAYERS: usize = 5;

impl Style {
    fn same_at(self, other: Self, layer: usize) -> bool {
        match layer {
            0 => self.struck == other.struck,
            1 => self.emphasis == other.emphasis,
            2 => self.link == other.link,
            3 => self.script == other.script,
            _ => self.code == other.code,
        }
    }

    /// The outer layers that two styles agree on.
    fn shared_with(self, other: Self) -> Self {
        let shared = (0..LAYERS).take_while(|&layer| self.same_at(other, layer)).count();
        Self {
            struck: self.struck && shared > 0,
            emphasis: self.emphasis.filter(|_| shared > 1),
            link: self.link.filter(|_| shared > 2),
            script: self.script.filter(|_| shared > 3),
            code: self.code && shared > 4,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Piece {
    Text,
    /// Finished markdown: an image, a formula or a footnote reference.
    Markup,
    Break,
}

struct Run {
    piece: Piece,
    style: Style,
    range: Range<usize>,
}

/// What separates the last run from the next one, if there is a next.
#[derive(Clone, Copy, Default)]
enum Gap {
    #[default]
    None,
    Space(Style),
    Break,
}

/// Where a paragraph goes, which decides how its line breaks are written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Setting {
    Body,
    Heading,
    Cell,
}

#[derive(Default)]
pub struct Paragraph {
    text: String,
    runs: Vec<Run>,
    gap: Gap,
}

impl Paragraph {
    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    pub fn unstyled(&self) -> &str {
        &self.text
    }

    pub fn ends_with_break(&self) -> bool {
        matches!(self.gap, Gap::Break)
    }

    /// A bound on what its links' destinations will add to it.
    pub fn most_link_bytes(&self, links: &[String]) -> usize {
        let link_of = |run: &Run| run.style.link.map_or(0, |link| links[link as usize].len());
        self.runs.iter().map(link_of).fold(0, usize::saturating_add)
    }

    /// Returns whether any of it is visible.
    pub fn push_text(&mut self, mut text: &str, style: Style) -> bool {
        let length = self.text.len();
        while let Some(first) = text.chars().next() {
            let end = if is_space(first) {
                self.push_space(style);
                first.len_utf8().max(text.len() - text.trim_ascii_start().len())
            } else if is_invisible(first) {
                first.len_utf8()
            } else {
                let end = first.len_utf8() + ordinary_length(&text.as_bytes()[first.len_utf8()..]);
                self.push(Piece::Text, &text[..end], style);
                end
            };
            text = &text[end..];
        }
        self.text.len() > length
    }

    pub fn push_markup(&mut self, markup: &str, style: Style) {
        self.push(Piece::Markup, markup, Style { code: false, ..style });
    }

    pub fn push_space(&mut self, style: Style) {
        self.gap = match self.gap {
            Gap::None => Gap::Space(style),
            Gap::Space(earlier) => Gap::Space(earlier.shared_with(style)),
            Gap::Break => Gap::Break,
        };
    }

    pub fn push_break(&mut self) {
        self.gap = Gap::Break;
    }

    fn push(&mut self, piece: Piece, text: &str, style: Style) {
        match (std::mem::take(&mut self.gap), self.runs.last()) {
            // A space lies outside any markup that ends or begins beside it.
            (Gap::Space(own), Some(last)) => {
                self.append(Piece::Text, " ", own.shared_with(last.style).shared_with(style));
            }
            (Gap::Break, Some(_)) => self.append(Piece::Break, " ", Style::default()),
            _ => {}
        }
        self.append(piece, text, style);
    }

    fn append(&mut self, piece: Piece, text: &str, style: Style) {
        let start = self.text.len();
        self.text.push_str(text);
        match self.runs.last_mut() {
            Some(last) if last.piece == piece && last.style == style => last.range.end = self.text.len(),
            _ => self.runs.push(Run { piece, style, range: start..self.text.len() }),
        }
    }

    /// Writes its markdown over `out`, and empties it. `links` holds the destinations that styles refer to.
    pub fn take(&mut self, setting: Setting, links: &[String], out: &mut String) {
        self.drop_emphasis_inside_words();
        let writer = Writer { text: &self.text, links, delimiters: self.delimiters() };
        out.clear();
        let mut line = String::new();
        for (number, runs) in self.runs.split(|run| run.piece == Piece::Break).enumerate() {
            // Most paragraphs have one line, which is written in place.
            let target = if number == 0 { &mut *out } else { &mut line };
            writer.write(runs, 0, target);
            let starts_plain =
                runs.first().is_some_and(|run| run.piece == Piece::Text && run.style == Style::default());
            if setting == Setting::Body && starts_plain {
                escape::line_start(target);
            }
            if number > 0 {
                out.extend([if setting == Setting::Cell { "<br>" } else { "  \n" }, &line]);
                line.clear();
            }
        }
        if setting == Setting::Heading {
            escape::heading_end(out);
        }
        self.text.clear();
        self.runs.clear();
        self.gap = Gap::None;
    }

    /// Markdown cannot always begin or end emphasis inside a word, and the word matters more.
    fn drop_emphasis_inside_words(&mut self) {
        if self.runs.iter().all(|run| run.style.emphasis.is_none()) {
            return;
        }
        let is_edge = |neighbour: Option<&Run>, character: Option<char>| {
            neighbour.is_none_or(|run| run.style.emphasis.is_none())
                && character.is_none_or(|it| {
                    it == ' ' || it.is_ascii_punctuation() || ('\u{2010}'..='\u{2027}').contains(&it)
                })
        };
        let (mut inside_words, mut start) = (Vec::new(), 0);
        for group in
            self.runs.chunk_by(|one, other| (0..2).all(|layer| one.style.same_at(other.style, layer)))
        {
            let end = start + group.len();
            let (before, after) =
                (&self.text[..group[0].range.start], &self.text[group[group.len() - 1].range.end..]);
            let is_apart = is_edge(self.runs[..start].last(), before.chars().next_back())
                && is_edge(self.runs.get(end), after.chars().next());
            if group[0].style.emphasis.is_some() && !is_apart {
                inside_words.push(start..end);
            }
            start = end;
        }
        inside_words.into_iter().flatten().for_each(|index| self.runs[index].style.emphasis = None);
        self.runs.dedup_by(|next, last| {
            let joins = next.piece == last.piece && next.style == last.style;
            last.range.end = if joins { next.range.end } else { last.range.end };
            joins
        });
    }

    fn delimiters(&self) -> Delimiters {
        let mut delimiters = Delimiters::default();
        for Run { piece, style, range } in &self.runs {
            for (is_used, delimiter) in
                [(style.struck, b'~'), (style.emphasis.is_some(), b'*'), (style.code, b'`')]
            {
                if is_used {
                    delimiters.add(delimiter);
                }
            }
            if *piece == Piece::Text && !style.code {
                delimiters.count_in(&self.text[range.clone()]);
            }
        }
        delimiters
    }
}

/// The length of the start of a text that has only single spaces between characters that are surely visible.
fn ordinary_length(bytes: &[u8]) -> usize {
    // Every other space and every invisible character begins with one of these.
    let may_be_special = |byte: u8| byte <= b' ' || matches!(byte, 0x7F | 0xC2 | 0xE1..=0xE3 | 0xEF);
    let is_single_space =
        |at: usize| bytes[at] == b' ' && bytes.get(at + 1).is_some_and(|&next| !may_be_special(next));
    (0..bytes.len()).find(|&at| may_be_special(bytes[at]) && !is_single_space(at)).unwrap_or(bytes.len())
}

struct Writer<'a> {
    text: &'a str,
    links: &'a [String],
    delimiters: Delimiters,
}

impl Writer<'_> {
    /// Wraps each group of runs that agree on this layer in its markup. It recurses once for each layer.
    fn write(&self, runs: &[Run], layer: usize, line: &mut String) {
        for group in runs.chunk_by(|one, other| one.style.same_at(other.style, layer)) {
            let style = group[0].style;
            let (open, close) = match (layer, style) {
                (0, Style { struck: true, .. }) => ("~~", "~~"),
                (1, Style { emphasis: Some(Emphasis::Italic), .. }) => ("*", "*"),
                (1, Style { emphasis: Some(Emphasis::Bold), .. }) => ("**", "**"),
                (2, Style { link: Some(link), .. }) => {
                    self.write_link(group, &self.links[link as usize], line);
                    continue;
                }
                (3, Style { script: Some(Script::Super), .. }) => ("<sup>", "</sup>"),
                (3, Style { script: Some(Script::Sub), .. }) => ("<sub>", "</sub>"),
                (4, _) => {
                    group.iter().for_each(|run| self.write_run(run, line));
                    continue;
                }
                _ => ("", ""),
            };
            line.push_str(open);
            self.write(group, layer + 1, line);
            line.push_str(close);
        }
    }

    fn write_link(&self, runs: &[Run], destination: &str, line: &mut String) {
        if let [run] = runs
            && !destination.starts_with('#')
            && self.text[run.range.clone()] == *destination
        {
            return line.extend(["<", destination, ">"]);
        }
        // It would turn the link into an image.
        if line.ends_with('!') {
            line.insert(line.len() - 1, '\\');
        }
        line.push('[');
        self.write(runs, 3, line);
        line.extend(["](", destination, ")"]);
    }

    fn write_run(&self, run: &Run, line: &mut String) {
        let text = &self.text[run.range.clone()];
        if run.style.code {
            let fence = "`".repeat(longest_backticks(text) + 1);
            let padding = if text.starts_with('`') || text.ends_with('`') { " " } else { "" };
            line.extend([&fence, padding, text, padding, &fence]);
        } else if run.piece == Piece::Text {
            escape::text(text, &self.delimiters, run.style.link.is_some(), line);
        } else {
            line.push_str(text);
        }
    }
}
