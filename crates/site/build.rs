//! Copies the manual's sources to where `include_dir!` takes them from. `manual/` holds links to them,
//! which `cargo package` follows.

use std::{env, fs, io, path::Path};

fn main() -> io::Result<()> {
    // The compiler does not notice a new page or asset by itself.
    println!("cargo::rerun-if-changed=manual");
    println!("cargo::rerun-if-changed=assets");
    let copy = Path::new(&env::var_os("OUT_DIR").expect("cargo sets OUT_DIR")).join("manual");
    if copy.exists() {
        fs::remove_dir_all(&copy)?;
    }
    copy_sources(Path::new("manual"), &copy)
}

fn copy_sources(folder: &Path, copy: &Path) -> io::Result<()> {
    fs::create_dir(copy)?;
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        // Running an example leaves packages, caches and perhaps a key beside it.
        if name.starts_with(['.', '_']) || ["node_modules", "venv"].contains(&&*name) {
            continue;
        }
        if path.is_dir() {
            copy_sources(&path, &copy.join(&*name))?;
        } else if path.is_file() && ["md", "png", "svg", "js", "mjs", "ts", "py"].contains(&&*extension) {
            fs::copy(&path, copy.join(&*name))?;
        }
    }
    Ok(())
}
