//! The insertion modes around the body: up to and through the head, templates, framesets, and the end.

use super::builder::{Again, Builder, Mode};
use super::{TextMode, Token, is_space};
use crate::html::dom::Tag::*;
use crate::html::dom::{Kind, Tag};

/// Whether an element is handled as in the head, wherever it appears.
pub fn belongs_in_head(tag: Tag) -> bool {
    matches!(tag, Base | Basefont | Bgsound | Link | Meta | Noframes | Script | Style | Template | Title)
}

impl Builder<'_> {
    /// Drops comments and leading white space; returns what remains of the token.
    fn skip_space(&self, token: &Token) -> Again {
        match token {
            Token::Comment(_) => None,
            &Token::Text(text) => {
                Some(self.split_space(text).1).filter(|rest| !rest.is_empty()).map(Token::Text)
            }
            _ => Some(*token),
        }
    }

    /// Inserts comments and leading white space; returns what remains of the token.
    pub fn insert_space(&mut self, token: &Token) -> Again {
        match token {
            &Token::Comment(text) => self.insert_comment(text),
            &Token::Text(text) => self.insert_text(self.split_space(text).0),
            Token::Doctype { .. } => return None,
            _ => {}
        }
        self.skip_space(token)
    }

    pub fn initial(&mut self, token: &Token) -> Again {
        let token = &self.skip_space(token)?;
        self.quirks = !matches!(token, Token::Doctype { quirks: false });
        self.again_in(Mode::BeforeHtml, token)
    }

    pub fn before_html(&mut self, token: &Token) -> Again {
        match &self.skip_space(token)? {
            Token::Doctype { .. } => None,
            &Token::End(name) if !matches!(name.tag, Head | Body | Html | Br) => None,
            // An `<html>` tag is processed again, which gives this element its attributes.
            token => {
                self.insert(&Html.into());
                self.again_in(Mode::BeforeHead, token)
            }
        }
    }

    pub fn before_head(&mut self, token: &Token) -> Again {
        let token = &self.skip_space(token)?;
        let (head, again) = match token {
            Token::Doctype { .. } => return None,
            &Token::End(name) if !matches!(name.tag, Head | Body | Html | Br) => return None,
            Token::Start(tag) if tag.name.tag == Html => return self.in_body(token),
            Token::Start(tag) if tag.name.tag == Head => (tag, None),
            _ => (&Head.into(), Some(*token)),
        };
        self.head = Some(self.insert(head));
        self.mode = Mode::InHead;
        again
    }

    pub fn in_head(&mut self, token: &Token) -> Again {
        let token = &self.insert_space(token)?;
        match token {
            Token::Start(tag) => match tag.name.tag {
                Html => return self.in_body(token),
                Base | Basefont | Bgsound | Link | Meta => _ = self.insert_empty(Kind::Html, tag),
                Title => self.insert_text_element(tag, TextMode::Escapable),
                Noframes | Script | Style => self.insert_text_element(tag, TextMode::Raw),
                Noscript => {
                    self.insert(tag);
                    self.mode = Mode::InHeadNoscript;
                }
                Template => {
                    let template = self.insert(tag);
                    self.templates.push(template);
                    self.push_marker();
                    self.frameset_ok = false;
                    self.mode = Mode::InTemplate;
                    self.template_modes.push(Mode::InTemplate);
                }
                Head => {}
                _ => return self.leave_head(token),
            },
            &Token::End(name) => match name.tag {
                Head => _ = self.leave_head(token),
                Body | Br | Html => return self.leave_head(token),
                Template => self.close_template(),
                _ => {}
            },
            _ => return self.leave_head(token),
        }
        None
    }

    fn leave_head(&mut self, token: &Token) -> Again {
        self.pop();
        self.again_in(Mode::AfterHead, token)
    }

    pub fn close_template(&mut self) {
        if self.is_open(Template) {
            self.pop_through(&[Template]);
            self.clear_to_marker();
            self.template_modes.pop();
            self.reset_mode();
        }
    }

    pub fn in_head_noscript(&mut self, token: &Token) -> Again {
        let token = &self.insert_space(token)?;
        let again = match token {
            Token::Start(tag) => match tag.name.tag {
                Html | Basefont | Bgsound | Head | Link | Meta | Noframes | Style => {
                    return self.in_head(token);
                }
                Noscript => return None,
                _ => Some(*token),
            },
            &Token::End(name) if name.tag == Noscript => None,
            &Token::End(name) if name.tag != Br => return None,
            _ => Some(*token),
        };
        self.pop();
        self.mode = Mode::InHead;
        again
    }

    pub fn after_head(&mut self, token: &Token) -> Again {
        let token = &self.insert_space(token)?;
        match token {
            Token::Start(tag) if tag.name.tag == Html => return self.in_body(token),
            Token::Start(tag) if tag.name.tag == Head => {}
            Token::Start(tag) if matches!(tag.name.tag, Body | Frameset) => {
                self.insert(tag);
                self.frameset_ok = false;
                self.mode = if tag.name.tag == Body { Mode::InBody } else { Mode::InFrameset };
            }
            Token::Start(tag) if belongs_in_head(tag.name.tag) => {
                let head = self.head?;
                self.push(head);
                self.in_head(token);
                self.close(head);
            }
            &Token::End(name) if name.tag == Template => self.close_template(),
            &Token::End(name) if !matches!(name.tag, Body | Html | Br) => {}
            _ => {
                self.insert(&Body.into());
                return self.again_in(Mode::InBody, token);
            }
        }
        None
    }

    pub fn in_template(&mut self, token: &Token) -> Again {
        let mode = match token {
            Token::Start(tag) if belongs_in_head(tag.name.tag) => return self.in_head(token),
            Token::Start(tag) => match tag.name.tag {
                Caption | Colgroup | Tbody | Tfoot | Thead => Mode::InTable,
                Col => Mode::InColumnGroup,
                Tr => Mode::InTableBody,
                Td | Th => Mode::InRow,
                _ => Mode::InBody,
            },
            &Token::End(name) if name.tag != Template => return None,
            _ => return self.in_body(token),
        };
        self.template_modes.pop();
        self.template_modes.push(mode);
        self.again_in(mode, token)
    }

    pub fn after_body(&mut self, token: &Token) -> Again {
        match token {
            // Such a comment lands outside the body, so it does not part the text there.
            Token::Comment(_) | Token::Doctype { .. } | Token::Eof => None,
            &Token::Text(text) if self.is_blank(text) => self.in_body(token),
            Token::Start(tag) if tag.name.tag == Html => self.in_body(token),
            &Token::End(name) if name.tag == Html && self.mode == Mode::AfterBody => {
                self.mode = Mode::AfterAfterBody;
                None
            }
            _ => self.again_in(Mode::InBody, token),
        }
    }

    pub fn in_frameset(&mut self, token: &Token) -> Again {
        let inside = self.mode == Mode::InFrameset;
        match token {
            &Token::Comment(text) => self.insert_comment(text),
            &Token::Text(text) => {
                let spaces: String = self
                    .dom
                    .bytes(text)
                    .iter()
                    .filter(|&&byte| is_space(byte))
                    .map(|&byte| char::from(byte))
                    .collect();
                let spaces = self.dom.store(&spaces);
                self.insert_text(spaces);
            }
            Token::Start(tag) => match tag.name.tag {
                Html | Noframes => return self.in_head(token),
                Frameset if inside => _ = self.insert(tag),
                Frame if inside => _ = self.insert_empty(Kind::Html, tag),
                _ => {}
            },
            &Token::End(name) if inside && name.tag == Frameset && self.stack.len() > 1 => {
                self.pop();
                if self.context.is_none() && self.current().loose != Frameset {
                    self.mode = Mode::AfterFrameset;
                }
            }
            _ => {}
        }
        None
    }
}
