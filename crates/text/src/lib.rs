//! Splits text into chunks and search terms.
