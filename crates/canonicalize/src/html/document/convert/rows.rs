//! Writes a table's rows: as a pipe table, or as list items whose cells are labelled by their headers.

use rustc_hash::FxHashMap;

use super::{Converter, End, Mode, TablePart};
use crate::Error;
use crate::html::document::inline::{self, Emphasis, Setting, Style};
use crate::html::document::tables::Grid;
use crate::html::document::{is_blank, texts};
use crate::html::dom::{NodeId, Tag};

impl Converter<'_> {
    pub(super) fn pipe_table(&mut self, table: NodeId, grid: &Grid) -> Result<(), Error> {
        let dom = self.dom;
        self.end_paragraph()?;
        for caption in dom.child_elements(table).filter(|&child| dom[child].tag == Tag::Caption) {
            self.fill_line(caption, Mode::Line, Style::default())?;
            self.end_paragraph()?;
        }
        let mut written: FxHashMap<NodeId, String> = FxHashMap::default();
        let (mut block, mut has_text) = (String::new(), false);
        let rule = ["\n|", &" --- |".repeat(grid.width)].concat();
        if !grid.has_header {
            block.extend(["|", &"  |".repeat(grid.width), &rule]);
        }
        for (number, row) in grid.rows.iter().enumerate() {
            let (start, is_header, mut is_empty) = (block.len(), number == 0 && grid.has_header, true);
            block.push_str(if is_header { "|" } else { "\n|" });
            for column in 0..grid.width {
                let text = match row.places.get(column).copied().flatten() {
                    Some(cell) if let Some(text) = written.get(&cell) => text,
                    Some(cell) => written.entry(cell).or_insert(self.cell(cell)?),
                    None => "",
                };
                block.extend([" ", text, " |"]);
                is_empty &= text.is_empty();
                dom.budget.check_room(block.len())?;
            }
            has_text |= !is_empty;
            match (is_header, is_empty) {
                (true, _) => block.push_str(&rule),
                (false, true) => block.truncate(start),
                (false, false) => {}
            }
        }
        if has_text { self.write(&block).map(drop) } else { Ok(()) }
    }

    fn cell(&mut self, cell: NodeId) -> Result<String, Error> {
        self.fill_line(cell, Mode::Cell, Style::default())?;
        self.finish_paragraph(Setting::Cell)?;
        Ok(self.state.finished.replace('|', "\\|"))
    }

    pub(super) fn plan_items(&mut self, grid: &Grid) {
        let (header, rows) = grid.rows.split_at(usize::from(grid.has_header));
        let parts = &mut self.state.table_parts;
        for row in rows {
            parts.insert(row.element, TablePart::Row);
            for (column, &cell) in row.places.iter().enumerate() {
                let header = header.first().and_then(|header| *header.places.get(column)?);
                if let Some(cell) = cell.filter(|&cell| self.dom[cell].parent == Some(row.element)) {
                    parts.entry(cell).or_insert(TablePart::Cell { header });
                }
            }
        }
    }

    pub(super) fn labelled_cell(&mut self, cell: NodeId, header: Option<NodeId>) -> Result<End, Error> {
        let header = header.filter(|_| !texts(self.dom, cell).all(is_blank));
        let name = header.map(|header| inline::plain(&self.dom.text_content(header))).unwrap_or_default();
        if name.is_empty() {
            return self.edge().map(|()| End::Block);
        }
        self.label(&format!("{name}: "), Style { emphasis: Some(Emphasis::Bold), ..Style::default() })
    }
}
