//! The archives of a release.

use std::process::Command;

use wuzzy_testkit::{program, repository, run};

const TARGET: &str = "x86_64-unknown-linux-gnu";

/// Each program runs from where cargo-binstall looks by default: `NAME-TARGET-vVERSION/NAME`, in an archive of
/// that folder's name.
pub fn archives() -> anyhow::Result<()> {
    let output = tempfile::tempdir()?;
    run(Command::new(repository("deploy/package.sh")).arg(program("")).arg(TARGET).arg(output.path()))
        .succeeds();
    for name in ["wuzzy-agent", "wuzzy-api", "wuzzy-cli"] {
        let folder = format!("{name}-{TARGET}-v{}", env!("CARGO_PKG_VERSION"));
        run(Command::new("tar").current_dir(&output).arg("-xzf").arg(format!("{folder}.tgz"))).succeeds();
        let unpacked = output.path().join(folder);
        run(Command::new(unpacked.join(name)).arg("--version")).succeeds();
        assert!(unpacked.join("LICENSE").is_file());
    }
    Ok(())
}
