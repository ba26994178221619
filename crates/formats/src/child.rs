//! Reads a file in a process of its own, so that a bomb, an endless loop or an overflowing stack ends only that.
//!
//! The process is this same program, started again with [`FLAG`].

use std::io::{self, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Output, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};

use rustix::process::{Resource, Rlimit, Signal, setrlimit};
use wuzzy_canonicalize::{Anchor, Draft, Format};

use crate::{Error, openapi, pdf};

const FLAG: &str = "--wuzzy-read-file";
pub const MAX_CPU_SECONDS: u64 = 60;
pub const MAX_MEMORY_BYTES: u64 = 1 << 30;

/// Whether this program's `main` looks for [`FLAG`]. Any other must not be started again.
static IS_READER: AtomicBool = AtomicBool::new(false);

/// A title, markdown and anchors, as JSON carries them from the child.
type Answer = Result<(Option<String>, String, Vec<(usize, String)>), Error>;

/// Call this first in `main`. If `args`, the program's own, show that it was started to read a file, it does
/// that and never returns.
pub fn read_if_asked(args: impl IntoIterator<Item = std::ffi::OsString>) {
    let args: Vec<_> = args.into_iter().skip(1).collect();
    match &args[..] {
        [flag, format] if flag == FLAG => {
            std::process::exit(answer(format == Format::Pdf.name()).is_err().into())
        }
        _ => IS_READER.store(true, Ordering::Relaxed),
    }
}

fn answer(is_pdf: bool) -> io::Result<()> {
    for (resource, limit) in
        [(Resource::Core, 0), (Resource::Cpu, MAX_CPU_SECONDS), (Resource::Data, MAX_MEMORY_BYTES)]
    {
        // It fails where a stricter limit is in force already, and for memory on macOS.
        let maximum = rustix::process::getrlimit(resource).maximum;
        let _ = setrlimit(resource, Rlimit { current: Some(limit), maximum });
    }
    let mut input = Vec::new();
    io::stdin().read_to_end(&mut input)?;
    let draft = if is_pdf { pdf::convert(input) } else { openapi::convert(&String::from_utf8_lossy(&input)) };
    let answer: Answer = draft.map(|Draft { title, markdown, anchors }| {
        (title, markdown, anchors.into_iter().map(|anchor| (anchor.offset, anchor.name)).collect())
    });
    io::stdout().write_all(&serde_json::to_vec(&answer)?)?;
    io::stdout().flush()
}

/// Reads a PDF's bytes, or an OpenAPI description's UTF-8. Blocks.
pub fn read(format: Format, input: &[u8]) -> Result<Draft, Error> {
    if !IS_READER.load(Ordering::Relaxed) {
        return Err(Error::NoReader);
    }
    let Output { status, stdout, .. } =
        run(format, input).map_err(|error| Error::NotRun(error.to_string()))?;
    let answer: Answer = match status.signal().and_then(Signal::from_named_raw) {
        Some(Signal::XCPU) => Err(Error::TooSlow),
        Some(Signal::INT | Signal::TERM | Signal::HUP) => Err(Error::NotRun("it was stopped".to_owned())),
        _ => serde_json::from_slice(&stdout).unwrap_or(Err(Error::Crashed)),
    };
    let (title, markdown, anchors) = answer?;
    Ok(Draft {
        title,
        markdown,
        anchors: anchors.into_iter().map(|(offset, name)| Anchor { offset, name }).collect(),
    })
}

fn run(format: Format, input: &[u8]) -> io::Result<Output> {
    // Linux keeps this name for the running program even after an upgrade has replaced its file.
    let program = if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { std::env::current_exe()? };
    let mut command = Command::new(program);
    // The environment holds keys, which a stranger's file has no business near.
    command.args([FLAG, format.name()]).env_clear();
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    // It reads everything before it writes anything. If it dies first, its status says why.
    let _ = child.stdin.take().expect("stdin is piped").write_all(input);
    child.wait_with_output()
}
