//! Pages that `read` has paid for, kept on disk for an hour so that reading another part of one is free.

use std::{
    fs::{self, DirBuilder},
    io,
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use serde::Deserialize;
use serde_json::Value;
use wuzzy_canonicalize::content_hash;
use wuzzy_client::{Answer, Page, Wanted};
use wuzzy_settings::{Folders, SettingError, Vars};

const KEPT_FOR: Duration = Duration::from_secs(3600);

/// The place of one page among those that were bought.
pub struct Bought {
    folder: PathBuf,
    name: String,
}

impl Bought {
    /// Also removes the pages whose hour is over.
    pub fn open(vars: &Vars, wanted: &Wanted, index: Option<&str>) -> Result<Self, SettingError> {
        let folder = folder(vars)?;
        let files = fs::read_dir(&folder).into_iter().flatten().flatten().map(|file| file.path());
        files.filter(|file| !is_fresh(file)).for_each(|file| drop(fs::remove_file(file)));
        let name = content_hash(&format!("{:?}", (vars.text("WUZZY_URL"), index, wanted))).to_string();
        Ok(Self { folder, name })
    }

    /// Has every page bought again, since a refresh may have changed it.
    pub fn forget_all(vars: &Vars) {
        // Without a folder there is nothing to forget.
        let _ = folder(vars).map(fs::remove_dir_all);
    }

    /// The page, if it is kept and its text still has its hash.
    pub fn page(&self) -> Option<Answer<Page>> {
        let file = Some(self.folder.join(&self.name)).filter(|file| is_fresh(file))?;
        let json: Value = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
        let page = Page::deserialize(&json["results"][0]).ok()?;
        let is_intact = content_hash(&page.markdown).0 == page.provenance.content_hash;
        is_intact.then_some(Answer { value: page, json, paid: None })
    }

    /// Only its owner can read the file, since the page may be of a private index.
    pub fn keep(&self, answer: &Answer<Page>) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)?;
        let file = tempfile::NamedTempFile::new_in(&self.folder)?;
        fs::write(&file, answer.json.to_string())?;
        Ok(file.persist(self.folder.join(&self.name)).map(drop)?)
    }
}

fn folder(vars: &Vars) -> Result<PathBuf, SettingError> {
    Ok(Folders::from_vars(vars)?.home.join("bought-pages"))
}

fn is_fresh(file: &Path) -> bool {
    fs::metadata(file).and_then(|file| file.modified()).is_ok_and(is_recent)
}

/// Whether a page that was bought then may still stand for the page as it is.
pub fn is_recent(bought_at: SystemTime) -> bool {
    bought_at.elapsed().is_ok_and(|age| age < KEPT_FOR)
}
