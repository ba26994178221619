use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use ring::digest::{Context, SHA256};

use crate::Progress;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
const WHOLE_TIMEOUT: Duration = Duration::from_secs(3600);

/// Why a file could not be downloaded.
#[derive(Debug, thiserror::Error)]
pub enum DownloadError {
    /// The server could not be reached, refused, or broke off.
    #[error("could not download {url}: {cause}; check the network connection and run this again")]
    Network { url: String, cause: String },
    /// The bytes are not the pinned ones.
    #[error("{url} does not have its pinned SHA-256; check for a proxy that changes downloads")]
    WrongHash { url: String },
    /// The file could not be saved.
    #[error("could not write {}: {cause}; free some space or set WUZZY_CACHE to a writable folder", path.display())]
    Disk { path: PathBuf, cause: io::Error },
}

/// Makes sure that `path` holds the file at `url`, whose SHA-256 is `sha256_hex`.
///
/// The file appears only once it is whole and checked, so one that exists is not read again.
/// Of several processes that want the same file, the first downloads it and the others wait.
pub fn download(url: &str, sha256_hex: &str, path: &Path, progress: Progress) -> Result<(), DownloadError> {
    if path.exists() {
        return Ok(());
    }
    let disk = |cause| DownloadError::Disk { path: path.to_owned(), cause };
    let network = |cause: String| DownloadError::Network { url: url.to_owned(), cause };

    fs::create_dir_all(path.parent().unwrap_or(Path::new("."))).map_err(disk)?;
    let lock = File::create(path.with_added_extension("lock")).map_err(disk)?;
    lock.lock().map_err(disk)?;
    if path.exists() {
        return Ok(());
    }

    let request = crate::agent(WHOLE_TIMEOUT).get(url).config().timeout_connect(Some(CONNECT_TIMEOUT));
    let request = request.http_status_as_error(true).build();
    let body = request.call().map_err(|error| network(error.to_string()))?.into_body();
    let total = body.content_length().unwrap_or(0);
    let label = format!("Downloading {}", path.file_name().unwrap_or_default().display());

    let partial = path.with_added_extension("part");
    let mut file = File::create(&partial).map_err(disk)?;
    let (mut reader, mut digest, mut done) = (body.into_reader(), Context::new(&SHA256), 0);
    let mut buffer = vec![0; 1 << 16];
    loop {
        let count = reader.read(&mut buffer).map_err(|error| network(error.to_string()))?;
        if count == 0 {
            break;
        }
        digest.update(&buffer[..count]);
        file.write_all(&buffer[..count]).map_err(disk)?;
        done += count as u64;
        progress(&label, done, total);
    }
    if hex::encode(digest.finish()) != sha256_hex {
        return Err(DownloadError::WrongHash { url: url.to_owned() });
    }
    file.sync_all().and_then(|()| fs::rename(&partial, path)).map_err(disk)
}

#[cfg(test)]
mod tests {
    use std::net::TcpListener;

    use super::*;

    const ABC_SHA256: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

    /// Answers one request with a promise of three bytes, followed by `body`.
    fn serve_once(body: &'static str) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/model", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            let (mut stream, _) = listener.accept().unwrap();
            assert!(stream.read(&mut [0; 4096]).unwrap() > 0);
            write!(stream, "HTTP/1.1 200 OK\r\ncontent-length: 3\r\n\r\n{body}").unwrap();
        });
        url
    }

    #[test]
    fn only_a_whole_checked_file_is_kept_and_a_later_run_recovers() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("models/model.onnx");
        let fetch = |body| download(&serve_once(body), ABC_SHA256, &path, &|_, _, _| {});

        assert!(matches!(fetch("a"), Err(DownloadError::Network { .. })));
        assert!(matches!(fetch("xyz"), Err(DownloadError::WrongHash { .. })));
        assert!(!path.exists());
        fetch("abc").unwrap();
        fetch("xyz").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"abc");
    }
}
