//! Which form a table takes, and which cell covers each of its rows and columns.

use super::content::{Content, Holds};
use super::names::Kinds;
use super::{is_blank, texts};
use crate::Error;
use crate::html::dom::{Dom, NodeId, Tag};

/// The HTML standard's limit.
const MAX_COLSPAN: usize = 1000;

pub enum Table {
    /// It only arranges its contents on the page.
    Layout,
    /// Its cells fit on lines.
    Pipes(Grid),
    /// Some cell holds code or a table, so each row becomes a list item.
    Items(Grid),
}

pub struct Grid {
    /// A cell stands in every place that it spans.
    pub rows: Vec<Row>,
    pub has_header: bool,
    pub width: usize,
}

pub struct Row {
    pub element: NodeId,
    pub places: Vec<Option<NodeId>>,
}

impl Table {
    pub fn of(dom: &Dom, content: &Content, table: NodeId) -> Result<Self, Error> {
        let rows: Vec<NodeId> = (dom.child_elements(table).flat_map(|group| dom.child_elements(group)))
            .filter(|&row| dom[row].tag == Tag::Tr && cells(dom, row).next().is_some())
            .collect();
        let all_cells = || rows.iter().flat_map(|&row| cells(dom, row));
        let holds = all_cells().fold(Holds::default(), |all, cell| all | content.holds(cell));
        let has_th = all_cells().any(|cell| dom[cell].tag == Tag::Th);
        let is_one_line = rows.len() < 2 || rows.iter().all(|&row| cells(dom, row).count() < 2);
        if content.kinds(table).has(Kinds::LAYOUT)
            || (!has_th && (is_one_line || holds.any(Holds::HEADING | Holds::TABLE)))
        {
            return Ok(Self::Layout);
        }
        Ok(match holds.any(Holds::PRE | Holds::TABLE) {
            false => Self::Pipes(Grid::of(dom, &rows)?),
            true if rows.len() < 2 => Self::Layout,
            true => Self::Items(Grid::of(dom, &rows)?),
        })
    }
}

impl Grid {
    fn of(dom: &Dom, elements: &[NodeId]) -> Result<Self, Error> {
        // For each column, the last cell that began in it and the row at which that cell ends.
        let mut spans: Vec<(Option<NodeId>, usize)> = Vec::new();
        let mut rows = Vec::new();
        for (number, &element) in elements.iter().enumerate() {
            let (mut column, is_alone) = (0, cells(dom, element).count() == 1);
            for cell in cells(dom, element) {
                while spans.get(column).is_some_and(|&(_, end)| end > number) {
                    column += 1;
                }
                // A row's only cell titles the rows below it, and is not a value of each column.
                let width = if is_alone { 1 } else { span(dom, cell, "colspan").min(MAX_COLSPAN) };
                spans.resize(spans.len().max(column + width), (None, 0));
                spans[column..column + width].fill((Some(cell), number + span(dom, cell, "rowspan")));
                column += width;
                dom.budget.check_room(elements.len().saturating_mul(spans.len()).saturating_mul(4))?;
            }
            dom.budget.spend(spans.len());
            let places = spans.iter().map(|&(cell, end)| cell.filter(|_| end > number)).collect();
            rows.push(Row { element, places });
        }
        Ok(Self { has_header: is_header(dom, elements[0]), width: spans.len(), rows })
    }
}

fn cells(dom: &Dom, row: NodeId) -> impl Iterator<Item = NodeId> {
    dom.child_elements(row).filter(|&cell| matches!(dom[cell].tag, Tag::Td | Tag::Th))
}

fn span(dom: &Dom, cell: NodeId, name: &str) -> usize {
    dom.attribute(cell, name).and_then(super::small_number).map_or(1, |span| span.max(1) as usize)
}

/// The corner above a column of row titles is often an empty `td`.
fn is_header(dom: &Dom, row: NodeId) -> bool {
    dom[row].parent.is_some_and(|group| dom[group].tag == Tag::Thead)
        || cells(dom, row).all(|cell| dom[cell].tag == Tag::Th || texts(dom, cell).all(is_blank))
}
