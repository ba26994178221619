//! Changes to the whole document before the first pass.

use super::images;
use super::measure::Tree;
use crate::html::dom::{Dom, NodeId, Tag};
use crate::{Error, js};

pub fn prepare(dom: Dom) -> Result<Tree, Error> {
    let mut tree = Tree::new(dom);
    images::unwrap_noscript(&mut tree)?;
    tree.detach_all(|tag| tag == Tag::Noscript);
    for line_break in tree.all_tagged(Tag::Br).collect::<Vec<_>>() {
        start_paragraph_at(&mut tree, line_break);
        tree.check()?;
    }
    for font in tree.find_all(|tag| tag == Tag::Font) {
        tree.rename(font, Tag::Span);
    }
    Ok(tree)
}

/// Turns two or more `<br>` in a row into a paragraph, which takes in the phrasing content after them.
fn start_paragraph_at(tree: &mut Tree, line_break: NodeId) {
    let mut repeated = false;
    let mut after = tree[line_break].next;
    while let Some(extra) = skip_blank(tree, after).filter(|&node| tree[node].html_tag() == Tag::Br) {
        (repeated, after) = (true, tree[extra].next);
        tree.detach(extra);
    }
    if !repeated {
        return;
    }
    let paragraph = tree.create_element(Tag::P);
    tree.replace(line_break, paragraph);
    while let Some(next) = tree[paragraph].next {
        if (tree[next].html_tag() == Tag::Br && precedes(tree, next, Tag::Br)) || !tree.is_phrasing(next) {
            break;
        }
        tree.append(paragraph, next);
    }
    trim_end(tree, paragraph);
    if let Some(parent) = tree[paragraph].parent.filter(|&parent| tree[parent].html_tag() == Tag::P) {
        tree.rename(parent, Tag::Div);
    }
}

fn is_blank_text(dom: &Dom, node: NodeId) -> bool {
    dom[node].is_text() && dom.text(node).chars().all(js::is_space)
}

fn skip_blank(dom: &Dom, from: Option<NodeId>) -> Option<NodeId> {
    std::iter::successors(from, |&node| dom[node].next).find(|&node| !is_blank_text(dom, node))
}

/// Whether only white space parts a node from a following `tag`.
pub fn precedes(dom: &Dom, node: NodeId, tag: Tag) -> bool {
    skip_blank(dom, dom[node].next).is_some_and(|next| dom[next].html_tag() == tag)
}

/// Whether a node is blank text or a `<br>`.
pub fn is_spacing(dom: &Dom, node: NodeId) -> bool {
    dom[node].html_tag() == Tag::Br || is_blank_text(dom, node)
}

pub fn trim_end(dom: &mut Dom, paragraph: NodeId) {
    while let Some(last) = dom[paragraph].last_child.filter(|&last| is_spacing(dom, last)) {
        dom.detach(last);
    }
}
