//! The buyer's key file, and the money behind it.

use std::{
    fs,
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use ethers_core::{abi::Token, types::U256};
use url::Url;
use wuzzy_eas::{Call, Rpc, RpcError};
use wuzzy_settings::SettingError;
use wuzzy_x402::{Key, Micros, Network, Wallet};

/// Why a balance is unknown.
#[derive(Debug, thiserror::Error)]
pub enum BalanceError {
    #[error(transparent)]
    Rpc(#[from] RpcError),
    #[error("the node does not serve the USDC of {0}; point BASE_RPC_URL at that network")]
    OtherNetwork(Network),
}

/// The key file of the data folder `home`.
pub fn path(home: &Path) -> PathBuf {
    home.join("wallet.key")
}

/// The key in `file`, or `None` if there is no such file.
pub fn load(file: &Path) -> Result<Option<Key>, SettingError> {
    let text = match fs::read_to_string(file) {
        Ok(text) => text,
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Err(error) => return Err(fault(file, format!("{error}; make it readable UTF-8 text"))),
    };
    #[cfg(unix)]
    if fs::metadata(file).is_ok_and(|file| std::os::unix::fs::MetadataExt::mode(&file) & 0o077 != 0) {
        return Err(fault(file, "other users can read this key; run `chmod 600` on it"));
    }
    let key = text.trim_start_matches('\u{feff}').parse::<Key>();
    key.map(Some).map_err(|error| fault(file, format!("{error}, or move the file away to make a new key")))
}

/// Saves a new key that only this user can read. Returns false, and changes nothing, if `file` exists.
pub fn create(file: &Path) -> Result<bool, SettingError> {
    let unwritable = |error: io::Error| fault(file, format!("{error}; set WUZZY_HOME to a writable folder"));
    let folder = file.parent().unwrap_or(Path::new("."));
    if let Some(repository) = repository_of(folder) {
        let cure = "where a key could be committed; set WUZZY_HOME to a folder outside it";
        return Err(fault(file, format!("it would lie in the repository {}, {cure}", repository.display())));
    }
    fs::create_dir_all(folder).map_err(unwritable)?;
    // The draft has mode 0600 from the start, and takes its name only once it is whole.
    let mut draft = tempfile::NamedTempFile::new_in(folder).map_err(unwritable)?;
    writeln!(draft, "{}", Key::random().reveal())
        .and_then(|()| draft.as_file().sync_all())
        .map_err(unwritable)?;
    match draft.persist_noclobber(file) {
        Ok(_) => Ok(true),
        Err(refusal) if refusal.error.kind() == ErrorKind::AlreadyExists => Ok(false),
        Err(refusal) => Err(unwritable(refusal.error)),
    }
}

/// The USDC of `wallet`, from `node` or else the network's public one.
pub fn balance(wallet: Wallet, network: Network, node: Option<Url>) -> Result<Micros, BalanceError> {
    let node = Rpc::with_timeout(node.unwrap_or_else(|| network.public_rpc_url()), Duration::from_secs(10));
    let call = Call::new(network.usdc().0, "balanceOf(address)", &[Token::Address(wallet.0)]);
    let word = node.call(call.to, &call.data)?;
    // Another chain has no contract at this address, and answers with nothing.
    let amount = (word.len() == 32).then(|| U256::from_big_endian(&word).try_into().ok()).flatten();
    amount.map(Micros).ok_or(BalanceError::OtherNetwork(network))
}

/// The checkout that holds `folder`, which need not exist yet, once links are followed.
fn repository_of(folder: &Path) -> Option<PathBuf> {
    let real = folder.ancestors().find_map(|folder| folder.canonicalize().ok())?;
    let is_checkout =
        |folder: &&Path| [".git", ".hg", ".jj", ".svn"].iter().any(|name| folder.join(name).exists());
    real.ancestors().find(is_checkout).map(Path::to_owned)
}

fn fault(file: &Path, problem: impl Into<String>) -> SettingError {
    SettingError::new(file.display().to_string(), problem)
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn racing_creators_leave_one_private_key() {
        let home = tempfile::tempdir().unwrap();
        let file = path(&home.path().join("new"));
        let created = std::thread::scope(|scope| {
            let racers: Vec<_> = (0..8).map(|_| scope.spawn(|| create(&file).unwrap())).collect();
            racers.into_iter().map(|racer| usize::from(racer.join().unwrap())).sum::<usize>()
        });
        assert_eq!(created, 1);
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);
        assert_eq!(fs::read_dir(file.parent().unwrap()).unwrap().count(), 1);
        assert!(load(&file).unwrap().is_some());
    }

    #[test]
    fn no_key_is_made_in_a_repository_even_through_a_link() {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir_all(root.path().join("project/.git")).unwrap();
        fs::create_dir(root.path().join("project/data")).unwrap();
        symlink(root.path().join("project/data"), root.path().join("link")).unwrap();
        for home in ["project/new/home", "link"] {
            let error = create(&path(&root.path().join(home))).unwrap_err().to_string();
            assert!(error.contains("in the repository"), "{error}");
        }
    }

    #[test]
    fn a_damaged_or_exposed_key_is_named_and_kept() {
        let home = tempfile::tempdir().unwrap();
        let file = path(home.path());
        create(&file).unwrap();
        fs::write(&file, "0x1234").unwrap();
        assert!(load(&file).unwrap_err().to_string().contains("not a private key"));
        assert!(!create(&file).unwrap());
        assert_eq!(fs::read_to_string(&file).unwrap(), "0x1234");
        fs::set_permissions(&file, PermissionsExt::from_mode(0o644)).unwrap();
        assert!(load(&file).unwrap_err().to_string().contains("chmod 600"));
    }
}
