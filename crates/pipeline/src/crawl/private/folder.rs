//! Reads the files of a folder that are new or have changed, and withdraws those that have gone.

use std::collections::HashMap;

use futures_util::future::join_all;
use url::Url;
use wuzzy_canonicalize::raw_hash;
use wuzzy_crawl::{Miss, Visit, is_deleted, list_files, read_file};
use wuzzy_store::{StoreError, blocking::blocking, outcomes::Kind};

use super::Run;
use crate::crawl::{discovery::LEFT_OUT, outcomes::missed, parsers::Fetched};

/// Files in one transaction. All of them are in memory at once.
const BATCH: usize = 16;

impl Run<'_> {
    pub(super) async fn read_folder(&mut self, root: &Url) -> Result<(), StoreError> {
        let held: HashMap<Url, Option<Vec<u8>>> = self.held_under(root).await?.into_iter().collect();
        // A disk that is not mounted leaves no folder or an empty one, and must not look as if every file were deleted.
        let path = root.to_file_path().unwrap_or_default();
        let is_emptied =
            !held.is_empty() && path.read_dir().is_ok_and(|mut entries| entries.next().is_none());
        if is_emptied || !path.exists() {
            let state = if is_emptied { "empty" } else { "not there" };
            self.halt(root, format!("the folder is {state}, so its pages are left as they were"));
            return Ok(());
        }
        let urls = Vec::from_iter(held.keys().cloned());
        let (listed, deleted) =
            blocking(move || (list_files(&path), Vec::from_iter(urls.into_iter().filter(is_deleted)))).await;
        self.write(deleted.into_iter().map(|url| Visit::unasked(url, Miss::Deleted)).collect()).await?;

        let mut files = Vec::new();
        for (url, verdict) in listed {
            match verdict {
                _ if !self.paths.wants(&within(root, &url)) => {
                    self.pass_over(&url, Kind::Skipped, LEFT_OUT.to_owned())
                }
                Ok(()) => files.push(url),
                Err(miss) => self.pass_over(&url, missed(url.as_str(), &miss).outcome, miss.to_string()),
            }
        }
        for (batch, done) in files.chunks(BATCH).zip((0..).step_by(BATCH)) {
            if self.session.stop.is_cancelled() {
                self.report.remaining = files.len() as u64 - done;
                break;
            }
            (self.progress)("Reading files", done, files.len() as u64);
            let reads = batch.iter().map(|url| self.read(url.clone(), held.get(url).cloned().flatten()));
            let visits = join_all(reads).await;
            self.write(visits).await?;
        }
        Ok(())
    }

    /// A file whose bytes are as they were is not parsed again.
    async fn read(&self, url: Url, last_hash: Option<Vec<u8>>) -> Visit<Fetched> {
        let extraction = self.session.config.extraction;
        let visit = blocking(move || {
            let result = read_file(&url, extraction).and_then(|file| match last_hash {
                Some(hash) if hash == raw_hash(&file.body).0 => Err(Miss::NotModified),
                _ => Ok(file),
            });
            Visit { asked: url.clone(), landed: url, moved: false, status: None, result }
        });
        self.session.parsers.parse(visit.await, (), |_| false).await
    }
}

/// A file's URL with the folder as its root, which is where patterns start.
fn within(root: &Url, file: &Url) -> Url {
    let mut relative = file.clone();
    relative.set_path(file.path().strip_prefix(root.path().trim_end_matches('/')).unwrap_or(file.path()));
    relative
}
