//! Checks that crates depend only downward, as ARCHITECTURE.md says.

use anyhow::{Context, ensure};
use serde_json::Value;

/// Lowest first. A crate may use those of its own layer and of the layers before it.
const LAYERS: &[&[&str]] = &[
    &["canonicalize", "evm", "formats", "net", "settings", "text", "transformer"],
    &["ao-crawler", "ao-nest", "ao-page", "ao-process", "ao-queue", "ao-registry", "arweave"],
    &["ao-tools", "api-types", "client", "crawl", "eas", "embed", "site", "terminal", "x402"],
    // Below the store, so that it shows what an outsider can build.
    &["agent", "mcp"],
    &["localdb", "store"],
    &["billing", "retrieval"],
    &["pipeline", "services"],
    &["api-routes"],
    &["api", "cli"],
];

pub fn check() -> anyhow::Result<()> {
    let metadata = crate::cargo::metadata();
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let is_shipped = |package: &Value| package["publish"].is_null();
    for package in list(&metadata["packages"]).into_iter().filter(is_shipped) {
        let is_ours = |dependency: &Value| dependency["path"].is_string() && dependency["kind"] != "dev";
        for dependency in list(&package["dependencies"]).into_iter().filter(is_ours) {
            let (user, used) = (&package["name"], &dependency["name"]);
            ensure!(layer(used)? <= layer(user)?, "{user} depends upward, on {used}");
        }
    }
    Ok(())
}

fn layer(package: &Value) -> anyhow::Result<usize> {
    let name = package.as_str().unwrap_or_default().trim_start_matches("wuzzy-");
    LAYERS
        .iter()
        .position(|layer| layer.contains(&name))
        .with_context(|| format!("give {package} a layer in {}", file!()))
}
