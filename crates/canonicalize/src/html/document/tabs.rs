//! Tabs have their labels in one bar and their panels after it. This moves each label to its own panel.

use super::names::Kinds;
use super::prose_nodes;
use crate::html::dom::{Dom, NodeId, Tag};

struct Group {
    bar: NodeId,
    panels: Vec<NodeId>,
}

/// Each label that has a panel becomes a `<summary>` just before it.
pub fn label_panels(dom: &mut Dom, root: NodeId) {
    let pairs: Vec<_> = groups(dom, root).into_iter().flat_map(|group| pairs(dom, group)).collect();
    for (label, panel) in pairs {
        let is_inside_label = dom.ancestors(panel).inspect(|_| dom.budget.spend(1)).any(|it| it == label);
        if let Some(parent) = dom[panel].parent.filter(|_| label != panel && !is_inside_label) {
            let summary = dom.create_element(Tag::Summary);
            dom.move_children(label, summary);
            dom.insert(parent, summary, Some(panel));
        }
    }
}

/// A panel belongs to the last bar before it that lies in the same enclosing panel, or like it in none.
fn groups(dom: &Dom, root: NodeId) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    // For the root and each open panel: the node after it, and its last bar.
    let mut levels: Vec<(Option<NodeId>, Option<usize>)> = vec![(None, None)];
    for node in prose_nodes(dom, root) {
        while levels.pop_if(|(end, _)| *end == Some(node)).is_some() {}
        if !dom[node].is_element() {
            continue;
        }
        let (kinds, level) = (Kinds::of(dom, node), levels.len() - 1);
        if kinds.has(Kinds::TAB_PANEL) {
            if let Some(group) = levels[level].1 {
                groups[group].panels.push(node);
            }
            levels.push((dom.after(node, root), None));
            dom.budget.spend(levels.len());
        } else if kinds.has(Kinds::TAB_BAR) || is_bar_of_labels(dom, node) {
            levels[level].1 = Some(groups.len());
            groups.push(Group { bar: node, panels: Vec::new() });
        }
    }
    groups
}

/// Tabs that work without a script are radio buttons, whose bar holds nothing but inputs and their labels.
fn is_bar_of_labels(dom: &Dom, element: NodeId) -> bool {
    let tags = || dom.child_elements(element).map(|child| dom[child].tag);
    tags().all(|tag| matches!(tag, Tag::Label | Tag::Input))
        && tags().filter(|&tag| tag == Tag::Label).count() > 1
}

fn pairs(dom: &Dom, Group { bar, mut panels }: Group) -> Vec<(NodeId, NodeId)> {
    let mut labels: Vec<_> = dom.descendants(bar).filter(|&it| Kinds::of(dom, it).has(Kinds::TAB)).collect();
    if labels.is_empty() {
        labels.extend(dom.child_elements(bar).filter(|&child| dom[child].tag != Tag::Input));
    }
    if panels.is_empty() {
        panels.extend(dom.next_element(bar).into_iter().flat_map(|next| dom.child_elements(next)));
    }
    if labels.len() == panels.len() {
        return labels.into_iter().zip(panels).collect();
    }
    // Some sites send only the open panel, and then its place says nothing.
    dom.budget.spend(labels.len() * panels.len());
    let refers =
        |from, attribute, to| dom.filled(from, attribute).is_some_and(|id| dom.filled(to, "id") == Some(id));
    let label_of = |panel| {
        let is_its =
            |&label: &_| refers(panel, "aria-labelledby", label) || refers(label, "aria-controls", panel);
        Some((labels.iter().copied().find(is_its)?, panel))
    };
    panels.into_iter().take_while(|_| dom.check().is_ok()).filter_map(label_of).collect()
}
