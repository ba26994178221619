//! What a crawl did, and why it left things out.

use serde::Serialize;
use url::Url;
use wuzzy_crawl::Miss;
use wuzzy_store::documents::Change;

/// Servers choose some of the words, so the list could otherwise grow with the crawl.
const MAX_REASONS: usize = 100;

/// The counts of one run.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// Pages stored for the first time.
    pub created: u64,
    /// Pages with a new snapshot.
    pub changed: u64,
    /// Pages asked for and found the same.
    pub unchanged: u64,
    /// URLs passed over by rule.
    pub skipped: u64,
    /// URLs where something went wrong.
    pub failed: u64,
    /// Stored pages that did not need asking for.
    pub fresh: u64,
    /// Stored pages taken out of search. Their URLs count as skipped or failed too.
    pub withdrawn: u64,
    /// Those of `failed` where the site sent a challenge or a placeholder. Any stored text is kept.
    pub held_back: u64,
    /// Stored pages that got a snapshot by the configured procedure from their captures, with no request.
    pub derived: u64,
    /// Those of `failed` that are links to pages that do not exist, as nearly every site has.
    pub dead_links: u64,
    /// URLs left in the queue for a later run.
    pub remaining: u64,
    /// Whether the run was told to stop before its end.
    pub interrupted: bool,
    /// In the order first met.
    pub reasons: Vec<Reason>,
}

/// Why some URLs gave no page.
#[derive(Debug, Clone, Serialize)]
pub struct Reason {
    pub kind: ReasonKind,
    pub reason: String,
    pub count: u64,
    /// The first URL that it applied to.
    pub example: String,
}

/// Which count a [`Reason`] belongs to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ReasonKind {
    Skipped,
    Failed,
    /// About a sitemap or a whole host, and in no count.
    Note,
}

impl Report {
    /// The pages that the run stored or found already stored.
    pub fn pages(&self) -> u64 {
        self.created + self.changed + self.unchanged + self.fresh
    }

    /// Adds the counts of another run.
    pub(crate) fn add(&mut self, other: Self) {
        self.created += other.created;
        self.changed += other.changed;
        self.unchanged += other.unchanged;
        self.fresh += other.fresh;
        self.withdrawn += other.withdrawn;
        self.held_back += other.held_back;
        self.derived += other.derived;
        self.dead_links += other.dead_links;
        self.remaining += other.remaining;
        self.interrupted |= other.interrupted;
        // Every URL that was skipped or failed is under one reason.
        for Reason { kind, reason, count, example } in &other.reasons {
            self.count(*kind, reason, example, *count);
        }
    }

    pub(super) fn count_page(&mut self, change: Change) {
        *match change {
            Change::Created => &mut self.created,
            Change::Changed => &mut self.changed,
            Change::Unchanged => &mut self.unchanged,
        } += 1;
    }

    pub(super) fn count_miss(&mut self, url: &Url, miss: &Miss) {
        let reason = match miss {
            Miss::OutOfScope(target) if let Ok(target) = Url::parse(target) => match target.authority() {
                host if host == url.authority() => "redirects to a path that is left out".to_owned(),
                _ => {
                    let site = target.origin().ascii_serialization();
                    format!("redirects to another host; to crawl it, give {site} as a seed")
                }
            },
            _ => miss.to_string(),
        };
        self.held_back += u64::from(miss.is_placeholder());
        let kind = if miss.is_failure() { ReasonKind::Failed } else { ReasonKind::Skipped };
        self.count(kind, &reason, url.as_str(), 1);
    }

    pub(super) fn count(&mut self, kind: ReasonKind, reason: &str, example: &str, count: u64) {
        match kind {
            ReasonKind::Skipped => self.skipped += count,
            ReasonKind::Failed => self.failed += count,
            ReasonKind::Note => {}
        }
        let position = |reason: &str| self.reasons.iter().position(|r| r.kind == kind && r.reason == reason);
        let fits = self.reasons.len() < MAX_REASONS || position(reason).is_some();
        let reason = if fits { reason } else { "other reasons" };
        match position(reason) {
            Some(at) => self.reasons[at].count += count,
            None => self.reasons.push(Reason {
                kind,
                reason: reason.to_owned(),
                count,
                example: example.to_owned(),
            }),
        }
    }
}
