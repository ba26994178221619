//! Canonical snapshots as data items on Arweave.

use wuzzy_ao_page::MAX_TITLE_BYTES;
use wuzzy_ao_process::clip;
use wuzzy_arweave::{Endpoint, HttpError, Item, Tag, Wallet};
use wuzzy_settings::{SettingError, Vars};

use crate::{Error, config};

/// One state of a page, with what ties it to its attestation.
#[derive(Clone, Copy, Debug)]
pub struct Snapshot<'a> {
    /// Where it was fetched.
    pub url: &'a str,
    /// Its title.
    pub title: Option<&'a str>,
    /// The item's data, so that its SHA-256 is the content hash.
    pub markdown: &'a [u8],
    /// The procedure that gave the markdown.
    pub protocol: &'a str,
    /// The procedure's version.
    pub protocol_version: i16,
    /// The SHA-256 of the markdown.
    pub content_hash: &'a [u8],
    /// The SHA-256 of the page as it was served.
    pub raw_hash: &'a [u8],
    /// When it was fetched, in RFC 3339.
    pub fetched_at: &'a str,
}

/// Signs snapshots, and uploads them. The two are apart so that an item's id can be stored before anybody sees it.
#[derive(Debug)]
pub struct Archiver {
    wallet: Wallet,
    bundler: Endpoint,
}

impl Archiver {
    /// Reads `ARWEAVE_WALLET` and `ARWEAVE_UPLOAD_URL`.
    pub fn from_vars(vars: &Vars) -> Result<Self, SettingError> {
        Ok(Self { wallet: config::wallet(vars)?, bundler: config::bundler(vars)? })
    }

    /// The snapshot as a signed item.
    pub fn sign(&self, snapshot: &Snapshot) -> Result<Item, Error> {
        let mut tags = vec![
            Tag::new("Content-Type", "text/markdown; charset=utf-8"),
            Tag::new("App-Name", "Wuzzy"),
            Tag::new("Document-Url", snapshot.url),
            Tag::new("Document-Last-Crawled-At", snapshot.fetched_at),
            Tag::new("Document-Protocol", snapshot.protocol),
            Tag::new("Document-Protocol-Version", snapshot.protocol_version),
            Tag::new("Document-Content-Hash", hex::encode(snapshot.content_hash)),
            Tag::new("Document-Raw-Hash", hex::encode(snapshot.raw_hash)),
        ];
        let title = snapshot.title.filter(|title| !title.is_empty());
        tags.extend(title.map(|title| Tag::new("Document-Title", clip(title, MAX_TITLE_BYTES))));
        Ok(Item::sign(&self.wallet, None, &tags, snapshot.markdown)?)
    }

    /// Uploads an item. A bundler keeps one copy of an id, so doing it twice does no harm.
    pub fn upload(&self, item: &Item) -> Result<(), Error> {
        Ok(self.bundler.post_item("/tx", item)?)
    }

    /// Whether an upload failed because another wallet signed the item, and cannot pay for it.
    pub fn needs_new_payer(&self, item: &Item, failure: &Error) -> bool {
        matches!(failure, Error::Http(HttpError::Status { status: 402, .. })) && !item.is_from(&self.wallet)
    }
}
