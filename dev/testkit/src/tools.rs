//! Programs that tests need, installed on first use into Wuzzy's cache and shared by all checkouts.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    process::Command,
};

use wuzzy_settings::{Folders, Vars};

use crate::{repository, run};

/// `WUZZY_CACHE`, or its default. Tests take no other setting from the environment.
pub fn cache() -> PathBuf {
    let vars = Vars::from_iter(std::env::var("WUZZY_CACHE").ok().map(|cache| ("WUZZY_CACHE", cache)));
    Folders::from_vars(&vars).expect("a cache folder").cache
}

/// Installs conda-forge packages, and returns the folder of their programs.
pub fn conda(name: &str, specs: &[&str]) -> PathBuf {
    let prefix = wuzzy_localdb::conda::install(&cache(), name, specs, &|_, _, _| {});
    prefix.unwrap_or_else(|error| panic!("{error}")).join("bin")
}

/// The program `name` of the folder `bin`, with that folder first on its PATH.
pub fn command(bin: &Path, name: &str) -> Command {
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let path = std::env::join_paths([bin.to_owned()].into_iter().chain(std::env::split_paths(&inherited)));
    let mut command = Command::new(bin.join(name));
    command.env("PATH", path.expect("a valid PATH"));
    command
}

/// Node, working in `dev/peers/PEER`, whose `package.json` has been installed.
pub fn node(peer: &str) -> Command {
    let bin = conda("Node", &["nodejs >=24.15,<25"]);
    let project = repository("dev/peers").join(peer);
    let manifest = fs::read(project.join("package.json")).expect("the peer has a package.json");
    let installed = install_once(&format!("npm-{peer}"), &manifest, |folder| {
        copy_manifests(&project, folder);
        let flags = ["--no-audit", "--no-fund", "--no-package-lock"];
        run(command(&bin, "npm").arg("install").args(flags).current_dir(folder)).succeeds();
    });
    let (link, modules) = (project.join("node_modules"), installed.join("node_modules"));
    if fs::read_link(&link).ok().as_ref() != Some(&modules) {
        // Linked under another name and renamed, because several tests may get here at once.
        let draft = tempfile::tempdir_in(&project).expect("the peer's folder is writable");
        std::os::unix::fs::symlink(&modules, draft.path().join("link")).expect("a link");
        if link.symlink_metadata().is_ok_and(|found| found.is_dir()) {
            fs::remove_dir_all(&link).expect("an earlier node_modules can be removed");
        }
        fs::rename(draft.path().join("link"), &link).expect("the link moves into place");
    }
    let mut node = command(&bin, "node");
    node.current_dir(project);
    node
}

/// Node, working in `project`, which is given the packages of `peer` as a user's own project would have them.
pub fn node_in(project: &Path, peer: &str) -> Command {
    let mut node = node(peer);
    let modules = repository("dev/peers").join(peer).join("node_modules");
    std::os::unix::fs::symlink(modules, project.join("node_modules")).expect("a link");
    node.current_dir(project);
    node
}

/// A Python environment that has these pip `requirements`. Returns the folder of its programs.
pub fn python(name: &str, requirements: &[&str]) -> PathBuf {
    let base = conda("Python", &["python 3.12.*"]);
    let environment = install_once(&format!("pip-{name}"), requirements.join(" ").as_bytes(), |folder| {
        run(command(&base, "python").args(["-m", "venv"]).arg(folder)).succeeds();
        run(command(&folder.join("bin"), "pip").args(["install", "--quiet"]).args(requirements)).succeeds();
    });
    environment.join("bin")
}

/// A cache folder named after `recipe`, which `install` fills the first time that any process asks.
pub fn install_once(name: &str, recipe: &[u8], install: impl FnOnce(&Path)) -> PathBuf {
    let digest = ring::digest::digest(&ring::digest::SHA256, recipe);
    let folder = cache().join("tests").join(format!("{name}-{}", hex::encode(&digest.as_ref()[..6])));
    fs::create_dir_all(&folder).expect("the cache is writable");
    let lock = File::create(folder.with_added_extension("lock")).expect("the cache is writable");
    lock.lock().expect("the cache can be locked");
    if !folder.join(".installed").exists() {
        fs::remove_dir_all(&folder).and_then(|()| fs::create_dir(&folder)).expect("a fresh folder");
        install(&folder);
        fs::write(folder.join(".installed"), "").expect("the cache is writable");
    }
    folder
}

/// Copies what npm reads: a project's manifest and settings, and those of its local packages.
fn copy_manifests(project: &Path, copy: &Path) {
    fs::create_dir_all(copy).expect("the cache is writable");
    for entry in fs::read_dir(project).expect("the peer's folder is readable").flatten() {
        let name = entry.file_name();
        if name == "package.json" || name == ".npmrc" {
            fs::copy(entry.path(), copy.join(name)).expect("the manifest is copied");
        } else if entry.path().join("package.json").exists() {
            copy_manifests(&entry.path(), &copy.join(name));
        }
    }
}
