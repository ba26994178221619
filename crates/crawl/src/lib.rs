//! Decides what may be fetched and when, and reports what came back.
