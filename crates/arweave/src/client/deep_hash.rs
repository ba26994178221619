//! Arweave's hash of nested lists, which is what signatures cover.

use ring::digest::{Digest, SHA384, digest};

/// The deep hash of a byte string.
pub(super) fn blob(bytes: &[u8]) -> Digest {
    pair(digest(&SHA384, format!("blob{}", bytes.len()).as_bytes()), digest(&SHA384, bytes))
}

/// The deep hash of a list, given the deep hashes of its members.
pub(super) fn list(members: &[Digest]) -> Digest {
    members.iter().copied().fold(digest(&SHA384, format!("list{}", members.len()).as_bytes()), pair)
}

fn pair(left: Digest, right: Digest) -> Digest {
    digest(&SHA384, &[left.as_ref(), right.as_ref()].concat())
}
