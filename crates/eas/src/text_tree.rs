//! A SHA-256 tree over the blocks of a page's markdown, which lets any part of it be proved without the rest.
//!
//! Every node has a key, derived from its parent's, and a block is hashed with its own. So the hashes that stand for
//! the rest of a page confirm no guess at it. The root's key is a hash of the whole page, so whoever holds the page
//! builds the same tree. `docs/verifying.md` specifies it.

use std::{borrow::Cow, collections::HashMap, ops::Range};

use ethers_core::types::H256;
use ring::digest::{Context, SHA256};
use serde::{Deserialize, Serialize};

/// A proof shows whole blocks, and so less than this much on either side of its quotation.
const BLOCK_BYTES: usize = 64;
const SEGMENT_BLOCKS: usize = 16;
/// The size of a [`Segment`]'s text, except for a page's last.
pub const SEGMENT_BYTES: usize = SEGMENT_BLOCKS * BLOCK_BYTES;

/// The first byte of what is hashed, so that no kind of hash can pass for another.
enum Domain {
    Block = 0,
    Parent = 1,
    LeftKey = 2,
    RightKey = 3,
    Seed = 4,
}

/// A node, as the numbers of the blocks under it.
type Node = Range<usize>;

/// What leads from some bytes of a page to the root of its tree.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Opening {
    /// The size of the whole markdown.
    pub page_bytes: u32,
    /// What their first block holds before them.
    #[serde(with = "crate::base64_text")]
    pub before: Vec<u8>,
    /// What their last block holds after them.
    #[serde(with = "crate::base64_text")]
    pub after: Vec<u8>,
    /// From left to right, 32 bytes for each largest node that lies wholly outside those blocks (its hash) or wholly
    /// inside them (its key).
    #[serde(with = "crate::base64_text")]
    pub hashes: Vec<u8>,
}

/// A stretch of a page with its [`Opening::hashes`]. The two in which a passage starts and ends suffice to open it.
#[derive(Debug, Clone)]
pub struct Segment {
    pub number: usize,
    pub text: Vec<u8>,
    pub hashes: Vec<u8>,
}

/// As much as is known of a page's tree. A method gives `None` if it needs more.
#[derive(Debug, Default)]
pub struct TextTree<'a> {
    page_bytes: u32,
    /// Whole blocks, each run with its offset.
    stretches: Vec<(usize, Cow<'a, [u8]>)>,
    keys: HashMap<Node, H256>,
    hashes: HashMap<Node, H256>,
}

impl<'a> TextTree<'a> {
    /// The tree of a whole page, unless that is empty or 4 GiB long.
    pub fn of(markdown: &'a [u8]) -> Option<Self> {
        let page_bytes = u32::try_from(markdown.len()).ok().filter(|&bytes| bytes > 0)?;
        let mut tree = Self { page_bytes, stretches: vec![(0, markdown.into())], ..Self::default() };
        tree.keys.insert(tree.top(), sha256(Domain::Seed, markdown, &[]));
        Some(tree)
    }

    /// The tree that `opening` describes, if it has the shape that `text` at byte `start` calls for.
    pub fn around(start: usize, text: &[u8], opening: &Opening) -> Option<Self> {
        let mut tree = Self { page_bytes: opening.page_bytes, ..Self::default() };
        let quoted = start..start.checked_add(text.len())?;
        let shown = tree.bytes_of(&tree.blocks_of(&quoted)?);
        if (opening.before.len(), opening.after.len()) != (quoted.start - shown.start, shown.end - quoted.end)
        {
            return None;
        }
        tree.learn(shown.start, [&opening.before, text, &opening.after].concat(), &opening.hashes)?;
        Some(tree)
    }

    /// The tree that some of its [segments](Self::segments) and its [seed](Self::seed) describe.
    pub fn from_segments(
        page_bytes: u32,
        seed: H256,
        segments: impl IntoIterator<Item = Segment>,
    ) -> Option<Self> {
        let mut tree = Self { page_bytes, ..Self::default() };
        tree.keys.insert(tree.top(), seed);
        for Segment { number, text, hashes } in segments {
            tree.learn(number * SEGMENT_BYTES, text, &hashes)?;
        }
        Some(tree)
    }

    /// The root's key, from which all others follow.
    pub fn seed(&self) -> Option<H256> {
        self.keys.get(&self.top()).copied()
    }

    /// The hash that stands for the whole text.
    pub fn root(&mut self) -> Option<H256> {
        self.hash(self.top(), None)
    }

    /// The opening of these bytes of the page.
    pub fn open(&mut self, quoted: Range<usize>) -> Option<Opening> {
        let blocks = self.blocks_of(&quoted)?;
        let (shown, mut hashes) = (self.bytes_of(&blocks), Vec::new());
        self.reveal(self.top(), None, &blocks, &mut hashes)?;
        let before = self.text(shown.start..quoted.start)?.to_vec();
        let after = self.text(quoted.end..shown.end)?.to_vec();
        Some(Opening { page_bytes: self.page_bytes, before, after, hashes })
    }

    /// The whole page, cut up for keeping.
    pub fn segments(&mut self) -> Option<Vec<Segment>> {
        let count = (self.page_bytes as usize).div_ceil(SEGMENT_BYTES);
        let segment = |number: usize| {
            let bytes = self.bytes_of(&(number * SEGMENT_BLOCKS..(number + 1) * SEGMENT_BLOCKS));
            Some(Segment {
                number,
                text: self.text(bytes.clone())?.to_vec(),
                hashes: self.open(bytes)?.hashes,
            })
        };
        (0..count).map(segment).collect()
    }

    fn top(&self) -> Node {
        0..(self.page_bytes as usize).div_ceil(BLOCK_BYTES)
    }

    /// The blocks that hold these bytes, if they are some of the page's.
    fn blocks_of(&self, bytes: &Range<usize>) -> Option<Range<usize>> {
        let is_on_page = bytes.start < bytes.end && bytes.end <= self.page_bytes as usize;
        is_on_page.then(|| bytes.start / BLOCK_BYTES..bytes.end.div_ceil(BLOCK_BYTES))
    }

    fn bytes_of(&self, blocks: &Range<usize>) -> Range<usize> {
        blocks.start * BLOCK_BYTES..(blocks.end * BLOCK_BYTES).min(self.page_bytes as usize)
    }

    fn text(&self, bytes: Range<usize>) -> Option<&[u8]> {
        let mut stretches = self.stretches.iter();
        stretches.find_map(|(start, text)| text.get(bytes.start.checked_sub(*start)?..bytes.end - start))
    }

    /// Takes in whole blocks that start at byte `start`, and the hashes of their opening.
    fn learn(&mut self, start: usize, text: Vec<u8>, mut hashes: &[u8]) -> Option<()> {
        let (blocks, mut waiting) = (self.blocks_of(&(start..start + text.len()))?, vec![self.top()]);
        while let Some(node) = waiting.pop() {
            let known = match place(&node, &blocks) {
                Place::Outside => &mut self.hashes,
                Place::Inside => &mut self.keys,
                Place::Across => {
                    waiting.extend(halves(&node).into_iter().rev());
                    continue;
                }
            };
            known.insert(node, H256::from_slice(hashes.split_off(..32)?));
        }
        self.stretches.push((start, text.into()));
        hashes.is_empty().then_some(())
    }

    /// Appends the part of an opening's hashes that `node` accounts for. `key` is its key, if its parent's is known.
    fn reveal(
        &mut self,
        node: Node,
        key: Option<H256>,
        blocks: &Range<usize>,
        out: &mut Vec<u8>,
    ) -> Option<()> {
        let key = key.or_else(|| self.keys.get(&node).copied());
        match place(&node, blocks) {
            Place::Outside => out.extend_from_slice(self.hash(node, key)?.as_bytes()),
            Place::Inside => out.extend_from_slice(key?.as_bytes()),
            Place::Across => {
                for (half, key) in halves(&node).into_iter().zip(keys_below(key)) {
                    self.reveal(half, key, blocks, out)?;
                }
            }
        }
        Some(())
    }

    fn hash(&mut self, node: Node, key: Option<H256>) -> Option<H256> {
        if let Some(&known) = self.hashes.get(&node) {
            return Some(known);
        }
        let key = key.or_else(|| self.keys.get(&node).copied());
        if node.len() == 1 {
            return Some(sha256(Domain::Block, key?.as_bytes(), self.text(self.bytes_of(&node))?));
        }
        let ([left, right], [left_key, right_key]) = (halves(&node), keys_below(key));
        let (left, right) = (self.hash(left, left_key)?, self.hash(right, right_key)?);
        let hash = sha256(Domain::Parent, left.as_bytes(), right.as_bytes());
        // Many openings of one page share these nodes. Smaller ones are quicker to hash again than to keep.
        if node.len() >= SEGMENT_BLOCKS || node.end == self.top().end {
            self.hashes.insert(node, hash);
        }
        Some(hash)
    }
}

/// Where a node lies with respect to some blocks.
enum Place {
    Outside,
    Inside,
    Across,
}

fn place(node: &Node, blocks: &Range<usize>) -> Place {
    if node.end <= blocks.start || node.start >= blocks.end {
        Place::Outside
    } else if node.start >= blocks.start && node.end <= blocks.end {
        Place::Inside
    } else {
        Place::Across
    }
}

/// The left one takes the largest power of two that leaves the right one something.
fn halves(node: &Node) -> [Node; 2] {
    let middle = node.start + (1 << (node.len() - 1).ilog2());
    [node.start..middle, middle..node.end]
}

fn keys_below(key: Option<H256>) -> [Option<H256>; 2] {
    [Domain::LeftKey, Domain::RightKey].map(|side| Some(sha256(side, key?.as_bytes(), &[])))
}

fn sha256(domain: Domain, first: &[u8], second: &[u8]) -> H256 {
    let mut context = Context::new(&SHA256);
    context.update(&[domain as u8]);
    context.update(first);
    context.update(second);
    H256::from_slice(context.finish().as_ref())
}
