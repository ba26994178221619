//! Removes running headers, footers and page numbers.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::{
    Length, Sheet,
    blocks::is_large,
    lines::{Line, Word},
};

const SAME_ROW: Length = 200;

/// What the top or bottom row of a page may share with that of another.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Mark {
    /// It holds nothing else, which is sign enough on one page.
    OnlyNumber,
    /// The letters of one of its parts, less any roman number.
    Wording(String),
    /// How far a number at one end of it is from the page's place in the file.
    Numbering(i64),
}

/// The lines at one height, at the top or bottom of a page.
struct Row {
    page: usize,
    baseline: Length,
    marks: BTreeSet<Mark>,
}

pub fn remove_running_lines(sheets: &mut [Sheet], body_size: Length) {
    let mut pages_with_text_at = FxHashMap::<Length, usize>::default();
    for sheet in sheets.iter() {
        let heights: BTreeSet<Length> = sheet.lines.iter().map(|line| line.baseline / 100).collect();
        heights.into_iter().for_each(|height| *pages_with_text_at.entry(height).or_default() += 1);
    }
    // A header or footer may have two rows.
    for is_top in [true, false, true, false] {
        let rows = sheets.iter().enumerate().filter_map(|(page, it)| outer_row(page, it, is_top, body_size));
        let mut by_height = BTreeMap::<Length, Vec<Row>>::new();
        rows.for_each(|row| by_height.entry(row.baseline / 100).or_default().push(row));
        for (height, rows) in &by_height {
            for row in running(rows, pages_with_text_at[height]) {
                sheets[row.page].lines.retain(|line| !is_at(line, row.baseline));
            }
        }
    }
}

fn is_at(line: &Line, baseline: Length) -> bool {
    line.turns == 0 && (line.baseline - baseline).abs() <= SAME_ROW
}

/// The page's first or last row, if it is in the margin, is set apart, and is no heading.
fn outer_row(page: usize, sheet: &Sheet, is_top: bool, body_size: Length) -> Option<Row> {
    let depth = |line: &Line| if is_top { line.baseline } else { sheet.height - line.baseline };
    let upright = || sheet.lines.iter().filter(|line| line.turns == 0);
    let outer = upright().min_by_key(|line| depth(line))?;
    let next_after = |row: Length| upright().map(depth).filter(|next| *next > row + SAME_ROW).min();
    let is_in_body = next_after(depth(outer)).is_some_and(|second| {
        next_after(second).is_some_and(|third| {
            let (step, next_step) = (second - depth(outer), third - second);
            let is_close = 2 * step < 3 * outer.size && next_step < 2 * outer.size;
            is_close || (step < 3 * outer.size && (step - next_step).abs() <= 20)
        })
    });
    let row: Vec<&Line> = upright().filter(|line| is_at(line, outer.baseline)).collect();
    let is_heading = row.iter().any(|line| is_large(line, body_size));
    (5 * depth(outer) <= sheet.height && !is_in_body && !is_heading).then(|| Row {
        page,
        baseline: outer.baseline,
        marks: marks(page, &row),
    })
}

fn marks(page: usize, row: &[&Line]) -> BTreeSet<Mark> {
    let cells = row.iter().flat_map(|line| line.words.chunk_by(|word, next| !line.is_apart(word, next)));
    let mut marks = BTreeSet::new();
    for cell in cells {
        let words = cell.iter().filter(|word| !word.text.chars().all(|it| "ivxl".contains(it)));
        let wording: String =
            words.flat_map(|word| word.text.chars().filter(|it| it.is_alphabetic())).collect();
        marks.extend((!wording.is_empty()).then_some(Mark::Wording(wording)));
    }
    if marks.is_empty() && row.iter().map(|line| line.words.len()).sum::<usize>() <= 3 {
        let is_number = |word: &Word| word.text.contains(|it: char| it.is_ascii_alphanumeric());
        marks.extend(row[0].words.iter().any(is_number).then_some(Mark::OnlyNumber));
    }
    let ends = [&row[0].words[0], row[row.len() - 1].last()];
    let numbers = ends.into_iter().filter_map(|word| word.text.parse::<u32>().ok());
    marks.extend(numbers.map(|number| Mark::Numbering(i64::from(number) - page as i64)));
    marks
}

/// Those of the rows at one height that are not content. Body text repeats now and then, but not on most pages.
fn running(rows: &[Row], pages_with_text: usize) -> Vec<&Row> {
    let mut counts = FxHashMap::<&Mark, usize>::default();
    rows.iter().flat_map(|row| &row.marks).for_each(|mark| *counts.entry(mark).or_default() += 1);
    let repeats = |mark| counts[mark] > 1 || *mark == Mark::OnlyNumber;
    let repeating: Vec<&Row> = rows.iter().filter(|row| row.marks.iter().any(repeats)).collect();
    if 3 * repeating.len() >= 2 * pages_with_text { repeating } else { Vec::new() }
}
