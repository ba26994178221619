//! Tree construction: the state, the dispatch on insertion modes, and the ways to insert a node.

use super::formatting::Entry;
use super::stack::Open;
use super::{Dialect, Scanner, StartTag, TextMode, Token, is_space};
use crate::html::dom::{Attributes, Dom, Kind, Name, NodeId, Span, Tag};
use crate::{Error, MAX_NODES};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Initial,
    BeforeHtml,
    BeforeHead,
    InHead,
    InHeadNoscript,
    AfterHead,
    InBody,
    InTable,
    InCaption,
    InColumnGroup,
    InTableBody,
    InRow,
    InCell,
    InSelect,
    InSelectInTable,
    InTemplate,
    AfterBody,
    AfterAfterBody,
    InFrameset,
    AfterFrameset,
}

/// What is left of a token after a mode's rules: nothing, or a token for the mode that they switched to.
pub type Again = Option<Token>;

pub struct Builder<'a> {
    pub dom: &'a mut Dom,
    pub dialect: Dialect,
    pub mode: Mode,
    pub stack: Vec<Open>,
    pub open_counts: [u32; Tag::COUNT],
    pub formatting: Vec<Entry>,
    pub template_modes: Vec<Mode>,
    /// The element whose `innerHTML` is being set.
    pub context: Option<Tag>,
    pub head: Option<NodeId>,
    pub form: Option<NodeId>,
    pub quirks: bool,
    pub frameset_ok: bool,
    pub foster_parenting: bool,
    pub skip_line_feed: bool,
    /// Set while the current element holds only text.
    pub text_mode: Option<TextMode>,
    /// Text met directly inside a table, held until it is known whether it is all white space.
    pub table_text: Vec<Span>,
    /// Text nodes that continue the one before them. They are merged at the end, when that copies
    /// each byte once.
    continuations: Vec<NodeId>,
    /// Comments keep the text around them apart until the end, and are then dropped.
    comments: Vec<NodeId>,
    pub templates: Vec<NodeId>,
    max_depth: usize,
}

impl<'a> Builder<'a> {
    pub fn new(dom: &'a mut Dom, dialect: Dialect, max_depth: usize) -> Self {
        Self {
            dom,
            dialect,
            mode: Mode::Initial,
            stack: Vec::with_capacity(32),
            open_counts: [0; Tag::COUNT],
            formatting: Vec::new(),
            template_modes: Vec::new(),
            context: None,
            head: None,
            form: None,
            quirks: false,
            // A frameset that replaced Turndown's wrapper would make the published procedure throw.
            frameset_ok: dialect != Dialect::Domino,
            foster_parenting: false,
            skip_line_feed: false,
            text_mode: None,
            table_text: Vec::new(),
            continuations: Vec::new(),
            comments: Vec::new(),
            templates: Vec::new(),
            max_depth,
        }
    }

    /// Parses into `root` as if inside a `context` element. jsdom never does this in quirks mode.
    pub fn within(mut self, root: NodeId, context: Tag) -> Self {
        self.context = Some(context);
        self.push(root);
        self.reset_mode();
        self
    }

    pub fn run(mut self, html: &str) -> Result<(), Error> {
        let max_created = self.dom.created() + MAX_NODES;
        let mut scanner = Scanner::new(html, self.dom);
        loop {
            let markup = if self.in_foreign_text() { TextMode::Foreign } else { TextMode::Markup };
            let token = scanner.next(self.dom, self.text_mode.unwrap_or(markup));
            self.process(&token);
            self.dom.check()?;
            if self.stack.len() > self.max_depth {
                return Err(Error::TooDeep);
            }
            if self.dom.created() > max_created {
                return Err(Error::TooManyNodes);
            }
            if let Token::Eof = token {
                self.finish();
                return self.dom.check();
            }
        }
    }

    fn process(&mut self, token: &Token) {
        if std::mem::take(&mut self.skip_line_feed)
            && let &Token::Text(text) = token
            && self.dom[text].starts_with('\n')
        {
            if text.len() > 1 {
                self.process(&Token::Text(text.split_at(1).1));
            }
            return;
        }
        if let Some(TextMode::Escapable(_) | TextMode::Raw(_)) = self.text_mode {
            if let &Token::Text(text) = token {
                return self.insert_text(text);
            }
            self.text_mode = None;
            self.pop();
            if !matches!(token, Token::Eof) {
                return;
            }
        }
        if !self.table_text.is_empty() && !matches!(token, Token::Text(_) | Token::Null) {
            self.flush_table_text();
        }
        let mut again = if self.is_foreign(token) { self.in_foreign(token) } else { self.step(token) };
        while let Some(token) = &again {
            self.dom.budget.spend(1);
            again = if self.dom.check().is_ok() { self.step(token) } else { None };
        }
    }

    fn step(&mut self, token: &Token) -> Again {
        match self.mode {
            Mode::Initial => self.initial(token),
            Mode::BeforeHtml => self.before_html(token),
            Mode::BeforeHead => self.before_head(token),
            Mode::InHead => self.in_head(token),
            Mode::InHeadNoscript => self.in_head_noscript(token),
            Mode::AfterHead => self.after_head(token),
            Mode::InBody => self.in_body(token),
            Mode::InTable => self.in_table(token),
            Mode::InCaption => self.in_caption(token),
            Mode::InColumnGroup => self.in_column_group(token),
            Mode::InTableBody => self.in_table_body(token),
            Mode::InRow => self.in_row(token),
            Mode::InCell => self.in_cell(token),
            Mode::InSelect => self.in_select(token),
            Mode::InSelectInTable => self.in_select_in_table(token),
            Mode::InTemplate => self.in_template(token),
            Mode::AfterBody | Mode::AfterAfterBody => self.after_body(token),
            Mode::InFrameset | Mode::AfterFrameset => self.in_frameset(token),
        }
    }

    fn finish(&mut self) {
        // A run of continuations is merged in one go, from its first, so that its text stays last
        // among the strings and is not copied again.
        let pending: rustc_hash::FxHashSet<NodeId> = self.continuations.iter().copied().collect();
        for &first in &self.continuations {
            let Some(head) = self.dom[first].previous else { continue };
            while let Some(tail) = self.dom[head].next.filter(|tail| pending.contains(tail)) {
                self.dom.merge_text(head, tail);
            }
        }
        self.comments.iter().for_each(|&comment| self.dom.detach(comment));
        self.templates.iter().for_each(|&template| self.dom.clear_children(template));
    }

    /// Switches mode and has the token processed again.
    pub fn again_in(&mut self, mode: Mode, token: &Token) -> Again {
        self.mode = mode;
        Some(*token)
    }

    /// Picks the mode that suits the open elements.
    pub fn reset_mode(&mut self) {
        use Tag::*;
        let decides = |tag| {
            matches!(tag, Tr | Tbody | Thead | Tfoot | Caption | Colgroup | Table | Td | Th)
                || matches!(tag, Body | Frameset | Select | Template | Html | Head)
        };
        let index = self.innermost(|open| decides(open.loose)).unwrap_or(0);
        let tag = self.context.filter(|_| index == 0).or(self.stack.get(index).map(|open| open.loose));
        self.mode = match tag.unwrap_or(Other) {
            Tr => Mode::InRow,
            Tbody | Thead | Tfoot => Mode::InTableBody,
            Caption => Mode::InCaption,
            Colgroup => Mode::InColumnGroup,
            Table => Mode::InTable,
            Td | Th => Mode::InCell,
            Frameset => Mode::InFrameset,
            Select => match self.stack[..index].iter().rfind(|open| matches!(open.loose, Table | Template)) {
                Some(open) if open.loose == Table => Mode::InSelectInTable,
                _ => Mode::InSelect,
            },
            Template => self.template_modes.last().copied().unwrap_or(Mode::InBody),
            Html if self.head.is_some() => Mode::AfterHead,
            Html => Mode::BeforeHead,
            Head => Mode::InHead,
            _ => Mode::InBody,
        };
    }

    /// Where a new node goes: its parent, and the table that it precedes if it is moved out of one.
    fn place(&self) -> (NodeId, Option<NodeId>) {
        let current = self.current();
        if self.foster_parenting && holds_rows(current.loose) {
            self.foster_place()
        } else {
            (current.node, None)
        }
    }

    pub fn foster_place(&self) -> (NodeId, Option<NodeId>) {
        let index = self.innermost(|open| matches!(open.html, Tag::Table | Tag::Template)).unwrap_or(0);
        let open = self.stack[index];
        match (open.html, self.dom[open.node].parent) {
            (Tag::Table, Some(parent)) => (parent, Some(open.node)),
            (Tag::Table, None) => (self.stack[index - 1].node, None),
            _ => (open.node, None),
        }
    }

    pub fn attach(&mut self, node: NodeId) {
        let (parent, before) = self.place();
        self.dom.insert(parent, node, before);
    }

    /// Inserts an element without opening it.
    pub fn insert_empty(&mut self, kind: Kind, tag: &StartTag) -> NodeId {
        let node = self.dom.create(kind, tag.name, tag.attributes);
        self.attach(node);
        node
    }

    /// Inserts and opens an HTML element.
    pub fn insert(&mut self, tag: &StartTag) -> NodeId {
        let node = self.insert_empty(Kind::Html, tag);
        self.push(node);
        node
    }

    /// Inserts an element that holds only text.
    pub fn insert_text_element(&mut self, tag: &StartTag, mode: fn(Tag) -> TextMode) {
        self.insert(tag);
        self.text_mode = Some(mode(tag.name.tag));
    }

    pub fn insert_comment(&mut self, text: Span) {
        let comment =
            self.dom.create(Kind::Comment, Name { tag: Tag::Other, spelling: text }, Attributes::default());
        self.dom.append(self.current().node, comment);
        if self.dialect != Dialect::Parse5 {
            self.comments.push(comment);
        }
    }

    pub fn insert_text(&mut self, text: Span) {
        if text.is_empty() {
            return;
        }
        let (parent, before) = self.place();
        let previous = before.map_or(self.dom[parent].last_child, |table| self.dom[table].previous);
        let continues = previous.is_some_and(|previous| self.dom[previous].is_text());
        if before.is_some() && !continues && self.dialect == Dialect::Jsdom {
            // jsdom puts such text at the end of the table's parent, one node for each of parse5's tokens.
            for run in self.runs(text) {
                let node = self.dom.create_text(run);
                self.dom.append(parent, node);
            }
            return;
        }
        let node = self.dom.create_text(text);
        self.dom.insert(parent, node, before);
        if continues {
            self.continuations.push(node);
        }
    }

    /// The alternating runs of white space and other characters in a text.
    pub fn runs(&self, text: Span) -> Vec<Span> {
        let mut end = 0;
        let runs = self.dom.bytes(text).chunk_by(|&one, &other| is_space(one) == is_space(other));
        runs.take(MAX_NODES + 1)
            .map(|run| {
                end += run.len();
                text.slice(end - run.len(), end)
            })
            .collect()
    }

    /// A text's leading white space, and the rest.
    pub fn split_space(&self, text: Span) -> (Span, Span) {
        text.split_at(self.dom.bytes(text).iter().take_while(|&&byte| is_space(byte)).count())
    }

    pub fn is_blank(&self, text: Span) -> bool {
        self.split_space(text).1.is_empty()
    }
}

/// Whether text and stray elements are moved out of this part of a table.
pub fn holds_rows(tag: Tag) -> bool {
    matches!(tag, Tag::Table | Tag::Tbody | Tag::Tfoot | Tag::Thead | Tag::Tr)
}
