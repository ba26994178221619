//! Holds back changes that look like a placeholder: one maintenance, login or error page that a site sends, with
//! status 200, for pages that used to differ.
//!
//! A stored page that comes back with another title, or without most of its words, is a suspect. It waits while
//! the host's next URLs are fetched, and is held back if a different page turns out to have the same new text.
//! If that text outlasts the hold, a short notice takes its pages out of search, and any other text is believed.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use chrono::Utc;
use url::Url;
use wuzzy_crawl::{Fetcher, Hop, Host, Miss, Validators, Visit};
use wuzzy_store::{
    StoreError,
    blocking::blocking,
    documents::holds::{self, Stored},
    fetch_log::{self, Fetch},
};

use super::{
    database::{query, stored_url},
    fingerprint::Text,
    parsers::Fetched,
    record::log_entry,
    session::Session,
};

/// Suspects are judged once this many more visits have ended, which bounds their memory and their delay.
const PATIENCE: usize = 32;
/// In bytes of markdown. Two pages may well come to share a longer text, as two versions of a manual do.
const LONGEST_NOTICE: usize = 2000;

/// A finished visit, with whatever its caller keeps beside it.
pub(super) type Visited<J> = (J, Visit<Fetched>);

/// How a visit would replace a stored page.
#[derive(Clone, Copy)]
struct Replacement {
    document_id: i64,
    old_fingerprint: i64,
    loses_most_words: bool,
}

enum Verdict {
    /// A stored page has answered with its own text, so the host is not sending one text for every URL.
    Intact,
    /// No stored text is at stake, and the page is unlike any suspect.
    Harmless,
    /// The notice that was held back is still there.
    Replaced,
    /// With the fingerprint of its text. A new URL has no replacement, and shares the fate of the pages like it.
    Suspect(i64, Option<Replacement>),
}

struct Suspect<J> {
    visited: Visited<J>,
    fingerprint: i64,
    replaces: Option<Replacement>,
}

/// Screens one host's visits before they are written.
pub(super) struct Screen<'a, J> {
    session: &'a Session,
    fetcher: &'a Arc<Fetcher>,
    /// The fingerprints of the host's known placeholders.
    placeholders: HashSet<i64>,
    suspects: Vec<Suspect<J>>,
    visits_while_waiting: usize,
    has_intact_page: bool,
}

impl<'a, J: Send + 'static> Screen<'a, J> {
    pub async fn new(
        session: &'a Session,
        fetcher: &'a Arc<Fetcher>,
        host: &Host,
    ) -> Result<Self, StoreError> {
        let (since, is_private) = (Utc::now() - session.config.hold, session.config.login.is_some());
        let placeholders =
            query!(session.db, |conn| holds::fingerprints(conn, host.as_str(), is_private, since).await)?;
        Ok(Self {
            session,
            fetcher,
            placeholders: placeholders.into_iter().collect(),
            suspects: Vec::new(),
            visits_while_waiting: 0,
            has_intact_page: false,
        })
    }

    pub fn has_suspects(&self) -> bool {
        !self.suspects.is_empty()
    }

    /// Whether there are suspects that have nothing more to wait for, or have waited long enough.
    pub fn is_ready_to_judge(&self) -> bool {
        let all_known = self.suspects.iter().all(|suspect| self.placeholders.contains(&suspect.fingerprint));
        self.has_suspects() && (all_known || self.visits_while_waiting >= PATIENCE)
    }

    /// Takes finished visits, and returns those that are ready to be written.
    pub async fn sift(&mut self, visits: Vec<Visited<J>>) -> Result<Vec<Visited<J>>, StoreError> {
        if self.session.config.hold.is_zero() {
            return Ok(visits);
        }
        self.visits_while_waiting += if self.has_suspects() { visits.len() } else { 0 };
        let mut ready = Vec::new();
        for (mut visited, verdict) in self.examine(visits).await? {
            self.has_intact_page |= matches!(verdict, Verdict::Intact);
            match verdict {
                Verdict::Suspect(fingerprint, replaces) => {
                    self.suspects.push(Suspect { visited, fingerprint, replaces })
                }
                Verdict::Replaced => {
                    visited.1.result = Err(Miss::Replaced);
                    ready.push(visited);
                }
                Verdict::Intact | Verdict::Harmless => ready.push(visited),
            }
        }
        Ok(ready)
    }

    /// Takes the text of every suspect for a placeholder, unless a stored page has answered with its own.
    pub fn distrust_unless_intact(&mut self) {
        if !self.has_intact_page {
            self.placeholders.extend(self.suspects.iter().map(|suspect| suspect.fingerprint));
        }
    }

    /// Gives up every suspect, in order: as it came, or as [`Miss::HeldBack`]. `may_ask` allows one more request.
    pub async fn judge(&mut self, may_ask: impl FnOnce() -> bool) -> Result<Vec<Visited<J>>, StoreError> {
        // For each new text, the old texts that it would replace.
        let mut replaced: HashMap<i64, HashSet<i64>> = HashMap::new();
        for Suspect { visited: (_, visit), fingerprint, replaces } in &self.suspects {
            // On a site that is otherwise well, permanent redirects to one page mean that pages were merged.
            if let Some(replaces) = replaces.filter(|_| !(visit.moved && self.has_intact_page)) {
                replaced.entry(*fingerprint).or_default().insert(replaces.old_fingerprint);
            }
        }
        self.placeholders.extend(replaced.iter().filter(|(_, old)| old.len() > 1).map(|(new, _)| *new));

        // With nothing else from the host to go by, as when a buyer refreshes one URL, another page is asked for.
        let lost = self.suspects.iter().find_map(|suspect| {
            let replaces = suspect.replaces.filter(|replaces| replaces.loses_most_words)?;
            Some((&suspect.visited.1, suspect.fingerprint, replaces))
        });
        let mut interruption = None;
        if let Some((visit, fingerprint, replaces)) = lost
            && replaced.len() == 1
            && !self.has_intact_page
            && !self.placeholders.contains(&fingerprint)
            && may_ask()
        {
            match neighbour_confirms(self.session, self.fetcher, visit, fingerprint, replaces).await? {
                Ok(is_confirmed) => self.placeholders.extend(is_confirmed.then_some(fingerprint)),
                Err(miss) => interruption = Some(miss),
            }
        }

        self.visits_while_waiting = 0;
        let (mut judged, mut held) = (Vec::new(), Vec::new());
        for Suspect { visited: (job, mut visit), fingerprint, replaces } in std::mem::take(&mut self.suspects)
        {
            if self.placeholders.contains(&fingerprint) {
                visit.result = Err(Miss::HeldBack);
                held.extend(replaces.map(|replaces| (replaces.document_id, fingerprint)));
            } else if let Some(miss) = &interruption {
                // Nothing was learnt, so the page is neither stored nor held back, and the next run asks again.
                visit.result = Err(miss.clone());
            }
            judged.push((job, visit));
        }
        if !held.is_empty() {
            query!(self.session.db, |conn| holds::hold(conn, &held).await)?;
        }
        Ok(judged)
    }

    async fn examine(&mut self, visits: Vec<Visited<J>>) -> Result<Vec<(Visited<J>, Verdict)>, StoreError> {
        let mut answers = Vec::new();
        for (_, visit) in &visits {
            if let Ok(fetched) = &visit.result {
                let content = fetched.page.outcome.content.as_ref();
                let hash = content.map_or(&[][..], |content| &content.hash.0[..]);
                answers.push((visit.asked.as_str(), hash));
                answers.extend((visit.landed != visit.asked).then_some((visit.landed.as_str(), hash)));
            }
        }
        let stored = query!(self.session.db, |conn| holds::compare(conn, &answers).await)?;
        let waiting = self.suspects.iter().map(|suspect| suspect.fingerprint);
        let mut doubtful: HashSet<i64> = waiting.chain(self.placeholders.iter().copied()).collect();
        let believed_before = Utc::now() - self.session.config.hold;
        let examine_all = move || {
            let by_url: HashMap<&str, &Stored> =
                stored.iter().map(|page| (page.url.as_str(), page)).collect();
            let stored_for = |visit: &Visit<Fetched>| {
                by_url.get(visit.asked.as_str()).or_else(|| by_url.get(visit.landed.as_str())).copied()
            };
            let mut visits = visits;
            // New URLs come last, so that they are compared with this batch's suspects too.
            visits.sort_by_key(|(_, visit)| stored_for(visit).is_none());
            let examine = |visited: Visited<J>| {
                let verdict = match (&visited.1.result, stored_for(&visited.1)) {
                    (Err(Miss::NotModified), _) => Verdict::Intact,
                    (Err(_), _) => Verdict::Harmless,
                    // A stored page that was read for its links says nothing of the site.
                    _ if visited.1.status.is_none() => Verdict::Harmless,
                    (Ok(fetched), Some(stored))
                        if stored.held_since.is_some_and(|at| at < believed_before) =>
                    {
                        // Redirects, `noindex` and thin pages have rules of their own.
                        let would_be_stored =
                            visited.1.landed == visited.1.asked && fetched.content().is_ok();
                        if would_be_stored { after_hold(stored, text_of(fetched)) } else { Verdict::Harmless }
                    }
                    (Ok(fetched), Some(stored)) => compare(stored, text_of(fetched)),
                    (Ok(fetched), None) => compare_new(text_of(fetched), &doubtful),
                };
                if let Verdict::Suspect(fingerprint, _) = verdict {
                    doubtful.insert(fingerprint);
                }
                (visited, verdict)
            };
            visits.into_iter().map(examine).collect()
        };
        Ok(blocking(examine_all).await)
    }
}

fn compare(stored: &Stored, new: Text) -> Verdict {
    let Some(markdown) = &stored.other_markdown else { return Verdict::Intact };
    if stored.is_withdrawn && new.markdown.is_empty() {
        return Verdict::Harmless;
    }
    let markdown = String::from_utf8_lossy(markdown);
    let old = Text { title: stored.title.as_deref().unwrap_or_default(), markdown: &markdown };
    let loses_most_words = old.is_mostly_lost_in(new);
    if !loses_most_words && !old.is_titled_unlike(new) {
        return Verdict::Intact;
    }
    let replaces =
        Replacement { document_id: stored.id, old_fingerprint: old.fingerprint(), loses_most_words };
    Verdict::Suspect(new.fingerprint(), Some(replaces))
}

fn after_hold(stored: &Stored, new: Text) -> Verdict {
    match compare(stored, new) {
        Verdict::Suspect(fingerprint, Some(Replacement { loses_most_words: true, .. }))
            if stored.held_key == Some(fingerprint) && new.markdown.len() <= LONGEST_NOTICE =>
        {
            Verdict::Replaced
        }
        _ => Verdict::Harmless,
    }
}

fn compare_new(new: Text, doubtful: &HashSet<i64>) -> Verdict {
    if doubtful.is_empty() || new.markdown.is_empty() {
        return Verdict::Harmless;
    }
    match new.fingerprint() {
        fingerprint if doubtful.contains(&fingerprint) => Verdict::Suspect(fingerprint, None),
        _ => Verdict::Harmless,
    }
}

/// Whatever its robots directives say, since a placeholder often says `noindex`.
fn text_of(fetched: &Fetched) -> Text<'_> {
    fetched.page.outcome.content.as_ref().map_or_else(Text::default, |content| Text {
        title: content.title.as_deref().unwrap_or_default(),
        markdown: &content.markdown,
    })
}

/// Fetches the stored page nearest to a suspect, and returns whether the same text has replaced that one too,
/// or else the [`Miss::Interrupted`] that kept it from finding out.
async fn neighbour_confirms(
    session: &Session,
    fetcher: &Arc<Fetcher>,
    suspect: &Visit<Fetched>,
    fingerprint: i64,
    replaces: Replacement,
) -> Result<Result<bool, Miss>, StoreError> {
    let neighbour =
        query!(session.db, |conn| holds::neighbour(conn, &suspect.asked, replaces.document_id).await)?;
    let Some(neighbour) = neighbour else { return Ok(Ok(false)) };
    let (fetcher, asked) = (Arc::clone(fetcher), stored_url(&neighbour.url)?);
    // A sign-in page may be on another host. Only a paid crawl follows a suspect there.
    let may_leave_host = suspect.landed.authority() != asked.authority();
    let request = move || {
        let check = |target: &Url| match may_leave_host || target.authority() == asked.authority() {
            true => Hop::Follow,
            false => Hop::OutOfScope,
        };
        fetcher.visit(&asked, &Validators::default(), &check)
    };
    let visit = session.parsers.parse(session.request(request).await, (), |_| false).await;
    let unwanted = Miss::Unwanted("fetched only to compare with a page that had changed");
    let entry: Option<Fetch> = log_entry(&visit, Err(visit.result.as_ref().err().unwrap_or(&unwanted)));
    query!(session.db, |conn| fetch_log::append(conn, entry.as_slice()).await)?;
    Ok(match &visit.result {
        Ok(fetched) => Ok(matches!(
            compare(&neighbour, text_of(fetched)),
            Verdict::Suspect(new, Some(other)) if new == fingerprint && other.old_fingerprint != replaces.old_fingerprint
        )),
        Err(miss @ Miss::Interrupted(_)) => Err(miss.clone()),
        Err(miss) => Ok(*miss == Miss::Challenge),
    })
}
