//! Lists the manual's sources for `include_bytes!`. `manual/` holds links to them, which `cargo package`
//! follows.

use std::{env, fmt::Write, fs, io, path::Path};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=manual");
    // The compiler does not notice a new asset by itself.
    println!("cargo::rerun-if-changed=assets");
    let mut entries = String::new();
    list(Path::new("manual"), "", &mut entries)?;
    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&out).join("manual.rs"), format!("&[{entries}]"))
}

fn list(folder: &Path, prefix: &str, entries: &mut String) -> io::Result<()> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    for path in paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        // Running an example leaves packages, caches and perhaps a key beside it.
        let is_leftover = name.starts_with(['.', '_']) || ["node_modules", "venv"].contains(&&*name);
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        if is_leftover {
            continue;
        } else if path.is_dir() {
            list(&path, &format!("{prefix}{name}/"), entries)?;
        } else if path.is_file() && ["md", "png", "svg", "js", "mjs", "py"].contains(&&*extension) {
            let (name, source) = (format!("{prefix}{name}"), format!("/manual/{prefix}{name}"));
            let _ = writeln!(
                entries,
                "({name:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {source:?}))),"
            );
        }
    }
    Ok(())
}
