//! The two arms on real Postgres, against scorers that look at every chunk.

mod lexical;
mod store;
mod vector;
mod versions;
