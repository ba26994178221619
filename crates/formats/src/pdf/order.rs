//! Puts a page's lines in reading order. Most files draw them so, and that order stands wherever the layout is in doubt.

use std::ops::Range;

use super::{
    Length,
    fonts::Style,
    lines::{Line, Word},
};

/// Fewer lines with a gap at one place may be chance.
const LINES_OF_COLUMNS: usize = 3;
const WORDS_OF_PROSE: usize = 4;

/// Lines that were drawn one below another.
struct Flow {
    lines: Vec<Line>,
    across: Range<Length>,
    down: Range<Length>,
}

pub fn for_reading(lines: Vec<Line>, styles: &[Style]) -> Vec<Line> {
    let (upright, turned): (Vec<_>, Vec<_>) = lines.into_iter().partition(|line| line.turns == 0);
    let mut ordered = Vec::new();
    arrange(flows(split_columns(upright, styles)), &mut ordered);
    ordered.extend(turned);
    ordered
}

/// Separates columns of prose that were drawn a row at a time. The rows of a table stay whole.
fn split_columns(lines: Vec<Line>, styles: &[Style]) -> Vec<Line> {
    let gutters: Vec<Option<usize>> = lines.iter().map(|line| gutter(line, styles)).collect();
    let starts: Vec<Option<Length>> =
        lines.iter().zip(&gutters).map(|(line, gutter)| gutter.map(|at| line.words[at].left)).collect();
    let (mut result, mut lines, mut place) = (Vec::new(), lines.into_iter(), 0);
    while place < starts.len() {
        let rest = lines.as_slice();
        let count = starts[place].map_or(0, |start| {
            // The last line of a paragraph may be short, and a column may have a gap.
            let is_parted = |line: &&Line| {
                line.words.iter().all(|it| it.right < start - line.size || it.left >= start - 100)
            };
            let count = rest.iter().take_while(is_parted).count();
            let full = starts[place..place + count]
                .iter()
                .flatten()
                .filter(|it| (**it - start).abs() <= 100)
                .count();
            if full >= LINES_OF_COLUMNS && 2 * full > count { count } else { 0 }
        });
        let mut right_column = Vec::new();
        for mut line in lines.by_ref().take(count.max(1)) {
            let Some(start) = starts[place].filter(|_| count > 0) else {
                result.push(line);
                continue;
            };
            let mut right =
                line.words.split_off(line.words.iter().take_while(|it| it.left < start - 100).count());
            right.iter_mut().take(1).for_each(|first| first.follows_space = false);
            result.extend((!line.words.is_empty()).then(|| Line::new(line.words, 0)));
            right_column.extend((!right.is_empty()).then(|| Line::new(right, 0)));
        }
        // It may hold further columns.
        result.extend(split_columns(right_column, styles));
        place += count.max(1);
    }
    result
}

/// The place of the word after a line's first wide gap, if there is prose on both sides that could be columns.
fn gutter(line: &Line, styles: &[Style]) -> Option<usize> {
    let mut parts = line.words.chunk_by(|word, next| next.left - word.right <= line.size);
    let (left, right) = (parts.next()?, parts.next()?);
    let is_prose =
        |part: &[Word]| part.iter().filter(|it| !styles[it.font].is_code).count() >= WORDS_OF_PROSE;
    let (left_pitch, right_width) =
        (right[0].left - line.left(), right[right.len() - 1].right - right[0].left);
    (is_prose(left) && is_prose(right) && right_width <= left_pitch * 5 / 4).then_some(left.len())
}

fn flows(lines: Vec<Line>) -> Vec<Flow> {
    let mut flows: Vec<Flow> = Vec::new();
    for line in lines {
        let (across, down) = (line.left()..line.right(), line.baseline - line.size * 3 / 4..line.baseline);
        match flows.last_mut() {
            Some(flow)
                if down.end > flow.down.end
                    && across.start < flow.across.end
                    && flow.across.start < across.end =>
            {
                flow.across = flow.across.start.min(across.start)..flow.across.end.max(across.end);
                flow.down.end = down.end;
                flow.lines.push(line);
            }
            _ => flows.push(Flow { lines: vec![line], across, down }),
        }
    }
    flows
}

/// Cuts the page where no flow is in the way: into bands if it can, and otherwise into columns.
fn arrange(flows: Vec<Flow>, ordered: &mut Vec<Line>) {
    let groups = [groups_along(&flows, |flow| &flow.down), groups_along(&flows, |flow| &flow.across)];
    let Some(groups) = groups.into_iter().find(|groups| groups.iter().any(|group| *group > 0)) else {
        return ordered.extend(flows.into_iter().flat_map(|flow| flow.lines));
    };
    let mut parts = std::collections::BTreeMap::<usize, Vec<Flow>>::new();
    groups.into_iter().zip(flows).for_each(|(group, flow)| parts.entry(group).or_default().push(flow));
    parts.into_values().for_each(|part| arrange(part, ordered));
}

/// For each flow, how many clear gaps come before it.
fn groups_along(flows: &[Flow], extent: impl Fn(&Flow) -> &Range<Length>) -> Vec<usize> {
    let mut places: Vec<usize> = (0..flows.len()).collect();
    places.sort_by_key(|place| extent(&flows[*place]).start);
    let (mut groups, mut group, mut reach) = (vec![0; flows.len()], 0, None);
    for place in places {
        let Range { start, end } = *extent(&flows[place]);
        group += usize::from(reach.is_some_and(|reach| start > reach));
        (groups[place], reach) = (group, reach.max(Some(end)));
    }
    groups
}
