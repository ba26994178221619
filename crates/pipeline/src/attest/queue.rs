//! Cuts the unattested snapshots into batches.

use std::collections::VecDeque;

use wuzzy_eas::{Network, Schema, gas};
use wuzzy_store::{
    Conn, StoreError,
    attestations::{self, Share, Unattested},
};

/// A longer URL goes under a root: by itself it would take over a million gas, more than a page is sold for.
const LONGEST_URL: i32 = 1024;
/// Keeps a proof to 15 hashes, and bounds what one revocation takes with it.
const MOST_LEAVES: usize = 16_384;
/// More than fit under the gas cap.
const MOST_PAGES: usize = 64;

/// How a snapshot gets onchain.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Way {
    UnderRoot,
    OneByOne,
}

impl Way {
    /// Roots go first: they are cheap, and buyers are waiting for them.
    pub const ALL: [Self; 2] = [Self::UnderRoot, Self::OneByOne];

    pub fn schema(self) -> Schema {
        match self {
            Self::UnderRoot => Schema::ROOT,
            Self::OneByOne => Schema::PAGE,
        }
    }
}

/// One walk, oldest first, through the snapshots that go one way.
pub(super) struct Queue {
    pub way: Way,
    chain: Network,
    share: Option<Share>,
    after: i64,
    /// What has been read and not handed out, if the walk reads ahead.
    ahead: Option<VecDeque<Unattested>>,
}

impl Queue {
    pub fn new(chain: Network, way: Way, merkle: bool) -> Self {
        let share = match (way, merkle) {
            (Way::OneByOne, false) => Some(Share::PublicUpTo(LONGEST_URL)),
            (Way::UnderRoot, false) => Some(Share::AllButPublicUpTo(LONGEST_URL)),
            (Way::OneByOne, true) => None,
            (Way::UnderRoot, true) => Some(Share::AllButPublicUpTo(0)),
        };
        Self { way, chain, share, after: 0, ahead: None }
    }

    /// Reads many batches at a time. Only for a walk that sends nothing, since a page can turn private meanwhile.
    pub fn reading_ahead(self) -> Self {
        Self { ahead: Some(VecDeque::new()), ..self }
    }

    /// The snapshots of the next transaction. Empty at the end of the walk.
    pub async fn next(&mut self, conn: &mut Conn, gas_cap: u64) -> Result<Vec<Unattested>, StoreError> {
        let one_by_one = self.way == Way::OneByOne;
        let most = if one_by_one { MOST_PAGES } else { MOST_LEAVES };
        let reads_ahead = self.ahead.is_some();
        let mut read = self.ahead.take().unwrap_or_default();
        if read.len() < most {
            let after = read.back().map_or(self.after, |page| page.snapshot_id);
            read.extend(self.read(conn, after, if reads_ahead { MOST_LEAVES } else { most }).await?);
        }
        let fitting =
            if one_by_one { gas::fitting(read.iter().map(|page| &page.claim), gas_cap) } else { most };
        let batch = Vec::from_iter(read.drain(..fitting.min(read.len())));
        self.after = batch.last().map_or(self.after, |page| page.snapshot_id);
        self.ahead = reads_ahead.then_some(read);
        Ok(batch)
    }

    /// Whether the walk has reached its end.
    pub async fn is_empty(&self, conn: &mut Conn) -> Result<bool, StoreError> {
        Ok(self.read(conn, self.after, 1).await?.is_empty())
    }

    async fn read(&self, conn: &mut Conn, after: i64, limit: usize) -> Result<Vec<Unattested>, StoreError> {
        let Some(share) = self.share else { return Ok(Vec::new()) };
        attestations::unattested(conn, self.chain, share, after, limit as i64).await
    }
}
