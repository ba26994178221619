//! The AO process that delivers content to nests.
