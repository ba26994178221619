//! The oracle fetches for a crawler, which cannot. It reads the crawler's task, fetches it from a gateway, and signs the outcome.
//!
//! Signed messages are permanent, so it watches by dry run and polls only when the queue has work.
//! A compute unit allows six uncached dry runs a minute by default, so it makes as few as it can.

use std::thread::sleep;
use std::time::{Duration, SystemTime};

use serde::Serialize;
use wuzzy_ao_page::{MARKDOWN, Page};
use wuzzy_ao_process::protocol::{CrawlerState, Failure, QueueInfo, Source, Task};
use wuzzy_ao_process::{Outgoing, PERMISSION_DENIED};
use wuzzy_arweave::{Address, FetchError, Gateway, Id, Manifest, Resource};

use crate::units::wait_for;
use crate::{Client, Error};

/// The longest that the oracle leaves a claim to travel before it looks for the outcome.
const CLAIM_TRAVEL: Duration = Duration::from_secs(5);

/// What became of one task, or of one look for work.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "event", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Event {
    /// A page or a manifest went to the crawler.
    Delivered {
        /// The task.
        canonical_id: String,
        /// Whether its signatures were checked.
        verified: bool,
    },
    /// The crawler was told that a task gave no content.
    Failed {
        /// The task.
        canonical_id: String,
        /// Why.
        reason: String,
        /// Whether the fault is in the data, so that it will not be tried again.
        permanent: bool,
    },
    /// Something went wrong that costs no task a try, such as a service that is down.
    Delayed {
        /// What.
        reason: String,
    },
}

/// Serves one crawler.
pub struct Oracle<'a> {
    /// Signs for a wallet that owns the crawler, or holds its `Oracle` role.
    client: &'a Client,
    /// Where content comes from.
    gateway: Gateway,
    /// The crawler.
    crawler: Id,
    /// The pause between looks for work, and after a failure.
    interval: Duration,
    /// Whether the queue is known to list the crawler. A claim that fails puts this in doubt again.
    is_listed: bool,
}

impl<'a> Oracle<'a> {
    /// With this pause an idle oracle, which makes two dry runs a look, keeps under six a minute.
    pub const USUAL_INTERVAL_MS: u64 = 25_000;

    /// An oracle that has done nothing yet.
    pub fn new(client: &'a Client, gateway: Gateway, crawler: Id, interval: Duration) -> Self {
        Self { client, gateway, crawler, interval, is_listed: false }
    }

    /// Works until the queue has no open task. Any fault ends it.
    pub fn drain(&mut self, report: &mut dyn FnMut(Event)) -> Result<(), Error> {
        while !self.step(report)? {}
        Ok(())
    }

    /// Works for ever, and waits out the faults of services. It returns only if it is set up wrongly.
    pub fn run(&mut self, report: &mut dyn FnMut(Event)) -> Error {
        loop {
            match self.step(report) {
                Ok(false) => continue,
                Ok(true) => {}
                Err(error @ (Error::Http(_) | Error::Unconfirmed { .. })) => {
                    report(Event::Delayed { reason: error.to_string() })
                }
                Err(error) => return error,
            }
            sleep(self.interval);
        }
    }

    /// Does the next thing, and returns whether the queue has no open task.
    fn step(&mut self, report: &mut dyn FnMut(Event)) -> Result<bool, Error> {
        let state = self.state()?;
        if self.serve_current_task(&state, report)? {
            return Ok(false);
        }
        let queue: Id = (state.crawl_request_queue.and_then(|queue| queue.as_str().parse().ok()))
            .ok_or_else(|| {
                Error::Other(
                    "the crawler has no queue; send it Configure with a Crawl-Request-Queue tag".to_owned(),
                )
            })?;
        let info: QueueInfo = self.client.reader.view(&queue, "Queue-Info")?;
        if info.queued + info.leased == 0 {
            return Ok(true);
        }
        let has_work = (info.queued > 0 && state.current_task.is_none())
            || info.next_expiry.is_some_and(|expiry| expiry <= now_ms());
        let claimed = if has_work { self.poll(&queue, &info)? } else { None };
        match claimed {
            Some(state) => drop(self.serve_current_task(&state, report)?),
            None => sleep(self.interval),
        }
        Ok(false)
    }

    /// Returns whether there was a task for the oracle. A crawler in relay mode fetches for itself.
    fn serve_current_task(
        &mut self,
        state: &CrawlerState,
        report: &mut dyn FnMut(Event),
    ) -> Result<bool, Error> {
        let Some(task) = state.current_task.as_ref().filter(|_| state.content_source == Source::Oracle)
        else {
            return Ok(false);
        };
        let event = self.serve(task)?;
        let is_finished = matches!(event, Event::Delivered { .. } | Event::Failed { permanent: true, .. });
        report(event);
        if !is_finished {
            sleep(self.interval);
        }
        Ok(true)
    }

    fn state(&self) -> Result<CrawlerState, Error> {
        self.client.reader.view(&self.crawler, "View-State")
    }

    /// Has the crawler claim a task, and returns its state if it got one.
    fn poll(&mut self, queue: &Id, before: &QueueInfo) -> Result<Option<CrawlerState>, Error> {
        let listed = || self.client.reader.view::<Vec<String>>(queue, "List-Crawlers");
        if !self.is_listed && !listed()?.contains(&self.crawler.to_string()) {
            return Err(Error::Other(format!(
                "the queue does not list this crawler; its owner must run `wuzzy-cli ao send {queue} Add-Crawler --tag Crawler-Id={}`",
                self.crawler
            )));
        }
        if self.client.send(&self.crawler, Outgoing::new("Poll"))?.action() != "Poll-Sent" {
            return Ok(None);
        }
        let outcome = wait_for(|| {
            sleep(self.interval.min(CLAIM_TRAVEL));
            let state = self.state()?;
            if state.current_task.is_some() {
                return Ok(Some(Some(state)));
            }
            // The claim may be on its way, or another crawler may have been quicker.
            let info: QueueInfo = self.client.reader.view(queue, "Queue-Info")?;
            Ok((info.queued == 0 || info.finished != before.finished).then_some(None))
        })?;
        let claimed = outcome.flatten();
        self.is_listed = claimed.is_some();
        Ok(claimed)
    }

    fn serve(&mut self, task: &Task) -> Result<Event, Error> {
        let canonical_id = task.canonical_id.clone();
        let failure = match self.fetch(task)? {
            Err(failure) => failure,
            Ok((delivery, verified)) => match self.client.send(&self.crawler, delivery) {
                Ok(reply) if reply.action() == "Content-Delivered" => {
                    return Ok(Event::Delivered { canonical_id, verified });
                }
                Ok(reply) => {
                    let reason = reply.tag("Error").unwrap_or_default().to_owned();
                    return Ok(Event::Failed { canonical_id, reason, permanent: true });
                }
                Err(error) if error.is_outage() || matches!(error, Error::Unconfirmed { .. }) => {
                    return Err(error);
                }
                // Otherwise a page that the units will not take would be tried for ever.
                Err(error) => Failure::transient(error),
            },
        };
        match self.client.send(&self.crawler, failure.attach(task.message("Content-Failed"))) {
            Ok(_) => Ok(Event::Failed { canonical_id, reason: failure.reason, permanent: failure.permanent }),
            Err(Error::Refused { reason, .. }) if reason != PERMISSION_DENIED => {
                Ok(Event::Delayed { reason })
            }
            Err(error) => Err(error),
        }
    }

    /// The message that delivers a task, or why there is none. A gateway that is down is not the task's fault.
    fn fetch(&mut self, task: &Task) -> Result<Result<(Outgoing, bool), Failure>, Error> {
        let address = task.address().map_err(|refusal| Error::Other(refusal.reason().to_owned()))?;
        Ok(match self.gateway.fetch(&address) {
            Ok(resource) => delivery(task, &address, &resource).map(|message| (message, resource.verified)),
            Err(FetchError::Http(error)) if error.is_outage() => return Err(error.into()),
            Err(error) if error.is_permanent() => Err(Failure::permanent(error)),
            Err(error) => Err(Failure::transient(error)),
        })
    }
}

fn delivery(task: &Task, address: &Address, resource: &Resource) -> Result<Outgoing, Failure> {
    let message = task.message("Deliver-Content");
    if Manifest::is_content_type(&resource.content_type) {
        return Ok(message
            .tag("Content-Type", Manifest::CONTENT_TYPE)
            .data(String::from_utf8_lossy(&resource.body)));
    }
    let mut page = Page::crawled(&resource.body, &address.to_string(), &resource.content_type)
        .map_err(|refusal| Failure::permanent(refusal.reason()))?;
    (page.provenance.arweave_id, page.provenance.id_verified) =
        (Some(resource.id.clone()), resource.verified);
    Ok(page.attach(message.tag("Content-Type", MARKDOWN)))
}

fn now_ms() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as u64)
}
