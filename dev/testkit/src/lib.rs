//! Real peers for tests: Postgres, a chain, a facilitator, sites and Wuzzy's own programs.
//!
//! Everything here blocks, listens on loopback only, stops when dropped, and panics if it cannot start.

mod attesting;
mod buyer;
mod chain;
mod database;
mod documentation;
mod faulty_node;
mod http;
mod mcp;
mod pages;
mod postgres;
mod process;
mod relay;
mod site;
pub mod tools;
mod wuzzy;

use std::{
    net::{TcpListener, UdpSocket},
    ops::Range,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

pub use attesting::forgeries_of;
pub use buyer::{Buyer, Call};
pub use chain::{Account, Chain};
pub use database::TestDb;
pub use faulty_node::{FaultyNode, HeldCall, NodeCall};
pub use http::{Answer, request};
pub use mcp::{Mcp, ToolReply, tool_reply};
pub use pages::{Reference, SavedPage};
pub use postgres::OutsidePostgres;
pub use process::{Run, Running, run};
pub use relay::{Hold, Relay};
pub use site::{Reply, Seen, Site, article};
pub use wuzzy::{Server, Wuzzy, program};

/// How long a test waits for anything. It is generous because it only matters when a test fails.
pub const PATIENCE: Duration = Duration::from_secs(180);
/// A user who is not root. Postgres refuses to run as root.
const NOBODY: u32 = 65534;

ctor::declarative::ctor! {
    /// Lets any test program serve as the built-in database's supervisor.
    #[ctor(unsafe)]
    fn supervise_if_asked() {
        wuzzy_localdb::supervise_if_asked(std::env::args_os());
    }
}

/// A path below the root of the repository.
pub fn repository(path: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .ancestors()
        .nth(2)
        .expect("the crate is two folders deep")
        .join(path)
}

/// Whether the tests run as root.
pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// Polls until `check` gives a value, and panics, naming `what`, if it never does.
pub fn wait_for<T>(what: &str, mut check: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = check() {
            return found;
        }
        assert!(began.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(
            (began.elapsed() / 10).clamp(Duration::from_millis(10), Duration::from_millis(250)),
        );
    }
}

/// [`wait_for`] a condition.
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    wait_for(what, || holds().then_some(()));
}

/// A loopback port that no other test takes while this process lives, however late or often it is bound.
pub fn free_port() -> u16 {
    /// Below those that the system hands out, for port 0 and for outgoing connections.
    const PORTS: Range<u16> = 21_000..32_768;
    let claim = |port| {
        // Holding the UDP port of the same number tells other tests that this one is taken.
        let mark = UdpSocket::bind(("127.0.0.1", port)).ok()?;
        TcpListener::bind(("127.0.0.1", port)).ok()?;
        std::mem::forget(mark);
        Some(port)
    };
    PORTS.into_iter().find_map(claim).expect("a free port")
}
