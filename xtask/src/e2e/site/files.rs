//! The deployment files, as far as they can be checked without a container engine.

use std::fs;

use anyhow::{Context, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;
use wuzzy_testkit::{repository, run, tools};

const TOOLS: &[&str] = &["actionlint 1.7.*", "shellcheck 0.11.*", "docker-compose >=5,<6"];

pub fn check() -> anyhow::Result<()> {
    let bin = tools::conda("Deployment checks", TOOLS);
    crate::cargo::check(tools::command(&bin, "actionlint").arg(repository(".github/workflows/ci.yaml")))?;

    let containerfile = fs::read_to_string(repository("deploy/Containerfile"))?;
    for copy in containerfile.lines().filter_map(|line| line.strip_prefix("COPY ")) {
        let sources = copy.rsplit_once(' ').map_or("", |(sources, _)| sources);
        let exist = sources.split(' ').all(|source| repository(source).exists());
        ensure!(exist || copy.starts_with("--from"), "the Containerfile copies what is not there: {sources}");
    }

    // In a folder of its own, so that the settings are these and not the developer's.
    let project = TempDir::new()?;
    let services = |flags: &[&str]| {
        let mut compose = tools::command(&bin, "docker-compose");
        compose.arg("--file").arg(repository("compose.yml")).arg("--project-directory").arg(project.path());
        run(compose.args(flags).args(["config", "--format=json"])).succeeds().json()["services"].take()
    };
    let names = |services: &Value| json!(services.as_object().map(|all| all.keys().collect::<Vec<_>>()));
    assert_eq!(names(&services(&[])), json!(["db"]));

    fs::write(
        project.path().join(".env"),
        "X402_PRICE='$0.03'\nATTESTER_PRIVATE_KEY=0xfunded\nHOST=127.0.0.1\n",
    )?;
    let stack = services(&["--profile", "stack"]);
    assert_eq!(names(&stack), json!(["admin", "backend", "db", "frontend", "migrate", "worker"]));
    assert_eq!(stack["backend"]["environment"]["HOST"], "0.0.0.0");
    // Its output is itself a compose file, in which a dollar sign is doubled.
    assert_eq!(stack["backend"]["environment"]["X402_PRICE"], "$$0.03");
    ensure!(!stack.to_string().contains("0xfunded"), "a service is given the attester's key");
    ensure!(stack["admin"]["ports"][0].is_object() && stack["backend"]["ports"].is_null(), "{stack}");
    for (name, service) in stack.as_object().context("no services")? {
        let mut ports = service["ports"].as_array().into_iter().flatten();
        ensure!(ports.all(|port| port["host_ip"] == "127.0.0.1"), "{name} is published beyond loopback");
        if let Some(target) = service["build"]["target"].as_str() {
            ensure!(containerfile.contains(&format!(" AS {target}\n")), "the Containerfile has no {target}");
        }
    }
    Ok(())
}
