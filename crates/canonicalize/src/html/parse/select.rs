//! The insertion modes inside `<select>`, from before the standard let it hold other elements: their
//! tags vanish and their text stays.

use super::builder::{Again, Builder, holds_rows};
use super::stack::Scope;
use super::{Dialect, Token};
use crate::html::dom::Kind;
use crate::html::dom::Tag::*;

impl Builder<'_> {
    pub fn in_select(&mut self, token: &Token) -> Again {
        match token {
            &Token::Text(text) => self.insert_text(text),
            Token::Start(start) => match start.name.tag {
                Html | Script | Template => return self.in_body(token),
                Opt => {
                    self.pop_if(Opt);
                    self.insert(start);
                }
                Optgroup => {
                    self.close_group();
                    self.insert(start);
                }
                Hr if self.dialect != Dialect::Domino => {
                    self.close_group();
                    self.insert_empty(Kind::Html, start);
                }
                Select => _ = self.close_select(),
                Input | Keygen | Textarea => return self.close_select().then_some(*token),
                _ => {}
            },
            &Token::End(name) => match name.tag {
                Optgroup => match self.stack[..] {
                    [.., group, option] if (group.loose, option.loose) == (Optgroup, Opt) => {
                        self.close_group()
                    }
                    _ => self.pop_if(Optgroup),
                },
                Opt => self.pop_if(Opt),
                Select => _ = self.close_select(),
                Template => self.close_template(),
                _ => {}
            },
            _ => return self.in_body(token),
        }
        None
    }

    fn close_group(&mut self) {
        self.pop_if(Opt);
        self.pop_if(Optgroup);
    }

    fn close_select(&mut self) -> bool {
        let nearest = self.innermost(|open| open.kind == Kind::Html && !matches!(open.html, Opt | Optgroup));
        let Some(index) = nearest.filter(|&index| self.stack[index].html == Select) else { return false };
        self.truncate(index);
        self.reset_mode();
        true
    }

    pub fn in_select_in_table(&mut self, token: &Token) -> Again {
        let ends_select = |tag| holds_rows(tag) || matches!(tag, Caption | Td | Th);
        match token {
            Token::Start(start) if ends_select(start.name.tag) => {}
            &Token::End(name) if ends_select(name.tag) => {
                self.in_scope(name.tag, Scope::Table).then_some(())?
            }
            _ => return self.in_select(token),
        }
        self.pop_through(&[Select]);
        self.reset_mode();
        Some(*token)
    }
}
