//! A folder of the operator's own: which of its files are pages, and what each holds.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use chrono::Utc;
use url::Url;
use walkdir::{DirEntry, WalkDir};
use wuzzy_canonicalize::{Extraction, Format, MAX_BODY_BYTES};

use crate::{Download, MAX_PAGE_BYTES, MAX_URL_BYTES, Miss, Page, body::MIB};

/// Folders of other people's code, and of tools' leavings.
const NOT_DOCUMENTS: [&str; 5] =
    ["node_modules", "bower_components", "site-packages", "__pycache__", "__MACOSX"];
/// Files that mark their folder as a build cache or a Python environment, whatever its name.
const MARKERS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];

/// The files below `root` that may be pages, by name, and what could not be looked into.
///
/// No link is followed: its target is either in the folder under its own name, or is not the folder's to give.
pub fn list_files(root: &Path) -> Vec<(Url, Result<(), Miss>)> {
    let walk = WalkDir::new(root).sort_by_file_name().into_iter();
    let entries = walk.filter_entry(|entry| entry.depth() == 0 || !is_passed_over(entry));
    let listed = entries.filter_map(|entry| match entry {
        Ok(entry) if entry.path_is_symlink() => {
            Some((entry.into_path(), Err(Miss::Unwanted("a symbolic link"))))
        }
        Ok(entry) if entry.file_type().is_file() => {
            let verdict = content_type(entry.path()).map(drop);
            Some((entry.into_path(), verdict))
        }
        Ok(_) => None,
        Err(error) => Some((error.path()?.to_owned(), Err(unreadable(&error.into_io_error()?)))),
    });
    let named = |(path, verdict)| match Url::from_file_path(path).ok()? {
        url if url.as_str().len() > MAX_URL_BYTES => Some((url, Err(Miss::Unwanted("its path is too long")))),
        url => Some((url, verdict)),
    };
    listed.filter_map(named).collect()
}

fn is_passed_over(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_marked = || MARKERS.iter().any(|marker| entry.path().join(marker).exists());
    // Editors name their lock files `~$…`.
    name.starts_with('.')
        || name.starts_with("~$")
        || (entry.file_type().is_dir() && (NOT_DOCUMENTS.contains(&&*name) || is_marked()))
}

/// JSON and YAML in a folder are mostly settings and data, so only those named as descriptions of an API are read.
fn content_type(path: &Path) -> Result<&'static str, Miss> {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let is_page = |content_type: &&str| {
        Format::of_response(content_type, "") != Some(Format::OpenApi)
            || name.contains("openapi")
            || name.contains("swagger")
    };
    Format::content_type_of_file(&name)
        .filter(is_page)
        .ok_or(Miss::Unwanted("not a kind of file that Wuzzy reads"))
}

/// Reads the file at a `file:` URL as if it had been downloaded.
pub fn read_file(url: &Url, extraction: Extraction) -> Result<Download, Miss> {
    let path = url.to_file_path().map_err(|()| Miss::Deleted)?;
    let (content_type, mut body) = (content_type(&path)?, Vec::new());
    let is_whole_manual =
        matches!(Format::of_response(content_type, ""), Some(Format::Pdf | Format::OpenApi));
    let most = if is_whole_manual { MAX_BODY_BYTES } else { MAX_PAGE_BYTES };
    (File::open(&path).and_then(|file| file.take(most as u64 + 1).read_to_end(&mut body)))
        .map_err(|error| unreadable(&error))?;
    if body.len() > most {
        return Err(Miss::TooLarge(most as u64 / MIB));
    }
    let download = Download::stored(url.clone(), Utc::now(), content_type.to_owned(), body, extraction)?;
    if is_garbled(&download) {
        let problem = match download.body.contains(&0) {
            true => "it has NUL bytes, as UTF-16 and binary files do; save it as UTF-8 without them",
            false => "it is not UTF-8 text, and names no other charset; save it as UTF-8",
        };
        return Err(Miss::File(problem.to_owned()));
    }
    Ok(download)
}

/// HTML may declare its charset, so the canonicalizer has the last word on bytes that look wrong.
fn is_garbled(file: &Download) -> bool {
    let has_lost_text = |page: Page| page.outcome.content.is_some_and(|it| it.markdown.contains('\u{fffd}'));
    file.format != Format::Pdf && {
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&file.body);
        (is_malformed || text.contains('\0')) && file.clone().into_page().is_ok_and(has_lost_text)
    }
}

/// Whether the file has gone, or a link has taken its place. One that cannot be reached may still be there.
pub fn is_deleted(url: &Url) -> bool {
    url.to_file_path().ok().is_none_or(|path| match path.canonicalize() {
        Ok(real) => real != path || !real.is_file(),
        Err(error) => unreadable(&error) == Miss::Deleted,
    })
}

/// Reads a `file:` URL, as results show it, without its fragment. Only the operator's own commands may open one.
pub fn parse_file_url(text: &str) -> Option<Url> {
    let mut url = Url::parse(text.trim()).ok().filter(|url| url.scheme() == "file")?;
    url.set_fragment(None);
    // Programs differ in which characters of a path they escape.
    Some(url.to_file_path().and_then(Url::from_file_path).unwrap_or(url))
}

fn unreadable(error: &io::Error) -> Miss {
    match error.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Miss::Deleted,
        _ => Miss::File(format!("it cannot be read ({error})")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_escape_a_path_gives_the_stored_url() {
        let stored = Url::from_file_path("/docs (copy)/café+1.md").unwrap();
        for typed in ["file:///docs%20%28copy%29/caf%c3%a9%2B1.md", "file:///docs (copy)/café+1.md#top"] {
            assert_eq!(parse_file_url(typed).as_ref(), Some(&stored), "{typed}");
        }
    }
}
