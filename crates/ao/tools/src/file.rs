//! Text files, as people save them.

use std::path::Path;
use std::{fs, io};

use encoding_rs::{Encoding, UTF_8};

/// A file in UTF-8, or in the UTF-16 that Windows writes. A byte order mark stays, since a raw hash covers it.
pub fn read_text(path: &Path) -> io::Result<String> {
    let bytes = fs::read(path)?;
    let encoding = Encoding::for_bom(&bytes).map_or(UTF_8, |(encoding, _)| encoding);
    let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes);
    text.map(String::from).ok_or_else(|| io::Error::other("it is not UTF-8 text; save it as UTF-8"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_marked_encoding_is_read_and_no_other_is_guessed() {
        let read = |bytes: &[u8]| {
            let file = tempfile::NamedTempFile::new().unwrap();
            fs::write(&file, bytes).unwrap();
            read_text(file.path()).map_err(|error| error.to_string())
        };
        for marked in [&b"\xef\xbb\xbf\xc3\xa9"[..], b"\xff\xfe\xe9\0", b"\xfe\xff\0\xe9"] {
            assert_eq!(read(marked).unwrap(), "\u{feff}é");
        }
        assert!(read(b"caf\xe9").unwrap_err().ends_with("save it as UTF-8"));
    }
}
