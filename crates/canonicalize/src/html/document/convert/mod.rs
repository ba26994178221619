//! Walks the content in order, and decides what each element becomes.

mod phrases;
mod rows;

use rustc_hash::FxHashMap;

use super::blocks::{Blocks, Container};
use super::content::{Content, Holds};
use super::footnotes::Footnotes;
use super::formulas::Formula;
use super::inline::{Emphasis, Paragraph, Setting, Style};
use super::links::{self, Links};
use super::names::{BLOCKS, BOXES, Kinds};
use super::tables::Table;
use super::{classes, code, is_blank, small_number};
use crate::html::dom::{Dom, HEADINGS, NodeId, Tag};
use crate::outcome::Draft;
use crate::{Anchor, Error};

/// The title is that of the first heading.
pub fn to_markdown(dom: &Dom, content: &Content, links: Links, has_mathjax: bool) -> Result<Draft, Error> {
    let mut converter = Converter {
        dom,
        content,
        links,
        has_mathjax,
        footnotes: Footnotes::find(dom, content),
        state: State::default(),
    };
    converter.walk(content.root)?;
    converter.end_paragraph()?;
    let State { blocks, anchors, title, .. } = converter.state;
    Ok(Draft { title, markdown: blocks.markdown, anchors })
}

struct Converter<'a> {
    dom: &'a Dom,
    content: &'a Content,
    links: Links,
    has_mathjax: bool,
    footnotes: Footnotes,
    state: State<'a>,
}

#[derive(Default)]
struct State<'a> {
    blocks: Blocks,
    anchors: Vec<Anchor>,
    title: Option<String>,
    paragraph: Paragraph,
    /// The markdown of the last paragraph, kept for its memory.
    finished: String,
    mode: Mode,
    style: Style,
    /// The destinations of the links so far, and their total size.
    destinations: Vec<String>,
    destination_bytes: usize,
    lists: Vec<List>,
    /// The rows that become list items, and the header that labels each of their cells.
    table_parts: FxHashMap<NodeId, TablePart>,
    /// The paragraph holds only a label, so what follows joins it even if it is a block.
    awaits_text: bool,
    /// The last id or name since the last text.
    preceding_name: Option<&'a str>,
}

/// Headings, terms and the cells of a pipe table each have to fit on one line.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Mode {
    #[default]
    Blocks,
    Line,
    Cell,
}

struct List {
    start: Option<u32>,
    items: u32,
}

enum TablePart {
    Row,
    Cell { header: Option<NodeId> },
}

/// What is left to do after an element's children.
enum End {
    Nothing,
    Text(&'static str),
    Space,
    Block,
    Labelled,
    Container,
    List,
}

impl Converter<'_> {
    /// Only one-line elements start a walk of their own, and never inside another, so this recurses once.
    fn walk(&mut self, root: NodeId) -> Result<(), Error> {
        let dom = self.dom;
        let mut open: Vec<(NodeId, Style, End)> = Vec::new();
        let mut next = dom[root].first_child;
        loop {
            let Some(node) = next else {
                let Some((element, outer_style, end)) = open.pop() else { return Ok(()) };
                self.end(end)?;
                (self.state.style, next) = (outer_style, dom[element].next);
                continue;
            };
            dom.budget.spend(1);
            next = dom[node].next;
            if dom[node].is_text() {
                self.text_node(dom.text(node))?;
            } else if dom[node].is_element() {
                let outer_style = self.state.style;
                if let Some(end) = self.begin(node)? {
                    open.push((node, outer_style, end));
                    next = dom[node].first_child;
                }
                dom.check()?;
            }
        }
    }

    /// Returns `None` if the element is done with, children and all.
    fn begin(&mut self, element: NodeId) -> Result<Option<End>, Error> {
        let (dom, tag) = (self.dom, self.dom[element].tag);
        let preceding_name = self.state.preceding_name;
        self.state.preceding_name = links::own_name(dom, element).or(preceding_name);
        if self.footnotes.labels.contains(&element) || links::permalink(dom, element).is_some() {
            return Ok(None);
        }
        if let Some(number) = self.footnotes.references.get(&element) {
            self.markup(&format!("[^{number}]"), Style { script: None, ..self.state.style });
            return Ok(None);
        }
        let formula = Formula::of(dom, element, self.content.kinds(element));
        if formula.is_some() || matches!(tag, Tag::Math | Tag::Script) {
            return self.formula(formula).map(|()| None);
        }
        if self.state.mode == Mode::Blocks && self.whole_block(element, preceding_name)? {
            return Ok(None);
        }
        if BLOCKS.has(tag) || BOXES.has(tag) { self.begin_block(element) } else { self.begin_inline(element) }
    }

    /// Writes the element if it is code, a heading, a term, a signature or a pipe table.
    fn whole_block(&mut self, element: NodeId, preceding_name: Option<&str>) -> Result<bool, Error> {
        let (dom, tag) = (self.dom, self.dom[element].tag);
        let (kinds, holds) = (self.content.kinds(element), self.content.holds(element));
        let is_code = match tag {
            Tag::Pre | Tag::Listing | Tag::Xmp | Tag::Plaintext | Tag::Textarea => true,
            Tag::Div | Tag::Table => {
                kinds.has(Kinds::CODE_BLOCK) && !holds.any(Holds::PRE | Holds::PARAGRAPH | Holds::HEADING)
            }
            Tag::Code => {
                holds.any(Holds::LINE_BREAK) && !holds.any(Holds::PRE) && self.state.paragraph.is_empty()
            }
            _ => false,
        };
        if is_code {
            self.end_paragraph()?;
            for block in code::fenced(dom, self.content, element) {
                self.write(&block)?;
            }
            return Ok(true);
        }
        let level = HEADINGS.iter().position(|&heading| heading == tag);
        let is_term = tag == Tag::Dt || (kinds.has(Kinds::SIGNATURE) && matches!(tag, Tag::Div | Tag::Table));
        if level.is_some() || (is_term && !holds.any(Holds::PRE | Holds::HEADING)) {
            let style = match level {
                Some(_) => Style::default(),
                None if holds.any(Holds::SIGNATURE) => Style { code: true, ..Style::default() },
                None => Style { emphasis: Some(Emphasis::Bold), ..Style::default() },
            };
            self.titled_line(element, level, style, preceding_name)?;
            return Ok(true);
        }
        if tag == Tag::Table {
            match Table::of(dom, self.content, element)? {
                Table::Pipes(grid) => return self.pipe_table(element, &grid).map(|()| true),
                Table::Items(grid) => self.plan_items(&grid),
                Table::Layout => {}
            }
        }
        Ok(false)
    }

    fn begin_block(&mut self, element: NodeId) -> Result<Option<End>, Error> {
        let (dom, tag, mode) = (self.dom, self.dom[element].tag, self.state.mode);
        let mut container = None;
        match (self.state.table_parts.get(&element), tag) {
            (Some(TablePart::Row), _) => container = Some(Container::item("- ".to_owned(), false)),
            (Some(&TablePart::Cell { header }), _) => return self.labelled_cell(element, header).map(Some),
            _ if BOXES.has(tag) => {
                self.state.paragraph.push_space(self.state.style);
                return Ok(Some(End::Space));
            }
            _ if mode == Mode::Blocks
                && let Some(number) = self.footnotes.notes.get(&element) =>
            {
                container = Some(Container::footnote(number));
            }
            (None, Tag::Ul | Tag::Ol | Tag::Menu | Tag::Dir) => {
                let start = dom.attribute(element, "start").and_then(small_number).unwrap_or(1);
                self.state.lists.push(List { start: (tag == Tag::Ol).then_some(start), items: 0 });
                return self.edge().map(|()| Some(End::List));
            }
            (None, Tag::Li) if mode != Mode::Line && !self.is_section(element) => {
                let (marker, is_first) = self.next_item();
                if mode == Mode::Cell {
                    return self.label(&marker, Style::default()).map(Some);
                }
                container = Some(Container::item(marker, is_first));
            }
            _ if mode == Mode::Blocks && self.is_quoted(element) => container = Some(Container::quote()),
            (None, Tag::Summary) => self.emphasise(Emphasis::Bold),
            _ => {}
        }
        let Some(container) = container else { return self.edge().map(|()| Some(End::Block)) };
        self.end_paragraph()?;
        self.state.blocks.open(container);
        if let Some(severity) = self.unspoken_severity(element) {
            self.write(severity)?;
        }
        Ok(Some(End::Container))
    }

    fn end(&mut self, end: End) -> Result<(), Error> {
        match end {
            End::Nothing => {}
            End::Text(text) => self.text(text),
            End::Space => self.state.paragraph.push_space(self.state.style),
            End::Block => self.edge()?,
            End::Labelled => {
                self.state.awaits_text = false;
                self.edge()?;
            }
            End::Container => {
                self.end_paragraph()?;
                self.state.blocks.close();
            }
            End::List => {
                self.state.lists.pop();
                self.edge()?;
            }
        }
        Ok(())
    }

    fn text_node(&mut self, mut text: &str) -> Result<(), Error> {
        self.dom.budget.spend_bytes(text.len());
        while self.has_mathjax
            && !self.state.style.code
            && let Some((before, formula, after)) = Formula::split(text)
        {
            self.text(before);
            self.formula(formula)?;
            text = after;
        }
        self.text(text);
        Ok(())
    }

    fn text(&mut self, text: &str) {
        if self.state.paragraph.push_text(text, self.state.style) {
            (self.state.awaits_text, self.state.preceding_name) = (false, None);
        }
    }

    fn markup(&mut self, markup: &str, style: Style) {
        self.state.paragraph.push_markup(markup, style);
        (self.state.awaits_text, self.state.preceding_name) = (false, None);
    }

    fn formula(&mut self, formula: Option<Formula>) -> Result<(), Error> {
        let Some(formula) = formula else { return Ok(()) };
        if formula.is_display {
            self.edge()?;
        }
        self.markup(&formula.markdown(), self.state.style);
        if formula.is_display { self.edge() } else { Ok(()) }
    }

    fn line_break(&mut self) -> Result<(), Error> {
        match self.state.mode {
            Mode::Line => self.state.paragraph.push_space(self.state.style),
            Mode::Blocks if self.state.paragraph.ends_with_break() => self.end_paragraph()?,
            _ => self.state.paragraph.push_break(),
        }
        Ok(())
    }

    /// The start or end of a block element.
    fn edge(&mut self) -> Result<(), Error> {
        match self.state.mode {
            _ if self.state.awaits_text => Ok(()),
            Mode::Blocks => self.end_paragraph(),
            Mode::Line | Mode::Cell => self.line_break(),
        }
    }

    fn end_paragraph(&mut self) -> Result<(), Error> {
        self.state.awaits_text = false;
        self.finish_paragraph(Setting::Body)?;
        let State { blocks, finished, .. } = &mut self.state;
        if !finished.is_empty() {
            blocks.write(finished, &self.dom.budget)?;
        }
        Ok(())
    }

    fn finish_paragraph(&mut self, setting: Setting) -> Result<(), Error> {
        let State { paragraph, destinations, finished, .. } = &mut self.state;
        // A link is written again after each line break inside it.
        self.dom.budget.check_room(paragraph.most_link_bytes(destinations))?;
        paragraph.take(setting, destinations, finished);
        Ok(())
    }

    fn write(&mut self, block: &str) -> Result<usize, Error> {
        self.state.preceding_name = None;
        self.state.blocks.write(block, &self.dom.budget)
    }

    /// Fills the paragraph with an element's children, as one line.
    fn fill_line(&mut self, element: NodeId, mode: Mode, style: Style) -> Result<(), Error> {
        let outer_style = std::mem::replace(&mut self.state.style, style);
        self.state.mode = mode;
        self.walk(element)?;
        (self.state.mode, self.state.style) = (Mode::Blocks, outer_style);
        Ok(())
    }

    /// A heading of this level, counted from 0, or a defined term.
    fn titled_line(
        &mut self,
        element: NodeId,
        level: Option<usize>,
        style: Style,
        preceding_name: Option<&str>,
    ) -> Result<(), Error> {
        self.end_paragraph()?;
        self.fill_line(element, Mode::Line, style)?;
        if self.state.paragraph.is_empty() {
            return Ok(());
        }
        if level.is_some() && self.state.title.is_none() {
            self.state.title = Some(self.state.paragraph.unstyled().to_owned());
        }
        self.finish_paragraph(if level.is_some() { Setting::Heading } else { Setting::Body })?;
        let marker = level.map_or("", |level| &"###### "[5 - level..]);
        let offset = self.write(&[marker, &self.state.finished].concat())?;
        self.state
            .anchors
            .extend(links::anchor(self.dom, element, preceding_name).map(|name| Anchor { offset, name }));
        Ok(())
    }

    /// Javadoc and others make each section an item of a list without bullets.
    fn is_section(&self, item: NodeId) -> bool {
        self.content.holds(item).any(Holds::HEADING)
            && self.state.lists.last().is_none_or(|list| list.start.is_none())
    }

    fn next_item(&mut self) -> (String, bool) {
        let Some(list) = self.state.lists.last_mut() else { return ("- ".to_owned(), false) };
        let marker = list.start.map_or("- ".to_owned(), |start| format!("{}. ", start + list.items));
        list.items += 1;
        (marker, list.items == 1)
    }

    fn label(&mut self, text: &str, style: Style) -> Result<End, Error> {
        self.edge()?;
        self.state.paragraph.push_text(text, style);
        self.state.awaits_text = true;
        Ok(End::Labelled)
    }

    /// Documentation often indents code and tables with a `<blockquote>`, whose markers would spoil them for pasting.
    fn is_quoted(&self, element: NodeId) -> bool {
        let is_admonition = self.content.kinds(element).has(Kinds::ADMONITION);
        match self.dom[element].tag {
            Tag::Aside => !classes(self.dom, element).any(|class| class == "footnote-list"),
            Tag::Blockquote => is_admonition || !self.content.holds(element).any(Holds::PRE | Holds::TABLE),
            Tag::Div | Tag::P | Tag::Details => is_admonition,
            _ => false,
        }
    }

    /// A first line for a warning that says so only by its colour.
    fn unspoken_severity(&self, element: NodeId) -> Option<&'static str> {
        const SEVERITIES: [(&str, &str); 3] =
            [("danger", "**Danger**"), ("warning", "**Warning**"), ("caution", "**Caution**")];
        let (word, line) = classes(self.dom, element)
            .filter(|_| self.content.kinds(element).has(Kinds::ADMONITION))
            .find_map(|class| {
                SEVERITIES.into_iter().find(|(word, _)| class.rsplit('-').next() == Some(word))
            })?;
        let text = self.dom.text_content(element);
        (!is_blank(&text) && !text.to_ascii_lowercase().contains(word)).then_some(line)
    }
}
