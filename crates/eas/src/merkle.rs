//! Merkle trees in the format of OpenZeppelin's `StandardMerkleTree`.

use ethers_core::{types::H256, utils::keccak256};

/// A leaf's hash, and the salt that hides it if its page is private.
///
/// A proof shows its neighbours' hashes, and a leaf is made of facts that anyone can guess and fetch. A salted leaf
/// enters the tree as its parent with the salt, which then is simply the first step of its proof.
#[derive(Debug, Clone, Copy)]
pub struct Leaf {
    pub hash: H256,
    pub salt: Option<H256>,
}

impl Leaf {
    fn node(&self) -> H256 {
        root_of(self.hash, self.salt.as_slice())
    }
}

/// A tree of 2n − 1 nodes: the root first, the children of `i` at `2i + 1` and `2i + 2`, and the sorted leaves
/// from the end backwards. With no salt it is the tree that `StandardMerkleTree.of` builds.
#[derive(Debug)]
pub struct Tree {
    nodes: Vec<H256>,
    /// For each leaf in the order given, its place in `nodes` and its salt.
    places: Vec<(usize, Option<H256>)>,
}

impl Tree {
    /// Builds the tree, unless there is no leaf.
    pub fn new(leaves: &[Leaf]) -> Option<Self> {
        let inner = leaves.len().checked_sub(1)?;
        let mut sorted: Vec<_> = leaves.iter().map(Leaf::node).zip(0..).collect();
        sorted.sort_unstable();
        let mut nodes = vec![H256::zero(); inner + leaves.len()];
        let mut places: Vec<_> = leaves.iter().map(|leaf| (0, leaf.salt)).collect();
        for ((node, given), place) in sorted.into_iter().zip((0..nodes.len()).rev()) {
            nodes[place] = node;
            places[given as usize].0 = place;
        }
        for place in (0..inner).rev() {
            nodes[place] = parent(nodes[2 * place + 1], nodes[2 * place + 2]);
        }
        Some(Self { nodes, places })
    }

    /// The hash to attest.
    pub fn root(&self) -> H256 {
        self.nodes[0]
    }

    /// Each leaf's proof, in the order that the leaves were given.
    pub fn proofs(&self) -> impl Iterator<Item = Vec<H256>> {
        self.places.iter().map(|&(mut place, salt)| {
            let mut proof = Vec::from_iter(salt);
            while place > 0 {
                proof.push(self.nodes[if place % 2 == 1 { place + 1 } else { place - 1 }]);
                place = (place - 1) / 2;
            }
            proof
        })
    }
}

/// The root that a proof leads to from a leaf.
pub fn root_of(leaf: H256, proof: &[H256]) -> H256 {
    proof.iter().copied().fold(leaf, parent)
}

fn parent(a: H256, b: H256) -> H256 {
    keccak256([a.min(b).0, a.max(b).0].as_flattened()).into()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::Claim;

    #[test]
    fn the_root_is_the_one_that_openzeppelin_computes() {
        let leaves = ["a", "b", "c"].map(|path| {
            let data = Claim::example(&format!("https://example.org/{path}")).encode_five_fields();
            Leaf { hash: keccak256(keccak256(data)).into(), salt: None }
        });
        assert_eq!(
            format!("{:#x}", Tree::new(&leaves).unwrap().root()),
            "0x058e5454dcde4b1f31235acd525a5445528b0c8bd9db0b511ce38455ea376b55"
        );
    }

    #[test]
    fn there_is_no_tree_of_nothing() {
        assert!(Tree::new(&[]).is_none());
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(48))]
        #[test]
        fn every_proof_leads_to_the_root_and_shows_no_salted_leaf(
            given in prop::collection::vec(any::<([u8; 32], Option<[u8; 32]>)>(), 1..40)
        ) {
            let leaves: Vec<_> = given.iter().map(|&(hash, salt)| Leaf { hash: H256(hash), salt: salt.map(H256) }).collect();
            let tree = Tree::new(&leaves).unwrap();
            let shown: Vec<_> = tree.proofs().flatten().chain([tree.root()]).collect();
            for (leaf, proof) in leaves.iter().zip(tree.proofs()) {
                prop_assert_eq!(root_of(leaf.hash, &proof), tree.root());
                prop_assert!(leaf.salt.is_none() || !shown.contains(&leaf.hash));
            }
        }
    }
}
