//! Formulas as TeX, from whichever form a page has them in.

use super::names::Kinds;
use super::{html_elements, inline};
use crate::html::dom::{Dom, Edge, NodeId, Tag};

pub struct Formula {
    tex: String,
    /// Whether it has a line to itself.
    pub is_display: bool,
}

impl Formula {
    fn new(tex: &str, is_display: bool) -> Option<Self> {
        let tex = inline::plain(tex);
        (!tex.is_empty()).then_some(Self { tex, is_display })
    }

    /// The formula that an element is, or is the rendering of.
    pub fn of(dom: &Dom, element: NodeId, kinds: Kinds) -> Option<Self> {
        match dom[element].tag {
            Tag::Math => Self::of_mathml(dom, element),
            Tag::Script => {
                let is_display = dom.attribute(element, "type")?.contains("display");
                Self::new(&dom.text_content(element), is_display)
            }
            Tag::Img if kinds.has(Kinds::FORMULA) => {
                let alt = dom.attribute(element, "alt")?;
                Self::delimited(alt).or_else(|| Self::new(alt, false))
            }
            tag if kinds.has(Kinds::FORMULA)
                || (tag == Tag::Other && dom.name(element) == "mjx-container") =>
            {
                match dom.tagged(element, Tag::Math).next() {
                    // Of these, only the renderings of KaTeX and MathJax hold nothing but the formula.
                    Some(math) if is_rendering(dom, element) => Self::of_mathml(dom, math),
                    Some(_) => None,
                    None => Self::delimited(&dom.text_content(element)),
                }
            }
            _ => None,
        }
    }

    fn of_mathml(dom: &Dom, math: NodeId) -> Option<Self> {
        let is_tex = |&node: &NodeId| dom.attribute(node, "encoding") == Some("application/x-tex");
        let tex = (dom.descendants(math).find(is_tex).map(|annotation| dom.text_content(annotation)))
            .or_else(|| dom.filled(math, "alttext").map(str::to_owned))
            .unwrap_or_else(|| mathml_as_tex(dom, math));
        Self::new(&tex, dom.attribute(math, "display") == Some("block"))
    }

    /// Text that is one formula between TeX's delimiters, or one TeX environment.
    fn delimited(text: &str) -> Option<Self> {
        let text = inline::plain(text);
        if text.starts_with("\\begin{") {
            return Self::new(&text, true);
        }
        [("\\(", "\\)", false), ("\\[", "\\]", true), ("$$", "$$", true), ("$", "$", false)]
            .into_iter()
            .find_map(|(open, close, is_display)| {
                Self::new(text.strip_prefix(open)?.strip_suffix(close)?, is_display)
            })
    }

    /// Splits text around its first `\(…\)` or `\[…\]`. An opening delimiter that is never closed ends the search.
    pub fn split(text: &str) -> Option<(&str, Option<Self>, &str)> {
        let is_opening = |&at: &usize| matches!(text.as_bytes().get(at + 1), Some(b'(' | b'['));
        let start = memchr::memchr_iter(b'\\', text.as_bytes()).find(is_opening)?;
        let is_display = text.as_bytes()[start + 1] == b'[';
        let (tex, after) = text[start + 2..].split_once(if is_display { "\\]" } else { "\\)" })?;
        Some((&text[..start], Self::new(tex, is_display), after))
    }

    /// The space after each `<` means nothing to TeX, and keeps markdown from reading a tag there.
    pub fn markdown(&self) -> String {
        let dollars = if self.is_display { "$$" } else { "$" };
        [dollars, &self.tex.replace("< ", "<").replace('<', "< "), dollars].concat()
    }
}

fn is_rendering(dom: &Dom, element: NodeId) -> bool {
    dom.name(element) == "mjx-container" || super::classes(dom, element).any(|class| class == "katex")
}

pub fn is_tex_script(dom: &Dom, element: NodeId) -> bool {
    dom[element].tag == Tag::Script
        && dom.attribute(element, "type").is_some_and(|it| it.starts_with("math/tex"))
}

/// Only on such a page is `\(…\)` in ordinary text a formula.
pub fn loads_mathjax(dom: &Dom) -> bool {
    let is_mathjax =
        |script| dom.attribute(script, "src").is_some_and(|src| src.to_ascii_lowercase().contains("mathjax"));
    // The quick look also sees scripts inside templates, which the walk does not.
    dom.find_all(|tag| tag == Tag::Script).into_iter().any(is_mathjax)
        && html_elements(dom, Tag::Script).any(is_mathjax)
}

/// Enough of MathML to keep exponents, indices, fractions, roots and matrices.
fn mathml_as_tex(dom: &Dom, math: NodeId) -> String {
    let mut tex = String::new();
    // For each open element: what goes before its first child, its second and any later one, what
    // goes after it, and how many children it has had.
    let mut open = vec![(["", "", ""], "", 0)];
    let mut edge = dom.next_edge(Edge::Open(math));
    while let Some(current) = edge.filter(|&edge| edge != Edge::Close(math)) {
        dom.budget.spend(1);
        edge = dom.next_edge(current);
        match current {
            Edge::Open(node) if dom[node].is_text() => tex.push_str(dom.text(node)),
            Edge::Open(node) if dom[node].is_element() => {
                if dom.name(node).starts_with("annotation") {
                    edge = dom.next_edge(Edge::Close(node));
                    continue;
                }
                if let Some((before, _, children)) = open.last_mut() {
                    tex.push_str(before[2.min(*children)]);
                    *children += 1;
                }
                let (before, after) = notation(dom.name(node));
                open.push((before, after, 0));
            }
            Edge::Close(node) if dom[node].is_element() => tex.extend(open.pop().map(|(_, after, _)| after)),
            _ => {}
        }
    }
    tex
}

fn notation(element: &str) -> ([&'static str; 3], &'static str) {
    match element {
        "mfrac" => (["\\frac{", "}{", ""], "}"),
        "msqrt" => (["\\sqrt{", "", ""], "}"),
        "mroot" => (["{", "}^{1/", ""], "}"),
        "msup" | "mover" => (["", "^{", ""], "}"),
        "msub" | "munder" => (["", "_{", ""], "}"),
        "msubsup" | "munderover" => (["", "_{", "}^{"], "}"),
        "mtable" => (["\\begin{matrix}", " \\\\ ", " \\\\ "], "\\end{matrix}"),
        "mtr" => (["", " & ", " & "], ""),
        _ => (["", "", ""], ""),
    }
}
