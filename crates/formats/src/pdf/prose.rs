//! Joins the lines of a paragraph, and the words that were broken across them.

use rustc_hash::FxHashSet;

use super::fonts::Style;
use super::lines::{Line, Word, is_ideographic};
use super::{Length, Sheet};
use crate::markdown::code_span;

const BULLETS: [&str; 6] = ["•", "◦", "▪", "●", "■", "∙"];
/// So many dots lead the eye to a page number.
const DOTS_OF_A_LEADER: usize = 5;
/// In ems. Lines that are all much shorter than this are a list or a table.
const NARROWEST_COLUMN: Length = 18;

pub struct Prose<'a> {
    styles: &'a [Style],
    /// The pairs of words that the file joins with a hyphen inside a line, in lower case.
    compounds: FxHashSet<String>,
}

/// How a line is joined to the one above it.
#[derive(PartialEq)]
enum Joint {
    Break,
    Space,
    Nothing,
    DroppedHyphen,
}

impl<'a> Prose<'a> {
    pub fn new(sheets: &[Sheet], styles: &'a [Style]) -> Self {
        let words = sheets.iter().flat_map(|sheet| &sheet.lines).flat_map(|line| &line.words);
        let hyphens = words.flat_map(|word| {
            word.text.match_indices('-').map(|(at, _)| (&word.text[..at], &word.text[at + 1..]))
        });
        Self { styles, compounds: hyphens.map(|(before, after)| compound(before, after)).collect() }
    }

    pub fn heading(&self, lines: &[Line]) -> String {
        self.join(lines, false).replace('\n', " ")
    }

    pub fn paragraph(&self, lines: &[Line]) -> String {
        self.join(lines, true)
    }

    /// Moves the rest of a word from the start of `text` to the end of `written`, where a page broke it.
    pub fn finish_word(&self, written: &mut String, above: &Line, line: &Line, text: &mut String) {
        if self.hyphen_joint(above.last(), &line.words[0]) == Some(Joint::DroppedHyphen)
            && written.ends_with('-')
        {
            let (rest, after) = text.split_once([' ', '\n']).unwrap_or((text, ""));
            if !rest.contains('`') {
                written.pop();
                written.push_str(rest);
                *text = after.to_owned();
            }
        }
    }

    fn join(&self, lines: &[Line], marks_code: bool) -> String {
        let edge = lines
            .iter()
            .map(Line::right)
            .fold(lines[0].left() + NARROWEST_COLUMN * lines[0].size, Length::max);
        // Stretches of text, and whether each is code.
        let mut runs: Vec<(String, bool)> = Vec::new();
        for (place, line) in lines.iter().enumerate() {
            let joint = self.joint(&lines[..place], line, edge);
            let mut space = match joint {
                Joint::Break => "\n",
                Joint::Space => " ",
                Joint::Nothing | Joint::DroppedHyphen => "",
            };
            if let Some((text, _)) = runs.last_mut().filter(|_| joint == Joint::DroppedHyphen) {
                text.pop();
            }
            for (place, word) in line.words.iter().enumerate() {
                let is_bullet = place == 0 && BULLETS.contains(&&*word.text);
                let is_code = marks_code && !is_bullet && self.styles[word.font].is_code;
                space = if word.follows_space { " " } else { space };
                match runs.last_mut() {
                    Some((text, was_code)) if *was_code == is_code && !(is_code && space == "\n") => {
                        text.push_str(space)
                    }
                    _ => runs.extend([(space.to_owned(), false), (String::new(), is_code)]),
                }
                let last = runs.len() - 1;
                runs[last].0.push_str(if is_bullet { "-" } else { &word.text });
                space = "";
            }
        }
        runs.iter()
            .map(|(text, is_code)| if *is_code { code_span(text) } else { without_leaders(text) })
            .collect()
    }

    /// How `line` follows the `earlier` ones of a paragraph that has room up to `edge`.
    fn joint(&self, earlier: &[Line], line: &Line, edge: Length) -> Joint {
        let Some(above) = earlier.last() else { return Joint::Nothing };
        let (last, first) = (above.last(), &line.words[0]);
        if let Some(joint) = self.hyphen_joint(last, first) {
            return joint;
        }
        let is_unspaced = last.text.ends_with(is_ideographic) && first.text.starts_with(is_ideographic);
        let needed = 3 * line.size + if is_unspaced { 0 } else { first.right - first.left };
        let had_room = line.baseline > above.baseline && above.right() + needed < edge;
        let hangs_out = earlier.len() > 1 && line.left() + line.size < above.left();
        let is_row = line.cell_starts().next().is_some() || above.cell_starts().any(|place| place > 1);
        let is_url = last.text.contains("://");
        let is_code = self.styles[last.font].is_code && self.styles[first.font].is_code;
        let is_path =
            last.text.ends_with('/') && (is_url || is_code) || last.text.ends_with('.') && is_url && is_code;
        if had_room || hangs_out || is_row || has_leader(above) || BULLETS.contains(&&*first.text) {
            Joint::Break
        } else if is_unspaced || is_path {
            Joint::Nothing
        } else {
            Joint::Space
        }
    }

    /// `None` unless a word is broken at a hyphen.
    fn hyphen_joint(&self, last: &Word, first: &Word) -> Option<Joint> {
        let before = last.text.strip_suffix('-').filter(|before| before.ends_with(char::is_alphanumeric))?;
        let next = first.text.chars().next().filter(|next| next.is_alphanumeric())?;
        let is_one_word = before.ends_with(char::is_alphabetic)
            && (next.is_lowercase() || next.is_uppercase() && before.ends_with(char::is_uppercase))
            && self.styles[last.font].is_code == self.styles[first.font].is_code
            && !self.compounds.contains(&compound(before, &first.text));
        Some(if is_one_word { Joint::DroppedHyphen } else { Joint::Nothing })
    }
}

/// The letters on both sides of a hyphen.
fn compound(before: &str, after: &str) -> String {
    let is_other = |character: char| !character.is_alphabetic();
    let (before, after) = (before.rsplit(is_other).next(), after.split(is_other).next());
    format!("{}-{}", before.unwrap_or_default(), after.unwrap_or_default()).to_lowercase()
}

pub fn has_leader(line: &Line) -> bool {
    let mut dots = 0;
    line.words.iter().flat_map(|word| word.text.bytes()).any(|byte| {
        dots = if byte == b'.' { dots + 1 } else { 0 };
        dots == DOTS_OF_A_LEADER
    })
}

fn without_leaders(mut text: &str) -> String {
    let mut short = String::with_capacity(text.len());
    while let Some(start) = text.find('.') {
        let rest = text[start..].trim_start_matches(['.', ' ']);
        let run = text[start..text.len() - rest.len()].trim_end();
        short.push_str(&text[..start]);
        short.push_str(if run.matches('.').count() >= DOTS_OF_A_LEADER { "..." } else { run });
        text = &text[start + run.len()..];
    }
    short + text
}
