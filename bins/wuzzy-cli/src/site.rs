use std::{
    fs,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context as _, ensure};
use serde_json::json;
use wuzzy_site::Files;

use crate::Context;

/// Both sites have this file, which tells an earlier copy from somebody's own folder.
const MARK: &str = "assets/shared/base.css";

#[derive(clap::Args)]
pub struct Arguments {
    /// Gets the folders `public` and `admin`, one for each origin
    folder: PathBuf,
}

pub fn run(context: &Context, arguments: Arguments) -> anyhow::Result<ExitCode> {
    let (public, admin) = (arguments.folder.join("public"), arguments.folder.join("admin"));
    for root in [&public, &admin] {
        let is_empty = fs::read_dir(root).map_or(true, |mut entries| entries.next().is_none());
        ensure!(
            is_empty || root.join(MARK).exists(),
            "{} holds other files; name a new folder",
            root.display()
        );
    }
    write(&public, wuzzy_site::public())?;
    write(&admin, wuzzy_site::admin())?;
    let (public, admin) = (public.to_string_lossy(), admin.to_string_lossy());
    context.report(&json!({ "public": public, "admin": admin }), || {
        format!("Wrote the public site to {public} and the admin site to {admin}.")
    })?;
    Ok(ExitCode::SUCCESS)
}

fn write(root: &Path, files: Files) -> anyhow::Result<()> {
    for (path, body) in files {
        let path = root.join(path);
        fs::create_dir_all(path.parent().unwrap_or(root))
            .and_then(|()| fs::write(&path, body))
            .with_context(|| {
                format!("cannot write {}; name a folder that you may write to", path.display())
            })?;
    }
    Ok(())
}
