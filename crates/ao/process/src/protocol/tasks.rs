//! A crawl, from its request to its outcome.

use serde::{Deserialize, Serialize};
use wuzzy_arweave::Address;

use crate::outgoing::clip_reason;
use crate::{Account, Handled, Message, Outgoing, Refusal};

/// How long a crawler may hold a task, and how long a nest has to confirm a delivery.
pub const LEASE_MS: u64 = 5 * 60 * 1000;
/// The most nests that one claim names. Any further ones are served by a further claim.
pub const MAX_NESTS_PER_CLAIM: usize = 100;
/// The most addresses that one `Request-Crawl` to a nest lists.
pub const MAX_REQUESTS_PER_MESSAGE: usize = 1_000;

/// `Request-Crawl` for one address.
pub fn request_crawl(address: &Address) -> Outgoing {
    Outgoing::new("Request-Crawl").tag("TX-Id", address.tx_id()).tag("Path", address.path())
}

/// The address in a message's `TX-Id` and `Path` tags.
pub fn requested_address(message: &Message) -> Handled<Address> {
    let root: Address = message.required("TX-Id")?;
    root.join(message.tag("Path").unwrap_or_default())
        .map_err(|error| Refusal::Because(format!("Invalid Path: {error}")))
}

/// Where a task stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// It waits for a crawler.
    #[default]
    Queued,
    /// A crawler holds its lease.
    InProgress,
    /// The content is sent, and some nest has yet to confirm it.
    Delivering,
    /// No nest is still waiting, and at least one has the content.
    Completed,
    /// It was given up.
    Failed,
}

impl Status {
    /// The word that tags and JSON use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Queued => "queued",
            Self::InProgress => "in_progress",
            Self::Delivering => "delivering",
            Self::Completed => "completed",
            Self::Failed => "failed",
        }
    }
}

/// Where one nest's copy stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Delivery {
    /// No crawler has sent it.
    #[default]
    Waiting,
    /// A crawler has sent it.
    Sent,
    /// The nest has confirmed it.
    Delivered,
    /// It was given up, or the nest could not index it.
    Failed,
}

impl Delivery {
    /// Whether the nest is still waiting for the content.
    pub fn is_owed(self) -> bool {
        matches!(self, Self::Waiting | Self::Sent)
    }
}

/// A nest that wants a task's content.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Subscriber {
    /// The nest.
    pub nest_id: Account,
    /// Who asked the queue: the nest, or the crawler that found the path in a manifest.
    pub requested_by: Option<Account>,
    /// When it asked.
    #[serde(default)]
    pub requested_at: u64,
    /// Whether it has the content.
    #[serde(default)]
    pub delivery: Delivery,
    /// When it confirmed the content.
    pub delivered_at: Option<u64>,
}

/// One address to crawl: the body of `Crawl-Request-Claimed`. Times are milliseconds since 1970.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Task {
    /// See [`Address::canonical_id`].
    pub canonical_id: String,
    /// See [`Address::tx_id`].
    pub tx_id: String,
    /// See [`Address::path`].
    pub path: String,
    /// Who wants it. In a claim, only those who are still waiting.
    pub subscribers: Vec<Subscriber>,
    /// The crawler that holds it.
    pub assigned_to: Option<Account>,
    /// When that crawler claimed it.
    pub claimed_at: Option<u64>,
    /// When it was completed or given up.
    pub completed_at: Option<u64>,
    /// How often it has failed since it was requested.
    pub retries: u32,
    /// Why it last failed.
    pub error: Option<String>,
    /// Where it stands.
    pub status: Status,
    /// The number of its latest claim. A queue numbers all of its claims in one rising series, from 1.
    pub attempt: u64,
    /// When the crawler loses it, or, while it is delivering, when it is queued again for unconfirmed nests.
    pub lease_expires_at: Option<u64>,
}

impl Task {
    /// What to fetch.
    pub fn address(&self) -> Handled<Address> {
        let address = self.tx_id.parse().and_then(|root: Address| root.join(&self.path));
        address.map_err(|error| Refusal::Because(format!("Invalid task: {error}")))
    }

    /// A message with this action that names the task and its attempt.
    pub fn message(&self, action: &str) -> Outgoing {
        Outgoing::new(action).tag("Canonical-Id", &self.canonical_id).tag("Attempt", self.attempt)
    }

    /// Whether the task and attempt that a message names, as far as it names them, are these.
    pub fn is_named_by(&self, message: &Message) -> Handled<bool> {
        Ok(message.tag("Canonical-Id").is_none_or(|id| id == self.canonical_id)
            && message.optional::<u64>("Attempt")?.is_none_or(|attempt| attempt == self.attempt))
    }
}

/// Why a task gave no content: the tags of `Content-Failed` and `Fail-Crawl-Request`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// One line.
    pub reason: String,
    /// Whether the fault is in the data, so that a retry is useless.
    pub permanent: bool,
}

impl Failure {
    /// A failure that is worth a retry.
    pub fn transient(reason: impl ToString) -> Self {
        Self { reason: clip_reason(&reason.to_string()).to_owned(), permanent: false }
    }

    /// A failure that is not.
    pub fn permanent(reason: impl ToString) -> Self {
        Self { permanent: true, ..Self::transient(reason) }
    }

    /// The failure that a message reports.
    pub fn read(message: &Message) -> Handled<Self> {
        let reason = message.tag("Error").or(Some(message.data.trim()).filter(|data| !data.is_empty()));
        let permanent = message.optional("Permanent")?.unwrap_or(false);
        Ok(Self { permanent, ..Self::transient(reason.unwrap_or("No reason was given")) })
    }

    /// Adds the failure to a message.
    pub fn attach(&self, message: Outgoing) -> Outgoing {
        message.error(&self.reason).tag("Permanent", self.permanent)
    }
}

/// The body of `Discover-Crawl-Paths`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Discovery {
    /// The manifest, or the name that points at it.
    pub tx_id: String,
    /// Its pages.
    pub paths: Vec<DiscoveredPath>,
    /// Who asked for the manifest.
    pub subscribers: Vec<Subscriber>,
}

/// One entry of a manifest.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DiscoveredPath {
    /// Its key.
    pub path: String,
    /// The id that the key names.
    #[serde(default)]
    pub id: String,
}
