//! The insertion modes inside a table.

use super::builder::{Again, Builder, Mode, holds_rows};
use super::stack::Scope;
use super::{Dialect, StartTag, Token};
use crate::html::dom::Tag::*;
use crate::html::dom::{Kind, Tag};

const SECTIONS: &[Tag] = &[Tbody, Tfoot, Thead];

fn is_table_part(tag: Tag) -> bool {
    matches!(tag, Caption | Col | Colgroup | Tbody | Td | Tfoot | Th | Thead | Tr)
}

/// Whether this end tag means nothing in a table, unless the current mode has a rule for it.
fn is_ignored_end(tag: Tag) -> bool {
    is_table_part(tag) || matches!(tag, Body | Html)
}

impl Builder<'_> {
    pub fn in_table(&mut self, token: &Token) -> Again {
        match token {
            &Token::Text(text) if holds_rows(self.current().loose) => self.table_text.push(text),
            Token::Start(start) => return self.start_in_table(start),
            &Token::End(name) if name.tag == Table => _ = self.close_table(),
            &Token::End(name) if is_ignored_end(name.tag) => {}
            _ => return self.foster(token),
        }
        None
    }

    fn start_in_table(&mut self, start: &StartTag) -> Again {
        let token = &Token::Start(*start);
        match start.name.tag {
            Caption => {
                self.start_part(&[Table], start, Mode::InCaption);
                self.push_marker();
            }
            Colgroup => self.start_part(&[Table], start, Mode::InColumnGroup),
            Tbody | Tfoot | Thead => self.start_part(&[Table], start, Mode::InTableBody),
            Col => {
                self.start_part(&[Table], &Colgroup.into(), Mode::InColumnGroup);
                return Some(*token);
            }
            Td | Th | Tr => {
                self.start_part(&[Table], &Tbody.into(), Mode::InTableBody);
                return Some(*token);
            }
            Table => return self.close_table().then_some(*token),
            Script | Style | Template => return self.in_head(token),
            Input if self.is_hidden_input(start) => _ = self.insert_empty(Kind::Html, start),
            Form if self.form.is_some() || self.is_open(Template) => {}
            Form => self.form = Some(self.insert_empty(Kind::Html, start)),
            _ => return self.foster(token),
        }
        None
    }

    fn start_part(&mut self, parents: &[Tag], start: &StartTag, mode: Mode) {
        self.clear_back_to(parents);
        self.insert(start);
        self.mode = mode;
    }

    fn close_table(&mut self) -> bool {
        self.close_in_scope(Table, Scope::Table).then(|| self.reset_mode()).is_some()
    }

    /// Handles a token as in the body, moving what it inserts out of the table.
    fn foster(&mut self, token: &Token) -> Again {
        self.foster_parenting = true;
        let again = self.in_body(token);
        self.foster_parenting = false;
        again
    }

    pub fn flush_table_text(&mut self) {
        let mut pending = std::mem::take(&mut self.table_text);
        let blank = pending.iter().all(|&text| self.is_blank(text));
        for text in pending.drain(..) {
            if blank {
                self.insert_text(text);
            } else {
                self.foster(&Token::Text(text));
            }
        }
        self.table_text = pending;
    }

    pub fn in_caption(&mut self, token: &Token) -> Again {
        let again = match token {
            Token::Start(start) if is_table_part(start.name.tag) => Some(*token),
            &Token::End(name) if name.tag == Table => Some(*token),
            &Token::End(name) if name.tag == Caption => None,
            &Token::End(name) if is_ignored_end(name.tag) => return None,
            _ => return self.in_body(token),
        };
        self.close_in_scope(Caption, Scope::Table).then_some(())?;
        self.clear_to_marker();
        self.mode = Mode::InTable;
        again
    }

    pub fn in_column_group(&mut self, token: &Token) -> Again {
        let token = &self.insert_space(token)?;
        let again = match token {
            Token::Start(start) if start.name.tag == Col => {
                self.insert_empty(Kind::Html, start);
                return None;
            }
            Token::Start(start) if matches!(start.name.tag, Html | Template) => return self.in_body(token),
            &Token::End(name) if name.tag == Template => return self.in_body(token),
            Token::Eof => return self.in_body(token),
            &Token::End(name) if name.tag == Col => return None,
            &Token::End(name) if name.tag == Colgroup => None,
            _ => Some(*token),
        };
        (self.current().loose == Colgroup).then(|| self.pop())?;
        self.mode = Mode::InTable;
        again
    }

    pub fn in_table_body(&mut self, token: &Token) -> Again {
        let any_section = || self.find_in_scope(Scope::Table, |open| SECTIONS.contains(&open.html)).is_some();
        let (closes, again) = match token {
            Token::Start(start) if matches!(start.name.tag, Tr | Td | Th) => {
                let is_row = start.name.tag == Tr;
                self.start_part(SECTIONS, &if is_row { *start } else { Tr.into() }, Mode::InRow);
                return (!is_row).then_some(*token);
            }
            Token::Start(start) if is_table_part(start.name.tag) => (any_section(), Some(*token)),
            &Token::End(name) if name.tag == Table => (any_section(), Some(*token)),
            &Token::End(name) if SECTIONS.contains(&name.tag) => {
                (self.in_scope(name.tag, Scope::Table), None)
            }
            _ => return self.in_table(token),
        };
        closes.then(|| self.close_part(SECTIONS, Mode::InTable))?;
        again
    }

    fn close_part(&mut self, part: &[Tag], mode: Mode) {
        self.clear_back_to(part);
        self.pop();
        self.mode = mode;
    }

    pub fn in_row(&mut self, token: &Token) -> Again {
        let in_row = || self.in_scope(Tr, Scope::Table);
        let (closes, again) = match token {
            Token::Start(start) if matches!(start.name.tag, Td | Th) => {
                self.start_part(&[Tr], start, Mode::InCell);
                self.push_marker();
                return None;
            }
            Token::Start(start) if is_table_part(start.name.tag) => (in_row(), Some(*token)),
            &Token::End(name) if name.tag == Tr => (in_row(), None),
            &Token::End(name) if name.tag == Table => (in_row(), Some(*token)),
            &Token::End(name) if SECTIONS.contains(&name.tag) => {
                let in_section = self.in_scope(name.tag, Scope::Table);
                // The standard asks for both; parse5 is content with either.
                let closes = if self.dialect != Dialect::Domino {
                    in_section || in_row()
                } else {
                    in_section && in_row()
                };
                (closes, Some(*token))
            }
            _ => return self.in_table(token),
        };
        closes.then(|| self.close_part(&[Tr], Mode::InTableBody))?;
        again
    }

    pub fn in_cell(&mut self, token: &Token) -> Again {
        let (target, again): (&[Tag], _) = match token {
            Token::Start(start) if is_table_part(start.name.tag) => (&[Td, Th], Some(*token)),
            &Token::End(name) if matches!(name.tag, Td | Th) => (&[name.tag], None),
            &Token::End(name) if holds_rows(name.tag) => (&[name.tag], Some(*token)),
            &Token::End(name) if is_ignored_end(name.tag) => return None,
            _ => return self.in_body(token),
        };
        self.find_in_scope(Scope::Table, |open| target.contains(&open.html))?;
        self.pop_through(if again.is_some() { &[Td, Th] } else { target });
        self.clear_to_marker();
        self.mode = Mode::InRow;
        again
    }
}
