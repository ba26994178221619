//! What goes into the frontier, and what comes out.

use chrono::{DateTime, Utc};

use crate::prelude::*;

/// A URL to know of.
#[derive(Debug, Clone)]
pub struct Found {
    pub url: String,
    pub depth: i32,
    pub is_markdown: bool,
    /// What it has in common with the page's other form, HTML or markdown.
    pub page_stem: String,
}

/// A leased URL.
#[derive(Debug, Clone, Queryable)]
pub struct Claim {
    pub url: String,
    pub depth: i32,
    /// Runs in a row in which it gave no page.
    pub misses: i16,
    /// Whether the page at this very URL is in search.
    pub is_stored: bool,
    /// Whether the page's other form is in search, and this one is not.
    pub has_stored_alternate: bool,
    /// Given only if the frontier has the links of the version that they name.
    pub etag: Option<String>,
    pub last_modified: Option<String>,
    /// When another index's crawl checked the page, if it is new to this one and the stored copy will do.
    pub reusable_as_of: Option<DateTime<Utc>>,
}

/// A URL in a queue.
#[derive(Debug, Clone, Queryable)]
pub struct Queued {
    pub place: i64,
    pub url: String,
    /// Whether it has led to a page of the index.
    pub is_held: bool,
}

/// When a URL that leaves the queue should be asked for again.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Next {
    /// It gave a definite answer: once that is old, or its sitemap says so.
    WhenStale,
    /// It gave no page, but might: in the next few runs.
    ForAWhile,
    /// Nothing was learnt: in the next run.
    NextRun,
}

/// A URL that leaves the queue.
#[derive(Debug, Clone)]
pub struct Visited {
    pub found: Found,
    pub next: Next,
    pub at: DateTime<Utc>,
    pub document_id: Option<i64>,
}

/// A URL at the end of a run.
#[derive(Debug, Clone, Queryable)]
pub struct Status {
    pub url: String,
    pub is_queued: bool,
    pub is_held: bool,
    pub is_stored: bool,
    /// When it last gave a definite answer, unless it has missed since.
    pub checked_at: Option<DateTime<Utc>>,
}
