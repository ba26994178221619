//! Indexing, embedding and searching.

mod embedding;
mod pages;
mod passages;
mod results;
