//! Freeing the nodes that have been cut off.

use std::iter::successors;

use super::{Dom, Node, NodeId};

/// The new id of each node that [`Dom::compact`] kept.
pub struct Renumbering(Vec<Option<NodeId>>);

impl Renumbering {
    pub fn get(&self, old: NodeId) -> Option<NodeId> {
        self.0[old.index()]
    }

    pub fn of_kept(&self, old: NodeId) -> NodeId {
        self.get(old).expect("the node was named as one to keep")
    }
}

impl Dom {
    /// Keeps only the document and the trees that hold `kept`, unmeasured and under new ids. It spends
    /// nothing of the budget, so it cannot make a page be refused.
    pub fn compact(&mut self, kept: impl IntoIterator<Item = NodeId>) -> Renumbering {
        let (mut ids, mut order) = (Renumbering(vec![None; self.nodes.len()]), Vec::new());
        for node in [NodeId::DOCUMENT].into_iter().chain(kept) {
            let root = self.ancestors(node).last().unwrap_or(node);
            if ids.get(root).is_none() {
                for node in successors(Some(root), |&node| self.following(node, root)) {
                    ids.0[node.index()] = Some(NodeId::at(order.len()));
                    order.push(node);
                }
            }
        }
        let link = |old: Option<NodeId>| ids.get(old?);
        let renumbered = |node: &Node| Node {
            parent: link(node.parent),
            first_child: link(node.first_child),
            last_child: link(node.last_child),
            previous: link(node.previous),
            next: link(node.next),
            measured: false,
            slot: None,
            ..*node
        };
        self.nodes = order.into_iter().map(|old| renumbered(&self[old])).collect();
        ids
    }
}
