//! The archive stage: public pages' snapshots go to Arweave, once each. It runs only when asked.

use std::sync::Arc;

use futures_util::{StreamExt, stream};
use serde::Serialize;
use wuzzy_ao_tools::{Archiver, Snapshot};
use wuzzy_arweave::Item;
use wuzzy_net::Progress;
use wuzzy_store::archives::{self, Content, Unarchived};
use wuzzy_store::{Db, StoreError};

use crate::blocking::blocking;

const UPLOADS_AT_ONCE: usize = 8;

/// Why archiving stopped. What was uploaded before is recorded.
#[derive(Debug, thiserror::Error)]
pub enum ArchiveError {
    /// The database failed.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// A snapshot could not be signed or uploaded.
    #[error(transparent)]
    Upload(#[from] wuzzy_ao_tools::Error),
}

/// One page of a report.
#[derive(Debug, Serialize)]
pub struct Entry {
    /// The page.
    pub url: String,
    /// The size of its markdown.
    pub bytes: i32,
    /// Its data item, once it is uploaded.
    pub id: Option<String>,
    /// Why the bundler did not take it. It stays queued.
    pub error: Option<String>,
}

impl From<Unarchived> for Entry {
    fn from(Unarchived { url, bytes, .. }: Unarchived) -> Self {
        Self { url, bytes, id: None, error: None }
    }
}

/// What [`run`] would upload.
pub async fn plan(db: &Db, limit: Option<i64>) -> Result<Vec<Entry>, StoreError> {
    Ok(archives::unarchived(&mut *db.conn().await?, limit).await?.into_iter().map(Entry::from).collect())
}

/// Uploads up to `limit` snapshots. One that the bundler refuses stops no other, but a bundler that is down ends
/// the run.
pub async fn run(
    db: &Db,
    archiver: Archiver,
    limit: Option<i64>,
    progress: Progress<'_>,
) -> Result<Vec<Entry>, ArchiveError> {
    let (queued, archiver) = (archives::unarchived(&mut *db.conn().await?, limit).await?, Arc::new(archiver));
    let (total, mut entries) = (queued.len() as u64, Vec::new());
    let archive = async |page: Unarchived| (upload(db, &archiver, &page).await, Entry::from(page));
    let mut uploads = stream::iter(queued).map(&archive).buffered(UPLOADS_AT_ONCE);
    while let Some((outcome, entry)) = uploads.next().await {
        match outcome {
            Ok(None) => {}
            Ok(id) => entries.push(Entry { id, ..entry }),
            Err(ArchiveError::Upload(error)) if !error.is_outage() => {
                entries.push(Entry { error: Some(error.to_string()), ..entry })
            }
            Err(error) => return Err(error),
        }
        progress("Archiving", entries.len() as u64, total);
    }
    Ok(entries)
}

/// The item's id, or `None` if the page has stopped being public, or been archived, since it was listed.
async fn upload(
    db: &Db,
    archiver: &Arc<Archiver>,
    page: &Unarchived,
) -> Result<Option<String>, ArchiveError> {
    let content = archives::content(&mut *db.conn().await?, page.snapshot_id).await?;
    let (signer, url) = (Arc::clone(archiver), page.url.clone());
    let (fresh, markdown) =
        blocking(move || sign(&signer, &url, &content).map(|item| (item, content.markdown))).await?;
    let (snapshot, fresh_id) = (page.snapshot_id, fresh.id());
    loop {
        let kept =
            archives::reserve(&mut *db.conn().await?, snapshot, fresh_id.as_str(), fresh.header()).await?;
        let Some(header) = kept else { return Ok(None) };
        let item = Item::from_header(&header, &markdown).map_err(wuzzy_ao_tools::Error::from)?;
        let uploader = Arc::clone(archiver);
        match blocking(move || (uploader.upload(&item), item)).await {
            (Ok(()), item) => {
                archives::mark_uploaded(&mut *db.conn().await?, snapshot).await?;
                return Ok(Some(item.id().to_string()));
            }
            // The bundler has no copy of what it was not paid for, so a new id makes no second one.
            (Err(error), item) if archiver.needs_new_payer(&item, &error) => {
                archives::release(&mut *db.conn().await?, snapshot, &header).await?
            }
            (Err(error), _) => return Err(error.into()),
        }
    }
}

fn sign(archiver: &Archiver, url: &str, content: &Content) -> Result<Item, wuzzy_ao_tools::Error> {
    archiver.sign(&Snapshot {
        url,
        title: content.title.as_deref(),
        markdown: &content.markdown,
        protocol: &content.protocol,
        protocol_version: content.protocol_version,
        content_hash: &content.content_hash,
        raw_hash: &content.raw_hash,
        fetched_at: &wuzzy_eas::timestamp(content.fetched_at),
    })
}
