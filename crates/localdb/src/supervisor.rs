//! The detached process that owns the server: it restarts it after a crash and stops it when idle.

use std::{
    ffi::OsString,
    fs, io,
    os::unix::{fs::MetadataExt, process::CommandExt},
    process::{Child, Command, Stdio},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use rustix::process::{Pid, Signal};

use crate::{
    files::{Files, SOCKET},
    programs::Programs,
};

const FLAG: &str = "--supervise-postgres";
const TICK: Duration = Duration::from_millis(250);
/// A server that dies this soon cannot start at all; whoever needs it next tries again and reports why.
const FAILED_START: Duration = Duration::from_secs(2);
const SERVER_SETTINGS: &[&str] = &[
    "listen_addresses=",
    // Relative to the data folder, so the socket is as private as the data.
    "unix_socket_directories=.",
    "max_connections=300",
    "shared_buffers=512MB",
    // A ceiling, under which the HNSW index of a million vectors is built in memory.
    "maintenance_work_mem=2GB",
    "max_wal_size=2GB",
    "default_toast_compression=lz4",
    "random_page_cost=1.1",
    "jit=off",
    "log_checkpoints=off",
];

/// If `args` (the program's own) show that it was started as a supervisor, becomes one and never returns.
pub fn supervise_if_asked(args: impl IntoIterator<Item = OsString>) {
    let args: Vec<_> = args.into_iter().skip(1).collect();
    let [flag, root, bin, idle_seconds] = &args[..] else { return };
    let Some(idle_seconds) = idle_seconds.to_str().and_then(|text| text.parse().ok()) else { return };
    if flag != FLAG {
        return;
    }
    close_inherited_files();
    let outcome =
        supervise(&Files::at(root.into()), &Programs::at(bin.into()), Duration::from_secs(idle_seconds));
    if let Err(error) = &outcome {
        eprintln!("supervisor error: {error}");
    }
    std::process::exit(i32::from(outcome.is_err()));
}

/// Starts a supervisor. The thread returned ends when it does.
pub(crate) fn spawn(files: &Files, programs: &Programs, idle: Duration) -> io::Result<JoinHandle<()>> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg(FLAG).arg(files.root()).arg(programs.bin()).arg(idle.as_secs().to_string());
    command.env_clear().current_dir("/").stdin(Stdio::null()).stdout(Stdio::null()).stderr(files.log()?);
    // SAFETY: `setsid` is one system call. A session of its own keeps Ctrl-C and hang-ups away from it.
    #[allow(unsafe_code)]
    unsafe {
        command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?))
    };
    let mut supervisor = command.spawn()?;
    Ok(thread::spawn(move || drop(supervisor.wait())))
}

/// A pipe or lock that the starting program had inherited must not stay open for as long as the server runs.
fn close_inherited_files() {
    let entries = fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let open: Vec<i32> = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    // The listing included its own descriptor, which has been closed since.
    for descriptor in open.into_iter().filter(|fd| *fd > 2 && fs::metadata(format!("/dev/fd/{fd}")).is_ok()) {
        // SAFETY: this process has opened nothing yet, so no value owns the descriptor.
        #[allow(unsafe_code)]
        unsafe {
            rustix::io::close(descriptor)
        };
    }
}

fn supervise(files: &Files, programs: &Programs, idle: Duration) -> io::Result<()> {
    let post = files.supervisor_lock()?;
    post.lock()?;
    let users = files.users_lock()?;
    let mut server = start_server(files, programs)?;
    let (mut started, mut last_used) = (Instant::now(), Instant::now());
    loop {
        thread::sleep(TICK);
        let home_was_deleted = post.metadata()?.nlink() == 0;
        if home_was_deleted {
            return stop(&mut server, Signal::QUIT);
        }
        if users.try_lock().is_err() {
            last_used = Instant::now();
        } else if last_used.elapsed() >= idle {
            // Still holding `users`, so a newcomer waits and then starts afresh.
            return stop(&mut server, Signal::INT);
        } else {
            users.unlock()?;
        }
        if server.try_wait()?.is_some() {
            if started.elapsed() < FAILED_START {
                return Ok(());
            }
            (server, started) = (start_server(files, programs)?, Instant::now());
        }
        // A full disk must not take the server down.
        let _ = files.rotate_log();
    }
}

fn start_server(files: &Files, programs: &Programs) -> io::Result<Child> {
    let alive = files.server_lock()?;
    alive.lock()?;
    // No earlier Postgres process is left, so these are stale, even if another program has their pid now.
    for stale in ["postmaster.pid", &format!("{SOCKET}.lock")] {
        let _ = fs::remove_file(files.data().join(stale));
    }
    let mut postgres = programs.command("postgres", &files.data(), files.log()?)?;
    postgres.args(SERVER_SETTINGS.iter().flat_map(|setting| ["-c", setting])).stdin(alive).spawn()
}

fn stop(server: &mut Child, signal: Signal) -> io::Result<()> {
    if server.try_wait()?.is_none() {
        rustix::process::kill_process(Pid::from_child(server), signal)?;
    }
    server.wait().map(drop)
}
