//! Installs programs from conda-forge into a cache folder, with no package manager on the machine.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::mpsc,
    time::Duration,
};

use rattler::{
    install::{Installer, Reporter, Transaction},
    package_cache::PackageCache,
};
use rattler_conda_types::{Channel, ChannelConfig, MatchSpec, PrefixRecord, RepoDataRecord, Subdir};
use rattler_repodata_gateway::Gateway;
use rattler_solve::{SolverImpl, SolverTask, resolvo::Solver};
use rattler_virtual_packages::{VirtualPackageOverrides, VirtualPackages};
use wuzzy_net::Progress;

use crate::{fingerprint, lock_file};

type AnyError = Box<dyn std::error::Error + Send + Sync>;

/// Why programs could not be installed.
#[derive(Debug, thiserror::Error)]
pub enum InstallError {
    /// The cache could not be written.
    #[error("cannot install into {}: {cause}; set WUZZY_CACHE to a writable folder", cache.display())]
    Cache { cache: PathBuf, cause: io::Error },
    /// The packages could not be found, downloaded or unpacked.
    #[error(
        "could not download {name} from conda-forge: {cause}; check the network connection and run this again"
    )]
    Packages { name: String, cause: String },
}

/// Makes sure that the packages `specs` are installed, and returns their prefix. Blocks.
///
/// Processes take turns, and an interrupted installation starts over.
pub fn install(
    cache: &Path,
    name: &str,
    specs: &[&str],
    progress: Progress,
) -> Result<PathBuf, InstallError> {
    let folder = format!("{}-{}", name.to_lowercase(), fingerprint(specs.join(",").as_bytes()));
    let prefix = cache.join("programs").join(folder);
    let done = prefix.join(".installed");
    if done.exists() {
        return Ok(prefix);
    }
    let disk = |cause| InstallError::Cache { cache: cache.to_owned(), cause };
    fs::create_dir_all(cache.join("programs")).map_err(disk)?;
    let turn = lock_file(&prefix.with_added_extension("lock")).map_err(disk)?;
    turn.lock().map_err(disk)?;
    if done.exists() {
        return Ok(prefix);
    }
    if prefix.exists() {
        fs::remove_dir_all(&prefix).map_err(disk)?;
    }

    progress(&format!("Looking up {name}"), 0, 0);
    let (sender, steps) = mpsc::channel();
    // A thread with its own runtime, so that callers may be blocking or inside another runtime.
    let outcome = std::thread::scope(|scope| {
        let work = scope.spawn(|| {
            let runtime = tokio::runtime::Runtime::new()?;
            runtime.block_on(solve_and_link(&cache.join("packages"), &prefix, specs, Steps(sender)))
        });
        let (label, mut linked, mut total) = (format!("Installing {name}"), 0, 0);
        for step in steps {
            match step {
                Step::Planned(packages) => total = packages,
                Step::Linked => linked += 1,
            }
            progress(&label, linked, total);
        }
        work.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    });
    outcome.map_err(|error| InstallError::Packages { name: name.to_owned(), cause: root_cause(&*error) })?;
    fs::write(&done, specs.join("\n")).map_err(disk)?;
    Ok(prefix)
}

async fn solve_and_link(
    downloads: &Path,
    prefix: &Path,
    specs: &[&str],
    steps: Steps,
) -> Result<(), AnyError> {
    wuzzy_net::crypto();
    let client = reqwest::Client::builder().no_gzip().no_deflate().connect_timeout(Duration::from_secs(30));
    let client = client.read_timeout(Duration::from_secs(300)).build()?;
    let specs = specs.iter().map(|spec| spec.parse()).collect::<Result<Vec<MatchSpec>, _>>()?;
    let platform = Subdir::current().ok_or("this platform has no packages")?;
    let channel = Channel::from_name("conda-forge", &ChannelConfig::default_with_root_dir(downloads.into()));
    let packages = PackageCache::new(downloads.join("unpacked"));

    let gateway = Gateway::builder().with_client(client.clone()).with_cache_dir(downloads.join("index"));
    let gateway = gateway.with_package_cache(packages.clone()).finish();
    let available =
        gateway.query([channel], [platform, Subdir::NoArch], specs.clone()).recursive(true).await?;
    let machine = VirtualPackages::detect(&VirtualPackageOverrides::default(), None)?;
    let virtual_packages = machine.into_generic_virtual_packages().collect();
    let chosen = Solver.solve(SolverTask { specs, virtual_packages, ..SolverTask::from_iter(&available) })?;

    let installer = Installer::new().with_download_client(client).with_package_cache(packages);
    installer.with_execute_link_scripts(false).with_reporter(steps).install(prefix, chosen.records).await?;
    Ok(())
}

fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error).to_string()
}

enum Step {
    Planned(u64),
    Linked,
}

/// Passes the two events that make a progress bar back to the calling thread.
struct Steps(mpsc::Sender<Step>);

#[rustfmt::skip]
impl Reporter for Steps {
    fn on_transaction_start(&self, transaction: &Transaction<PrefixRecord, RepoDataRecord>) {
        let _ = self.0.send(Step::Planned(transaction.operations.len() as u64));
    }
    fn on_transaction_operation_complete(&self, _: usize) {
        let _ = self.0.send(Step::Linked);
    }
    fn on_transaction_operation_start(&self, _: usize) {}
    fn on_populate_cache_start(&self, _: usize, _: &RepoDataRecord) -> usize { 0 }
    fn on_validate_start(&self, _: usize) -> usize { 0 }
    fn on_validate_complete(&self, _: usize) {}
    fn on_download_start(&self, _: usize) -> usize { 0 }
    fn on_download_progress(&self, _: usize, _: u64, _: Option<u64>) {}
    fn on_download_completed(&self, _: usize) {}
    fn on_populate_cache_complete(&self, _: usize) {}
    fn on_unlink_start(&self, _: usize, _: &PrefixRecord) -> usize { 0 }
    fn on_unlink_complete(&self, _: usize) {}
    fn on_link_start(&self, _: usize, _: &RepoDataRecord) -> usize { 0 }
    fn on_link_complete(&self, _: usize) {}
    fn on_transaction_complete(&self) {}
    fn on_post_link_start(&self, _: &str, _: &str) -> usize { 0 }
    fn on_post_link_complete(&self, _: usize, _: bool) {}
    fn on_pre_unlink_start(&self, _: &str, _: &str) -> usize { 0 }
    fn on_pre_unlink_complete(&self, _: usize, _: bool) {}
}
