//! The four wasm modules, and publishing them.

use std::fs;
use std::path::Path;

use wuzzy_ao_process::Outgoing;
use wuzzy_arweave::{Endpoint, Id, Item, Wallet};

use crate::Error;

/// What a compute unit needs to know to run one of our modules.
const MODULE_TAGS: [(&str, &str); 6] = [
    ("Module-Format", "wasm32-unknown-emscripten-metering"),
    ("Input-Encoding", "JSON-1"),
    ("Output-Encoding", "JSON-1"),
    ("Memory-Limit", "1-gb"),
    ("Compute-Limit", "9000000000000"),
    ("Content-Type", "application/wasm"),
];

/// One of the four processes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Indexes and searches.
    Nest,
    /// Lists nests.
    Registry,
    /// Hands out crawl requests.
    Queue,
    /// Delivers content.
    Crawler,
}

impl std::str::FromStr for Kind {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::ALL
            .into_iter()
            .find(|kind| kind.name() == name)
            .ok_or("expected nest, registry, queue or crawler")
    }
}

impl Kind {
    /// All four.
    pub const ALL: [Self; 4] = [Self::Nest, Self::Registry, Self::Queue, Self::Crawler];

    /// Its name, which is also that of its module's file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Nest => "nest",
            Self::Registry => "registry",
            Self::Queue => "queue",
            Self::Crawler => "crawler",
        }
    }
}

/// A wasm module that is ready to publish.
#[derive(Debug)]
pub struct Module(Vec<u8>);

impl Module {
    /// Reads a file that `cargo xtask ao-build` wrote. Any other kind of file is refused, since it would be
    /// public for ever.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let problem = match fs::read(path) {
            Ok(bytes) if bytes.starts_with(b"\0asm") => return Ok(Self(bytes)),
            Ok(_) => "is not a wasm module".to_owned(),
            Err(error) => format!("cannot be read ({error})"),
        };
        Err(Error::Other(format!(
            "{} {problem}; `cargo xtask ao-build` writes the modules to target/ao",
            path.display()
        )))
    }

    /// Uploads it, and returns its id.
    pub fn publish(&self, wallet: &Wallet, bundler: &Endpoint) -> Result<Id, Error> {
        let module = MODULE_TAGS
            .iter()
            .fold(Outgoing::of_type("Module"), |module, (name, value)| module.tag(name, value));
        let item = Item::sign(wallet, None, &module.tags, &self.0)?;
        bundler.post_item("/tx", &item)?;
        Ok(item.id())
    }
}
