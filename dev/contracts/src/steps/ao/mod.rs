//! Steps for the AO processes, and for archiving on Arweave.

mod archive;
mod processes;
