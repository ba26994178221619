//! Which part of a page is its content: its `main`, or else its body, less what surrounds and decorates it.

use super::names::{FRAME_IDS, Kinds, WITHOUT_TEXT};
use super::{classes, formulas, is_blank, is_converted_whole, prose_nodes, tabs, texts};
use crate::Error;
use crate::html::dom::{Dom, NodeId, Tag};

/// What is left inside an element, the element itself included.
#[derive(Clone, Copy, Debug, Default)]
pub struct Holds(u16);

impl Holds {
    pub const PRE: Self = Self(1);
    pub const HEADING: Self = Self(1 << 1);
    pub const TABLE: Self = Self(1 << 2);
    pub const PARAGRAPH: Self = Self(1 << 3);
    pub const LINE_BREAK: Self = Self(1 << 4);
    pub const SIGNATURE: Self = Self(1 << 5);
    const NUMBERED_LIST: Self = Self(1 << 6);
    /// The last `h1`. An earlier one often names the site.
    const PAGE_HEADING: Self = Self(1 << 7);
    const LINK: Self = Self(1 << 8);
    /// Text outside links and headings.
    const OWN_TEXT: Self = Self(1 << 9);
    const ARTICLE: Self = Self(1 << 10);

    pub fn any(self, wanted: Self) -> bool {
        self.0 & wanted.0 != 0
    }
}

impl std::ops::BitOr for Holds {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The content of a page, and what is known of each element in it.
pub struct Content {
    pub root: NodeId,
    facts: Vec<(Kinds, Holds)>,
}

impl Content {
    /// Removes everything else from the tree.
    pub fn find(dom: &mut Dom) -> Result<Self, Error> {
        for node in dom.find_all(|tag| tag == Tag::Script || WITHOUT_TEXT.has(tag)) {
            if !formulas::is_tex_script(dom, node) {
                dom.detach(node);
            }
        }
        let main = gather_main(dom);
        let root = main.or(dom.body()).unwrap_or_else(|| dom.create_element(Tag::Div));
        tabs::label_panels(dom, root);
        let mut content = Self { root, facts: vec![Default::default(); dom.created()] };
        let heading = prose_nodes(dom, root).filter(|&node| dom[node].tag == Tag::H1).last();
        let is_article = |node: NodeId| dom[node].tag == Tag::Article;
        let is_an_article = match heading {
            Some(heading) => dom.ancestors(heading).any(is_article),
            None => prose_nodes(dom, root).any(is_article),
        };
        let page = Page { has_main: main.is_some(), is_an_article, heading };
        content.prune(dom, &page);
        dom.check()?;
        Ok(content)
    }

    pub fn kinds(&self, node: NodeId) -> Kinds {
        self.facts[node.index()].0
    }

    pub fn holds(&self, node: NodeId) -> Holds {
        self.facts[node.index()].1
    }

    /// Judges each element after its children, since what it holds decides whether it stays.
    fn prune(&mut self, dom: &mut Dom, page: &Page) {
        let mut open = vec![(self.root, Place::default())];
        let mut next = dom[self.root].first_child;
        while let Some(&(parent, place)) = open.last() {
            let Some(node) = next else {
                open.pop();
                let Some(&(grandparent, place)) = open.last() else { break };
                next = dom[parent].next;
                self.judge(dom, parent, grandparent, place, page);
                continue;
            };
            if dom[node].is_element() {
                open.push((node, place.inside(dom[node].tag)));
                next = dom[node].first_child.filter(|_| !is_converted_whole(dom[node].tag));
                continue;
            }
            if dom[node].is_text() && !self.holds(parent).any(Holds::OWN_TEXT) && !is_blank(dom.text(node)) {
                self.add(parent, Holds::OWN_TEXT);
            }
            next = dom[node].next;
        }
    }

    fn add(&mut self, element: NodeId, holds: Holds) {
        self.facts[element.index()].1.0 |= holds.0;
    }

    fn judge(&mut self, dom: &mut Dom, element: NodeId, parent: NodeId, place: Place, page: &Page) {
        let (tag, kinds) = (dom[element].tag, Kinds::of(dom, element));
        let mut holds = self.holds(element);
        let is_link = tag == Tag::A && dom.attribute(element, "href").is_some();
        if is_link || tag.is_heading() {
            holds.0 &= !Holds::OWN_TEXT.0;
        }
        for (is_so, fact) in [
            (tag == Tag::Pre, Holds::PRE | Holds::OWN_TEXT),
            (tag.is_heading(), Holds::HEADING),
            (tag == Tag::Table, Holds::TABLE),
            (tag == Tag::P, Holds::PARAGRAPH),
            (matches!(tag, Tag::Br | Tag::Div), Holds::LINE_BREAK),
            (kinds.has(Kinds::SIGNATURE), Holds::SIGNATURE),
            (tag == Tag::Ol, Holds::NUMBERED_LIST),
            (page.heading == Some(element), Holds::PAGE_HEADING),
            (is_link, Holds::LINK),
            (tag == Tag::Article, Holds::ARTICLE),
        ] {
            holds.0 |= if is_so { fact.0 } else { 0 };
        }
        self.facts[element.index()] = (kinds, holds);

        let is_protected = holds.any(Holds::PRE | Holds::PAGE_HEADING);
        if is_decoration(dom, element, kinds, place)
            || (!is_protected && self.is_frame(dom, element, place, page))
        {
            return dom.detach(element);
        }
        if let Some(gutter) = self.gutter_cell(dom, element) {
            dom.detach(gutter);
        }
        self.add(parent, holds);
    }

    fn is_frame(&self, dom: &Dom, element: NodeId, place: Place, page: &Page) -> bool {
        let (tag, kinds, holds) = (dom[element].tag, self.kinds(element), self.holds(element));
        let is_only_links = holds.any(Holds::LINK) && !holds.any(Holds::OWN_TEXT);
        let by_tag = match tag {
            Tag::Nav | Tag::Search | Tag::Dialog => true,
            Tag::Header => !page.has_main && !place.in_article && !place.in_section,
            Tag::Footer => {
                let has_notes =
                    holds.any(Holds::NUMBERED_LIST) || (place.in_article && holds.any(Holds::PARAGRAPH));
                !has_notes && !place.in_quotation
            }
            Tag::Aside => is_only_links && !place.in_article && !kinds.has(Kinds::ADMONITION),
            Tag::Ul | Tag::Ol => {
                is_only_links && page.is_an_article && !place.in_article && !holds.any(Holds::ARTICLE)
            }
            // Texinfo's line of "Next", "Previous" and "Up".
            Tag::P => dom.child_elements(element).any(|link| {
                dom.attribute(link, "accesskey").is_some() && dom.attribute(link, "rel").is_some()
            }),
            _ => false,
        };
        by_tag
            || kinds.has(Kinds::FRAME)
            || (kinds.has(Kinds::ASIDE) && is_only_links)
            || (!page.has_main && (kinds.has(Kinds::LIKELY_FRAME) || has_frame_id(dom, element)))
    }

    /// The first cell of a table's only row, if it numbers the lines of code in the second.
    fn gutter_cell(&self, dom: &Dom, row: NodeId) -> Option<NodeId> {
        if dom[row].tag != Tag::Tr || dom.previous_element(row).or(dom.next_element(row)).is_some() {
            return None;
        }
        let mut cells = dom.child_elements(row);
        let (numbers, code) = (cells.next()?, cells.next()?);
        let is_numbers =
            |text: &str| text.bytes().all(|byte| byte.is_ascii_digit() || byte.is_ascii_whitespace());
        (self.holds(code).any(Holds::PRE) && texts(dom, numbers).all(is_numbers)).then_some(numbers)
    }
}

struct Page {
    has_main: bool,
    /// Its content is in an `article`. Below a heading that is outside them, articles are only cards.
    is_an_article: bool,
    heading: Option<NodeId>,
}

/// What an element lies inside.
#[derive(Clone, Copy, Default)]
struct Place {
    in_article: bool,
    in_section: bool,
    in_quotation: bool,
    in_paragraph: bool,
    in_cell: bool,
}

impl Place {
    fn inside(mut self, tag: Tag) -> Self {
        match tag {
            Tag::Article => self.in_article = true,
            Tag::Section | Tag::Aside => self.in_section = true,
            Tag::Blockquote | Tag::Figure => self.in_quotation = true,
            Tag::P => self.in_paragraph = true,
            Tag::Td | Tag::Th => self.in_cell = true,
            _ => {}
        }
        self
    }
}

/// Moves the contents of the outermost `main` elements that hold text into one new element.
fn gather_main(dom: &mut Dom) -> Option<NodeId> {
    let is_main = |node: NodeId| dom[node].tag == Tag::Main || dom.attribute(node, "role") == Some("main");
    let mains: Vec<NodeId> = dom
        .descendants_where(dom.body()?, |node| !is_main(node) && !is_converted_whole(dom[node].tag))
        .filter(|&node| is_main(node) && !texts(dom, node).all(is_blank))
        .collect();
    let root = (!mains.is_empty()).then(|| dom.create_element(Tag::Div))?;
    for main in mains {
        let part = dom.create_element(Tag::Div);
        dom.move_children(main, part);
        dom.append(root, part);
    }
    Some(root)
}

fn is_decoration(dom: &Dom, element: NodeId, kinds: Kinds, place: Place) -> bool {
    let has = |name| dom.attribute(element, name).is_some();
    let by_tag = match dom[element].tag {
        // One in a sentence is a word of it, and one that opens a panel is that panel's title.
        Tag::Button => !place.in_paragraph && !has("aria-expanded") && !has("aria-controls"),
        Tag::Span => {
            classes(dom, element).any(|class| class == "lang")
                && dom.next_element(element).is_some_and(|next| dom[next].tag == Tag::Pre)
        }
        _ => false,
    };
    // In a table, unseen words are often all that says what an icon means.
    by_tag || kinds.has(Kinds::DECORATION) || (kinds.has(Kinds::UNSEEN) && !place.in_cell)
}

/// Generators make ids from headings, so a section about footers may well have the id `footer`.
fn has_frame_id(dom: &Dom, element: NodeId) -> bool {
    let is_box = matches!(dom[element].tag, Tag::Div | Tag::Details | Tag::Table);
    let Some(id) = dom.attribute(element, "id").filter(|id| is_box && FRAME_IDS.contains(id)) else {
        return false;
    };
    let letters = |text: &str| text.to_ascii_lowercase().replace(|it: char| !it.is_ascii_alphanumeric(), "");
    let heading = dom.descendants(element).find(|&node| dom[node].tag.is_heading());
    heading.is_none_or(|heading| !letters(&dom.text_content(heading)).contains(&letters(id)))
}
