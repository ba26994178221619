//! Payments whose outcome is unknown, kept on disk so that no crash or retry pays twice for one call.

use std::{
    fs::{self, File},
    io::{self, Read, Seek, Write},
    path::{Path, PathBuf},
};

use ethers_core::utils::keccak256;
use wuzzy_x402::{Network, Wallet};

use crate::http::Call;

/// The file of one call. It is locked from before a payment is signed until that is concluded or in
/// doubt, so an identical call waits, and then either pays for itself or resends the same payment.
pub(crate) struct Entry {
    file: File,
    path: PathBuf,
}

impl Entry {
    /// An entry is found by its call's exact bytes, so the order of a request's fields must outlast an upgrade.
    pub fn open(folder: &Path, payer: Wallet, network: Network, call: &Call) -> io::Result<Self> {
        let head = format!("{payer} {network} {} {}\n", call.method, call.url);
        let path = folder.join(hex::encode(keccak256([head.as_bytes(), &call.body].concat())));
        fs::create_dir_all(folder)?;
        let mut options = File::options();
        options.read(true).write(true).create(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        loop {
            let entry = Self { file: options.open(&path)?, path: path.clone() };
            entry.file.lock()?;
            // Whoever held the lock may have removed the file.
            if entry.is_linked()? {
                return Ok(entry);
            }
        }
    }

    /// The header of the payment in doubt, or an empty text.
    pub fn payment(&self) -> io::Result<String> {
        let (mut file, mut header) = (&self.file, Vec::new());
        file.rewind()?;
        file.read_to_end(&mut header)?;
        Ok(String::from_utf8_lossy(&header).into_owned())
    }

    /// Returns once the payment is on the disk, so that not even a power cut makes a later call sign another.
    pub fn record(&self, header: &str) -> io::Result<()> {
        let mut file = &self.file;
        file.rewind()?;
        file.write_all(header.as_bytes())?;
        file.set_len(header.len() as u64)?;
        file.sync_all()?;
        // A new file's name is kept by its folder, which may be new too.
        #[cfg(unix)]
        for folder in self.path.ancestors().skip(1).take(2) {
            File::open(folder)?.sync_all()?;
        }
        Ok(())
    }

    /// Lets identical calls resend the payment too.
    pub fn share(&self) {
        // If this fails they only wait longer.
        let _ = self.file.unlock();
    }

    /// Forgets a payment whose outcome is known.
    pub fn conclude(self, header: &str) {
        if self.file.lock().is_ok() && self.payment().is_ok_and(|kept| kept == header) {
            self.remove();
        }
    }

    /// Call it with the lock held. If it fails, an identical call resends a payment that cannot be settled twice.
    fn remove(&self) {
        if self.is_linked().unwrap_or(false) {
            let _ = fs::remove_file(&self.path);
        }
    }

    fn is_linked(&self) -> io::Result<bool> {
        #[cfg(unix)]
        return Ok(std::os::unix::fs::MetadataExt::nlink(&self.file.metadata()?) > 0);
        #[cfg(not(unix))]
        self.path.try_exists()
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        if self.file.try_lock().is_ok() && self.file.metadata().is_ok_and(|file| file.len() == 0) {
            self.remove();
        }
    }
}
