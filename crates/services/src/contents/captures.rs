//! What `raw` adds to an answer: the response bodies that its snapshots were made from.

use wuzzy_api_types::{Capture, Snapshot};
use wuzzy_store::{
    Conn, Db, StoreError,
    contents::{self, Found, Source},
};

use crate::{ErrorKind, ServiceError};

/// Counts each snapshot's capture, in base64, toward its size.
pub(super) async fn add_sizes(conn: &mut Conn, found: &mut [Found]) -> Result<(), StoreError> {
    let sizes =
        contents::capture_sizes(conn, &Vec::from_iter(found.iter().map(|one| one.snapshot_id))).await?;
    for one in found {
        one.bytes += sizes.get(&one.snapshot_id).map_or(0, |size| size + size / 3);
    }
    Ok(())
}

/// Gives each result its capture, if that is kept. An answer with none at all is not worth paying for.
pub(super) async fn attach(
    db: &Db,
    results: &mut [Snapshot],
    snapshot_ids: &[i64],
) -> Result<(), ServiceError> {
    let mut sources = contents::sources(&mut *db.conn().await?, snapshot_ids).await?;
    if sources.is_empty() {
        let problem = "the index holds no capture of these snapshots; leave raw out for their text";
        return Err(ServiceError::new(ErrorKind::NotFound, problem));
    }
    for (result, id) in results.iter_mut().zip(snapshot_ids) {
        if let Some(Source { body, content_type, format }) = sources.remove(id) {
            result.capture =
                Capture { body: Some(body), content_type: Some(content_type), format: Some(format) };
        }
    }
    Ok(())
}
