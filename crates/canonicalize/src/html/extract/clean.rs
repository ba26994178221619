//! The third stage of a pass: remove from the selection what is not article. The order of steps matters.

use super::measure::Tree;
use super::prepare::precedes;
use super::{ENOUGH_TEXT, Strictness, clutter, hints, images, tables};
use crate::Error;
use crate::html::dom::Tag::*;
use crate::html::dom::{NodeId, Tag};

pub fn clean(tree: &mut Tree, container: NodeId, strictness: Strictness) -> Result<(), Error> {
    // One list serves every step. It keeps elements that earlier steps cut off, where changes are harmless.
    let elements: Vec<(NodeId, Tag)> = tree
        .descendants(container)
        .filter(|&node| tree[node].is_element())
        .map(|node| (node, tree[node].tag))
        .collect();
    let all =
        |tags: &'static [Tag]| elements.iter().filter(|(_, tag)| tags.contains(tag)).map(|&(node, _)| node);

    drop_presentation(tree, container);
    for table in all(&[Table]).rev() {
        if tables::holds_data(tree, table)? {
            tree.mark_data_table(table);
        }
    }
    for image in all(&[Figure, Img, Picture]) {
        images::load_lazy(tree, image)?;
    }
    let suspects = clutter::suspects(tree, container, strictness);
    clutter::remove(tree, &suspects, &[Form, Fieldset], strictness)?;
    remove_unless_video(tree, all(&[Aside, Embed, Footer, Link, Object]));
    for &(element, _) in &elements {
        if tree[element].parent != Some(container)
            && hints::is_share_widget(tree, element)
            && tree.measure(element).text.raw < ENOUGH_TEXT
        {
            tree.detach(element);
        }
    }
    remove_unless_video(tree, all(&[Button, Iframe, Input, Select, Textarea]));
    for heading in all(&[H1, H2]) {
        if strictness.weight(tree, heading) < 0.0 {
            tree.detach(heading);
        }
    }
    clutter::remove(tree, &suspects, &[Table, Ul, Div], strictness)?;

    all(&[H1]).for_each(|heading| tree.rename(heading, H2));
    for paragraph in all(&[P]).rev() {
        let measure = tree.measure(paragraph);
        if measure.text.is_blank() && measure.images + measure.embeds == 0 {
            tree.detach(paragraph);
        }
    }
    for line_break in all(&[Br]) {
        if precedes(tree, line_break, P) {
            tree.detach(line_break);
        }
    }
    all(&[Table]).for_each(|table| tables::unwrap_single_cell(tree, table));
    tree.check()
}

/// None of these reaches the markdown, but later steps search the remaining attributes for addresses.
fn drop_presentation(tree: &mut Tree, container: NodeId) {
    let is_presentational = |name: &[u8]| {
        matches!(name, b"align" | b"background" | b"bgcolor" | b"border" | b"cellpadding" | b"cellspacing")
            || matches!(name, b"frame" | b"hspace" | b"rules" | b"style" | b"valign" | b"vspace")
    };
    let mut next = tree[container].first_child;
    while let Some(node) = next {
        tree.remove_attributes(node, is_presentational);
        next =
            if tree[node].tag == Svg { tree.after(node, container) } else { tree.following(node, container) };
    }
}

fn remove_unless_video(tree: &mut Tree, elements: impl Iterator<Item = NodeId>) {
    for element in elements {
        if !matches!(tree[element].tag, Embed | Iframe | Object) || !hints::embeds_video(tree, element) {
            tree.detach(element);
        }
    }
}
