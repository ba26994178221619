use std::{
    fs,
    os::unix::{fs::PermissionsExt, process::CommandExt},
    path::{Path, PathBuf},
    process::Command,
};

use wuzzy_testkit::{Server, Wuzzy, run, wait_for, wait_until};

fn installation() -> (Wuzzy, PathBuf) {
    let mut wuzzy = Wuzzy::as_installed();
    wuzzy.set("X402_ENABLED", "false").set("SEARCH_MODE", "lexical").set("WUZZY_DB_IDLE_SECONDS", "2");
    let home = wuzzy.folder().join("home");
    (wuzzy, home)
}

fn server_pid(home: &Path) -> Option<String> {
    Some(fs::read_to_string(home.join("postgres/data/postmaster.pid")).ok()?.lines().next()?.to_owned())
}

fn kill_9(pid: &str) {
    run(Command::new("sh").args(["-c", &format!("kill -9 {pid}")])).succeeds();
}

fn wait_for_another_server(home: &Path, old: &str, api: &Server) -> String {
    wait_for("another server", || {
        let is_ready = api.get("/readyz").status == 200;
        server_pid(home).filter(|pid| is_ready && pid != old)
    })
}

#[test]
fn processes_share_one_server_which_outlives_any_of_them_but_not_all() {
    let (wuzzy, home) = installation();
    let (mut first, mut second) = std::thread::scope(|scope| {
        let first = scope.spawn(|| wuzzy.api());
        let second = wuzzy.api();
        (first.join().unwrap(), second)
    });
    let shared = server_pid(&home).unwrap();

    first.process.kill();
    wuzzy.cli(&["migrate"]).succeeds();
    std::thread::sleep(std::time::Duration::from_secs(3));
    second.get("/readyz").expect(200);
    assert_eq!(server_pid(&home).unwrap(), shared);

    second.process.kill();
    wait_until("the idle server to stop", || server_pid(&home).is_none());
    assert_eq!(wuzzy.cli(&["migrate", "--json"]).succeeds().json()["applied"], serde_json::json!([]));
}

#[test]
fn the_server_returns_after_it_or_its_supervisor_is_killed() {
    let (wuzzy, home) = installation();
    let api = wuzzy.api();
    let first = server_pid(&home).unwrap();

    kill_9(&first);
    let second = wait_for_another_server(&home, &first, &api);

    let supervisor = run(Command::new("ps").args(["-o", "ppid=", "-p", &second])).succeeds().stdout;
    kill_9(supervisor.trim());
    wait_for_another_server(&home, &second, &api);
}

#[test]
fn an_interrupted_first_start_recovers() {
    let (wuzzy, home) = installation();
    let mut interrupted = wuzzy.spawn(&["migrate"]);
    wait_until("initdb to begin", || home.join("postgres/drafts").exists());
    interrupted.kill();
    wuzzy.cli(&["migrate"]).succeeds();
}

#[test]
fn a_private_home_with_a_long_odd_path_works() {
    let (mut wuzzy, _) = installation();
    fs::set_permissions(wuzzy.folder(), fs::Permissions::from_mode(0o700)).unwrap();
    let home = wuzzy.folder().join("my données, 100% 'kept'").join("deep".repeat(30));
    wuzzy.set("WUZZY_HOME", home.to_string_lossy());
    wuzzy.cli(&["migrate"]).succeeds();
    assert!(home.join("postgres/data/PG_VERSION").exists());
}

#[test]
fn a_user_who_is_not_root_gets_one_too() {
    const NOBODY: u32 = 65534;
    let (mut wuzzy, home) = installation();
    wuzzy.set("WUZZY_CACHE", wuzzy.folder().join("cache").to_string_lossy());
    let settings = wuzzy.command("wuzzy-cli");
    // A copy, since the checkout may be in a folder that only its owner can enter.
    let copy = wuzzy.folder().join("wuzzy-cli");
    run(Command::new("cp").arg(settings.get_program()).arg(&copy)).succeeds();
    let mut command = Command::new(copy);
    command.env_clear().envs(settings.get_envs().filter_map(|(name, value)| Some((name, value?))));
    if std::os::unix::fs::chown(wuzzy.folder(), Some(NOBODY), Some(NOBODY)).is_ok() {
        command.uid(NOBODY).gid(NOBODY);
    }
    let first = run(command.current_dir(wuzzy.folder()).arg("migrate")).succeeds();
    assert!(first.stderr.contains("Installing Postgres"), "{first:?}");
    assert!(home.join("postgres/data/PG_VERSION").exists());
}

#[test]
fn a_failed_download_names_the_cause_and_the_cure() {
    let (mut wuzzy, _) = installation();
    fs::set_permissions(wuzzy.folder(), fs::Permissions::from_mode(0o755)).unwrap();
    wuzzy.set("WUZZY_CACHE", wuzzy.folder().join("cache").to_string_lossy());
    wuzzy
        .set("HTTPS_PROXY", format!("http://127.0.0.1:{}", wuzzy_testkit::free_port()))
        .set("NO_PROXY", "none");
    let failed = wuzzy.cli(&["migrate"]);
    let last_line = failed.stderr.lines().last().unwrap();
    assert_eq!(failed.code, Some(1));
    assert!(
        last_line.starts_with("error: could not download Postgres") && last_line.ends_with("run this again"),
        "{failed:?}"
    );
}
