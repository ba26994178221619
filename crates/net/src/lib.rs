//! HTTP clients and checked downloads, set up one way for all of Wuzzy.
