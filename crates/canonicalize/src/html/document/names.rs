//! The tables of names: what an element is, by its tag, or by a whole class, role or id.

use crate::html::dom::Tag::*;
use crate::html::dom::{Dom, HEADINGS, NodeId, TagSet};

/// Elements that start and end a paragraph.
pub const BLOCKS: TagSet = TagSet::of(&[
    Address, Article, Aside, Blockquote, Caption, Center, Dd, Details, Dialog, Dir, Div, Dl, Dt, Fieldset,
    Figcaption, Figure, Footer, Form, Header, Hgroup, Hr, Li, Listing, Main, Menu, Nav, Ol, P, Plaintext,
    Pre, Search, Section, Summary, Table, Tr, Ul, Xmp,
])
.and(&HEADINGS);

/// Elements that stand apart from their neighbours on a line, with or without a space in the HTML.
pub const BOXES: TagSet = TagSet::of(&[Button, Label, Td, Th]);

/// Elements that hold nothing for a reader.
pub const WITHOUT_TEXT: TagSet = TagSet::of(&[
    Audio, Canvas, Datalist, Iframe, Noembed, Noframes, Select, Style, Svg, Template, Title, Video,
]);

/// Ids of a site's headers, menus and footers. They count only on a page with no `main`.
#[rustfmt::skip]
pub const FRAME_IDS: [&str; 24] = [
    "MSearchResultsWindow", "MSearchSelectWindow", "breadcrumbs", "column2", "footer", "ft", "gtoc", "hd",
    "leftnav", "main-nav", "menu", "nav", "nav-path", "navbar", "navigation", "navrow1", "navrow2",
    "package-header", "page-header", "path", "side-nav", "sidebar", "titlearea", "toc",
];

/// What an element's classes and roles say that it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Kinds(u16);

impl Kinds {
    /// A site's menus, banners and footers, around the content.
    pub const FRAME: Self = Self(1);
    /// The same, by a name that content uses too, so it counts only on a page with no `main`.
    pub const LIKELY_FRAME: Self = Self(1 << 1);
    /// An icon, a control, a line number, a tooltip or a second rendering of a formula.
    pub const DECORATION: Self = Self(1 << 2);
    /// Words that readers do not see: for screen readers, or the name of an icon.
    pub const UNSEEN: Self = Self(1 << 3);
    /// A line number, by a name that means so only inside code.
    pub const GUTTER: Self = Self(1 << 4);
    pub const CODE_LINE: Self = Self(1 << 5);
    pub const CODE_BLOCK: Self = Self(1 << 6);
    pub const ADMONITION: Self = Self(1 << 7);
    pub const ASIDE: Self = Self(1 << 8);
    pub const SIGNATURE: Self = Self(1 << 9);
    /// Only a style sheet parts it from the words beside it.
    pub const BOX: Self = Self(1 << 10);
    pub const FORMULA: Self = Self(1 << 11);
    pub const TAB_BAR: Self = Self(1 << 12);
    pub const TAB: Self = Self(1 << 13);
    pub const TAB_PANEL: Self = Self(1 << 14);
    pub const LAYOUT: Self = Self(1 << 15);

    pub fn of(dom: &Dom, element: NodeId) -> Self {
        let mut kinds = 0;
        for attribute in dom.attributes(element) {
            let kind_of = match dom.bytes(attribute.name) {
                b"class" => Self::of_class,
                b"role" => Self::of_role,
                _ => continue,
            };
            kinds =
                dom[attribute.value].split_ascii_whitespace().fold(kinds, |all, name| all | kind_of(name).0);
        }
        Self(kinds)
    }

    pub fn has(self, kind: Self) -> bool {
        self.0 & kind.0 != 0
    }

    #[rustfmt::skip]
    fn of_class(class: &str) -> Self {
        match class {
            "catlinks" | "md-sidebar" | "md-source-file" | "nav-panel" | "navfooter" | "navheader" | "prev-next-area"
            | "printfooter" | "sphinxsidebar" | "spirit-nav" | "theme-doc-toc-desktop" | "theme-doc-toc-mobile"
            | "tocset" | "wy-breadcrumbs" => Self::FRAME,
            "bottomlang" | "breadcrumb" | "breadcrumbs" | "footer" | "nav" | "navbar" | "navigation"
            | "mainmenu" | "searchmenu" | "submenu" | "toplang" => Self::LIKELY_FRAME,
            "MathJax_Preview" | "example-line-numbers" | "line-numbers-wrapper" | "linenodiv" | "lineno" | "linenos"
            | "mw-editsection" | "mw-jump-link" | "mwe-math-fallback-image-display" | "mwe-math-fallback-image-inline"
            | "skip-link" | "src-line-numbers" | "ttc" | "twoslash-completion-list" | "twoslash-popup-container"
            | "twoslash-popup-info-hover" | "viewcode-link" => Self::DECORATION,
            "material-icons" | "material-symbols-outlined" | "screen-reader-text" | "sr-only"
            | "visually-hidden" => Self::UNSEEN,
            "code-line-number" | "gutter" | "line-number" | "linenumber" | "ln" | "lnt" | "rouge-gutter"
            | "select-none" | "source-line-no" | "sourceLineNo" => Self::GUTTER,
            "code-line" | "ec-line" | "line" | "token-line" => Self::CODE_LINE,
            "RktBlk" | "fragment" => Self::CODE_BLOCK,
            "admonition" | "admonitionblock" | "alert" | "callout" | "caution" | "custom-block" | "danger"
            | "important" | "markdown-alert" | "note" | "notecard" | "tip" | "warning" => Self::ADMONITION,
            "descname" | "member-signature" | "memname" | "sig" | "tsd-signature" | "type-signature" => Self::SIGNATURE,
            "badge" | "block" | "classifier" | "flex" | "mlabel" | "sep" | "structfield" => Self::BOX,
            "arithmatex" | "formulaDsp" | "formulaInl" | "katex" | "math" => Self::FORMULA,
            "nav-tabs" => Self::TAB_BAR,
            "tab-pane" => Self::TAB_PANEL,
            _ => Self::default(),
        }
    }

    fn of_role(role: &str) -> Self {
        match role {
            "banner" | "contentinfo" | "dialog" | "menu" | "menubar" | "navigation" | "search"
            | "toolbar" => Self::FRAME,
            "alert" | "note" => Self::ADMONITION,
            "complementary" => Self::ASIDE,
            "tablist" => Self::TAB_BAR,
            "tab" => Self::TAB,
            "tabpanel" => Self::TAB_PANEL,
            "none" | "presentation" => Self::LAYOUT,
            _ => Self::default(),
        }
    }
}
