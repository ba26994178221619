//! What the tools off chain read from the processes.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Task;
use crate::{Account, Roles};

/// What a nest has heard from its registry: `registration` in `Nest-Info-Response`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum RegistrationStatus {
    /// It has not asked, or has left.
    #[default]
    Unregistered,
    /// It has asked, and has had no answer.
    Pending,
    /// It was admitted.
    Registered,
    /// It was turned down.
    Refused {
        /// The registry's words.
        reason: String,
    },
}

/// The figures of `Queue-Info-Response`, from which an oracle learns whether a poll is worth sending.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct QueueInfo {
    /// Tasks that wait for a crawler.
    pub queued: u64,
    /// Tasks that are in progress or delivering.
    pub leased: u64,
    /// Tasks that are completed or failed, and not yet forgotten.
    pub finished: u64,
    /// When the first lease runs out.
    pub next_expiry: Option<u64>,
}

/// The body of a crawler's `View-State-Response`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CrawlerState {
    /// Its queue.
    pub crawl_request_queue: Option<Account>,
    /// Who fetches for it.
    pub content_source: Source,
    /// The gateway that it relays to.
    pub gateway: String,
    /// The task that it holds.
    pub current_task: Option<Task>,
    /// Its roles.
    pub acl: Roles,
}

/// Where a crawler's content comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    /// A program off chain.
    Oracle,
    /// The HyperBEAM node that runs the crawler.
    Relay,
}

impl FromStr for Source {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.to_ascii_lowercase().as_str() {
            "oracle" => Ok(Self::Oracle),
            "relay" => Ok(Self::Relay),
            _ => Err("expected oracle or relay"),
        }
    }
}
