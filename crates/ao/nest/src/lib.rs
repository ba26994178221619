//! The AO process that indexes and searches documents.
