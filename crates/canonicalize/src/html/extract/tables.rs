//! Telling tables of data from tables for layout.

use super::measure::Tree;
use crate::html::dom::{NodeId, Tag};
use crate::{Error, js};

pub fn holds_data(tree: &mut Tree, table: NodeId) -> Result<bool, Error> {
    if tree.attribute(table, "role") == Some("presentation")
        || tree.attribute(table, "datatable") == Some("0")
    {
        return Ok(false);
    }
    let measure = *tree.measure(table);
    if tree.filled(table, "summary").is_some()
        || measure.first_caption_filled == Some(true)
        || measure.has_table_structure
    {
        return Ok(true);
    }
    if measure.has_table {
        return Ok(false);
    }
    let span = |element, name| {
        tree.attribute(element, name).and_then(js::parse_int).filter(|&it| it != 0.0).unwrap_or(1.0)
    };
    let (mut rows, mut columns) = (0.0, 0.0_f64);
    for row in tree.tagged(table, Tag::Tr) {
        rows += span(row, "rowspan");
        columns = columns.max(tree.tagged(row, Tag::Td).map(|cell| span(cell, "colspan")).sum());
        tree.budget.check()?;
    }
    Ok(rows != 1.0 && columns != 1.0 && (rows >= 10.0 || columns > 4.0 || rows * columns > 10.0))
}

/// Replaces a table of one cell with a paragraph or div of that cell's content.
pub fn unwrap_single_cell(tree: &mut Tree, table: NodeId) {
    let section = tree.sole_child(table, &[Tag::Tbody]).unwrap_or(table);
    if let Some(row) = tree.sole_child(section, &[Tag::Tr])
        && let Some(cell) = tree.sole_child(row, &[Tag::Td])
    {
        let tag = if tree.measure(cell).has_non_phrasing_child { Tag::Div } else { Tag::P };
        tree.rename(cell, tag);
        tree.replace(table, cell);
    }
}
