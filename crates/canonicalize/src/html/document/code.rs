//! Code blocks: their lines as a browser would show them, and their language.

use super::classes;
use super::content::{Content, Holds};
use super::names::{BLOCKS, Kinds};
use crate::html::dom::{Dom, Edge, NodeId, Tag};

/// Highlighters name the language this many elements above the code, at most.
const MAX_WRAPPERS: usize = 8;

/// The fenced blocks of a code element. One `<pre>` may hold the same example in several languages.
pub fn fenced(dom: &Dom, content: &Content, block: NodeId) -> Vec<String> {
    let parts: Vec<NodeId> = dom.child_elements(block).filter(|&child| dom[child].tag == Tag::Code).collect();
    if parts.len() > 1 && parts.iter().all(|&part| own_language(dom, part).is_some()) {
        return parts
            .into_iter()
            .filter_map(|part| fence(&lines(dom, part), own_language(dom, part)))
            .collect();
    }
    let wrappers = dom.ancestors(block).take(MAX_WRAPPERS).take_while(|&wrapper| {
        wrapper != content.root && !content.holds(wrapper).any(Holds::PARAGRAPH | Holds::HEADING)
    });
    let mut candidates = parts.first().copied().into_iter().chain([block]).chain(wrappers);
    let language = match candidates.find_map(|element| own_language(dom, element)) {
        Some("default") if has_python_tokens(dom, block) => Some("python"),
        language => language,
    };
    fence(&lines(dom, block), language).into_iter().collect()
}

/// Sphinx highlights its `default` language as Python whenever it can, so only a keyword or a prompt is proof.
fn has_python_tokens(dom: &Dom, block: NodeId) -> bool {
    dom.descendants(block).any(|token| matches!(dom.attribute(token, "class"), Some("k" | "kn" | "gp")))
}

fn fence(code: &str, language: Option<&str>) -> Option<String> {
    let is_blank = |character| matches!(character, ' ' | '\t' | '\n');
    let first = code.find(|character| !is_blank(character))?;
    let code = code[code[..first].rfind('\n').map_or(0, |at| at + 1)..].trim_end_matches(is_blank);
    let language = language.filter(|name| !matches!(*name, "default" | "none")).unwrap_or_default();
    let fence = "`".repeat(3.max(longest_backticks(code) + 1));
    Some([&fence, &language.to_ascii_lowercase(), "\n", code, "\n", &fence].concat())
}

pub fn longest_backticks(text: &str) -> usize {
    let (mut longest, mut run, mut end) = (0, 0, 0);
    for at in memchr::memchr_iter(b'`', text.as_bytes()) {
        run = if at == end { run + 1 } else { 1 };
        (longest, end) = (longest.max(run), at + 1);
    }
    longest
}

fn own_language(dom: &Dom, element: NodeId) -> Option<&str> {
    dom.budget.spend(dom.attribute(element, "class").map_or(0, str::len) / 8 + dom.attributes(element).len());
    let is_highlighted = classes(dom, element).any(|class| matches!(class, "highlight" | "notranslate"));
    let mut previous = "";
    let in_classes = classes(dom, element).filter_map(move |class| {
        if matches!(std::mem::replace(&mut previous, class), "brush:" | "sourceCode") || class == "rust" {
            return Some(class);
        }
        let highlighted = class.strip_prefix("highlight-").filter(|_| is_highlighted);
        (class.strip_prefix("language-").or(class.strip_prefix("lang-")))
            .or(highlighted.map(|name| name.strip_prefix("source-").unwrap_or(name)))
    });
    let in_attributes =
        ["data-language", "data-lang"].into_iter().filter_map(|name| dom.attribute(element, name));
    let is_name = |name: &&str| {
        (1..=32).contains(&name.len())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+#._-".contains(&byte))
    };
    in_attributes.chain(in_classes).find(is_name)
}

fn lines(dom: &Dom, block: NodeId) -> String {
    let mut code = Lines::default();
    // Each open line element, the length of the code when it began, and whether it is marked as a line.
    let mut open: Vec<(NodeId, usize, bool)> = Vec::new();
    let mut edge = dom.next_edge(Edge::Open(block));
    while let Some(current) = edge.filter(|&edge| edge != Edge::Close(block)) {
        edge = dom.next_edge(current);
        match current {
            Edge::Open(node) if dom[node].is_text() => code.push(dom.text(node)),
            Edge::Open(node) if dom[node].is_element() => {
                let (tag, kinds) = (dom[node].tag, Kinds::of(dom, node));
                let is_marked = kinds.has(Kinds::CODE_LINE) || dom.attribute(node, "data-line").is_some();
                // Within a marked line, a block or a button is a word that opens a tooltip.
                let is_in_marked = open.last().is_some_and(|&(.., is_marked)| is_marked);
                if is_not_code(dom, node, kinds) || (tag == Tag::Button && !is_in_marked) {
                    edge = dom.next_edge(Edge::Close(node));
                } else if tag == Tag::Br {
                    code.push("\n");
                } else if tag == Tag::Sup {
                    code.push("^");
                } else if is_marked || (BLOCKS.has(tag) && !is_in_marked) {
                    code.end_line();
                    open.push((node, code.text.len(), is_marked));
                    // Otherwise only its colour says that a change removes this line.
                    if is_marked && classes(dom, node).any(|class| matches!(class, "del" | "remove")) {
                        code.push("- ");
                    }
                }
            }
            Edge::Close(node) if let Some((_, began, _)) = open.pop_if(|(line, ..)| *line == node) => {
                if code.text.len() == began {
                    code.text.push('\n');
                }
                code.end_line();
                code.line_just_ended = true;
            }
            _ => {}
        }
    }
    code.text
}

/// What a browser would not copy with the code.
fn is_not_code(dom: &Dom, element: NodeId, kinds: Kinds) -> bool {
    let is_unselectable =
        |style: &str| style.contains("user-select:none") || style.contains("user-select: none");
    dom[element].tag == Tag::Summary
        || [Kinds::DECORATION, Kinds::UNSEEN, Kinds::GUTTER].into_iter().any(|kind| kinds.has(kind))
        || dom.attribute(element, "style").is_some_and(is_unselectable)
}

#[derive(Default)]
struct Lines {
    text: String,
    /// Highlighters often put a line feed after a line's element too, which is not a second one.
    line_just_ended: bool,
}

impl Lines {
    fn push(&mut self, mut text: &str) {
        if std::mem::take(&mut self.line_just_ended) {
            text = text.strip_prefix('\n').unwrap_or(text);
        }
        if text.bytes().any(|byte| matches!(byte, b'\r' | 0xC2 | 0xE2)) {
            let kept = text.chars().filter(|character| !matches!(character, '\r' | '\u{200B}'));
            self.text.extend(kept.map(|character| if character == '\u{A0}' { ' ' } else { character }));
        } else {
            self.text.push_str(text);
        }
    }

    fn end_line(&mut self) {
        self.line_just_ended = false;
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
    }
}
