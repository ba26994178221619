//! Finds where each token begins and ends. Most tokens are then used in place; [`decode`] takes the rest.

use std::borrow::Cow;

use memchr::{memchr, memchr3, memmem};

use super::{StartTag, Token, decode, is_space};

use crate::html::dom::{Attribute, Attributes, Dom, Name, Span, Tag};

/// How the tree builder wants the input after its last token to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextMode {
    Markup,
    /// Markup inside SVG or MathML, which has CDATA sections.
    Foreign,
    /// Text with character references, up to this end tag.
    Escapable(Tag),
    /// Literal text, up to this end tag.
    Raw(Tag),
    /// Literal text to the end of the input.
    Plain,
}

pub struct Scanner<'a> {
    source: Cow<'a, str>,
    /// The copy of `source` among the tree's strings.
    stored: Span,
    at: usize,
    /// Where the text of the current CDATA section ends.
    cdata_end: Option<usize>,
}

impl<'a> Scanner<'a> {
    pub fn new(html: &'a str, dom: &mut Dom) -> Self {
        let source = match memchr(b'\r', html.as_bytes()) {
            Some(_) => Cow::Owned(html.replace("\r\n", "\n").replace('\r', "\n")),
            None => Cow::Borrowed(html),
        };
        Self { stored: dom.store(&source), source, at: 0, cdata_end: None }
    }

    /// The next token. The input ends early if the budget runs out.
    pub fn next(&mut self, dom: &mut Dom, mode: TextMode) -> Token {
        let text_end = match mode {
            TextMode::Markup | TextMode::Foreign => self.at,
            TextMode::Raw(Tag::Script) => self.script_end(),
            TextMode::Escapable(tag) | TextMode::Raw(tag) => self.end_tag_position(tag),
            TextMode::Plain => self.source.len(),
        };
        if text_end > self.at {
            return self.element_text(dom, text_end, matches!(mode, TextMode::Escapable(_)));
        }
        loop {
            let token = match self.source.as_bytes()[self.at..] {
                [] => return Token::Eof,
                [0, ..] => {
                    self.skip_while(|byte| byte == 0);
                    return Token::Null;
                }
                _ if self.cdata_end.is_some() => self.cdata_text(),
                [b'<', b'a'..=b'z' | b'A'..=b'Z', ..] => {
                    return self.tag(dom, 1).map_or(Token::Eof, Token::Start);
                }
                [b'<', b'/', b'a'..=b'z' | b'A'..=b'Z', ..] => {
                    return self.tag(dom, 2).map_or(Token::Eof, |tag| Token::End(tag.name));
                }
                [b'<', b'!' | b'?', ..] | [b'<', b'/', _, ..] => self.declaration(mode),
                _ => return self.text(dom),
            };
            if let Some(token) = token {
                return token;
            }
        }
    }

    fn rest(&self) -> &[u8] {
        &self.source.as_bytes()[self.at..]
    }

    fn skip_while(&mut self, skip: impl Fn(u8) -> bool) {
        self.at += self.rest().iter().take_while(|&&byte| skip(byte)).count();
    }

    /// Text up to the next tag, comment or U+0000.
    fn text(&mut self, dom: &mut Dom) -> Token {
        let (start, mut literal) = (self.at, true);
        loop {
            self.at += memchr3(b'<', b'&', 0, self.rest()).unwrap_or(self.rest().len());
            match self.rest() {
                [] | [0, ..] | [b'<', b'a'..=b'z' | b'A'..=b'Z' | b'!' | b'?', ..] | [b'<', b'/', _, ..] => {
                    break;
                }
                [byte, ..] => literal &= *byte != b'&',
            }
            self.at += 1;
        }
        Token::Text(match literal {
            true => self.stored.slice(start, self.at),
            false => dom.store_with(|out| decode::text(&self.source[start..self.at], out)),
        })
    }

    /// The whole content of an element that holds only text.
    fn element_text(&mut self, dom: &mut Dom, end: usize, escapable: bool) -> Token {
        let start = std::mem::replace(&mut self.at, end);
        let text = &self.source[start..end];
        Token::Text(if escapable {
            dom.store_with(|out| decode::text(text, out))
        } else if memchr(0, text.as_bytes()).is_some() {
            dom.store(&text.replace('\0', "\u{FFFD}"))
        } else {
            self.stored.slice(start, end)
        })
    }

    fn cdata_text(&mut self) -> Option<Token> {
        let (start, end) = (self.at, self.cdata_end?);
        if start == end {
            (self.at, self.cdata_end) = ((end + "]]>".len()).min(self.source.len()), None);
            return None;
        }
        self.at += memchr(0, &self.rest()[..end - start]).unwrap_or(end - start);
        Some(Token::Text(self.stored.slice(start, self.at)))
    }

    /// A comment, a doctype, the start of a CDATA section, or junk that counts as a comment.
    fn declaration(&mut self, mode: TextMode) -> Option<Token> {
        let rest = self.rest();
        let through_bracket = || memchr(b'>', rest).map_or(rest.len(), |at| at + 1);
        let (length, token) = if rest.starts_with(b"<!--") {
            let closes =
                |&at: &usize| rest[..at].ends_with(b"--") || (at >= 7 && rest[..at].ends_with(b"--!"));
            let length = memchr::memchr_iter(b'>', rest).find(closes).map_or(rest.len(), |at| at + 1);
            let text = rest[4..length].strip_suffix(b"-->").map_or(0, <[u8]>::len);
            (length, Some(Token::Comment(self.stored.slice(self.at + 4, self.at + 4 + text))))
        } else if rest.get(..9).is_some_and(|start| start.eq_ignore_ascii_case(b"<!doctype")) {
            let doctype = &self.source[self.at..][..through_bracket()];
            (doctype.len(), Some(Token::Doctype { quirks: decode::doctype_is_quirky(doctype) }))
        } else if mode == TextMode::Foreign && rest.starts_with(b"<![CDATA[") {
            self.cdata_end = Some(self.at + memmem::find(rest, b"]]>").unwrap_or(rest.len()));
            ("<![CDATA[".len(), None)
        } else {
            (through_bracket(), (!rest.starts_with(b"</>")).then_some(Token::Comment(Span::default())))
        };
        self.at += length;
        token
    }

    /// A tag whose name begins `opener` bytes on; `None` if the input ends inside it.
    #[inline(always)]
    fn tag(&mut self, dom: &mut Dom, opener: usize) -> Option<StartTag> {
        self.at += opener;
        let spelling = self.name(dom, 0, ends_name);
        let name = Name { tag: Tag::named(dom.bytes(spelling)), spelling };
        let mut attributes = dom.begin_attributes();
        loop {
            self.skip_while(is_space);
            let (length, self_closing) = match self.rest() {
                [] => return None,
                [b'>', ..] => (1, false),
                [b'/', b'>', ..] => (2, true),
                [b'/', ..] => {
                    self.at += 1;
                    continue;
                }
                _ => {
                    self.attribute(dom, &mut attributes);
                    dom.budget.check().ok()?;
                    continue;
                }
            };
            self.at += length;
            return Some(StartTag { name, attributes, self_closing });
        }
    }

    /// A name of at least `minimum` bytes, in lower case.
    #[inline]
    fn name(&mut self, dom: &mut Dom, minimum: usize, ends: impl Fn(u8) -> bool) -> Span {
        let start = self.at;
        self.skip_while(|byte| byte.is_ascii_lowercase());
        let lower_end = self.at;
        self.at = self.at.max(start + minimum);
        self.skip_while(|byte| !ends(byte));
        if self.source.as_bytes()[lower_end..self.at]
            .iter()
            .any(|&byte| byte == 0 || byte.is_ascii_uppercase())
        {
            let fold = |c: char| if c == '\0' { char::REPLACEMENT_CHARACTER } else { c.to_ascii_lowercase() };
            return dom.store_with(|out| out.extend(self.source[start..self.at].chars().map(fold)));
        }
        self.stored.slice(start, self.at)
    }

    fn attribute(&mut self, dom: &mut Dom, list: &mut Attributes) {
        let name = self.name(dom, 1, |byte| ends_name(byte) || byte == b'=');
        self.skip_while(is_space);
        let value = if self.rest().first() == Some(&b'=') { self.value(dom) } else { Span::default() };
        dom.budget.spend(list.len() * (1 + name.len() / 16));
        if dom.find_in(*list, &dom[name]).is_none() {
            dom.push_attribute(list, Attribute { name, value });
        }
    }

    fn value(&mut self, dom: &mut Dom) -> Span {
        self.at += 1;
        self.skip_while(is_space);
        let (start, end, literal) = match *self.rest() {
            [quote @ (b'"' | b'\''), ref inside @ ..] => {
                let plain = memchr3(quote, b'&', 0, inside).unwrap_or(inside.len());
                let literal = inside.get(plain) == Some(&quote);
                let length = match literal {
                    true => plain,
                    false => memchr(quote, inside).unwrap_or(inside.len()),
                };
                let start = self.at + 1;
                self.at = (start + length + 1).min(self.source.len());
                (start, start + length, literal)
            }
            _ => {
                let start = self.at;
                self.skip_while(|byte| !is_space(byte) && byte != b'>');
                (start, self.at, !self.source[start..self.at].contains(['&', '\0']))
            }
        };
        match literal {
            true => self.stored.slice(start, end),
            false => dom.store_with(|out| decode::attribute_value(&self.source[start..end], out)),
        }
    }

    /// The positions of the remaining `<` characters, each with what follows it.
    fn brackets(&self) -> impl Iterator<Item = (usize, &[u8])> {
        memchr::memchr_iter(b'<', self.rest()).map(|at| (self.at + at, &self.rest()[at + 1..]))
    }

    fn end_tag_position(&self, tag: Tag) -> usize {
        self.brackets().find(|(_, after)| is_end_tag(after, tag)).map_or(self.source.len(), |(at, _)| at)
    }

    /// Inside `<!-- -->`, a script may hold a whole `<script></script>` without ending.
    fn script_end(&self) -> usize {
        let (mut commented, mut nested, mut previous) = (false, false, self.at);
        for (at, after) in self.brackets() {
            if commented && memmem::find(&self.source.as_bytes()[previous..at], b"-->").is_some() {
                (commented, nested) = (false, false);
            }
            previous = at;
            if is_end_tag(after, Tag::Script) && !std::mem::take(&mut nested) {
                return at;
            }
            nested |= commented && starts_with_name(after, Tag::Script);
            commented |= after.starts_with(b"!--");
        }
        self.source.len()
    }
}

fn ends_name(byte: u8) -> bool {
    is_space(byte) || byte == b'/' || byte == b'>'
}

fn starts_with_name(bytes: &[u8], tag: Tag) -> bool {
    bytes.split_at_checked(tag.name().len()).is_some_and(|(name, rest)| {
        name.eq_ignore_ascii_case(tag.name().as_bytes()) && rest.first().copied().is_some_and(ends_name)
    })
}

fn is_end_tag(after_bracket: &[u8], tag: Tag) -> bool {
    after_bracket.strip_prefix(b"/").is_some_and(|name| starts_with_name(name, tag))
}
