//! The nest's dealings with its queue, and with that queue's crawlers.

use std::collections::VecDeque;

use serde::Serialize;
use wuzzy_ao_process::protocol::{
    Crawlers, Failure, MAX_REQUESTS_PER_MESSAGE, request_crawl, requested_address,
};
use wuzzy_ao_process::{Account, Context, Handled, Message, Outgoing, Refusal, Roles, clip, refuse};
use wuzzy_arweave::Address;

const MAX_CANONICAL_ID_BYTES: usize = 1_100;
const FAILURES_KEPT: usize = 100;

#[derive(Default)]
pub(crate) struct Crawls {
    pub(crate) queue: Option<Account>,
    pub(crate) crawlers: Crawlers,
    /// The latest crawls that came to nothing, oldest first. The queue tells the nest, and not who asked.
    pub(crate) failures: VecDeque<FailedCrawl>,
}

#[derive(Serialize)]
pub(crate) struct FailedCrawl {
    canonical_id: Option<String>,
    error: String,
    at: u64,
}

impl Crawls {
    pub(crate) fn link(&mut self, queue: Option<Account>, cx: &mut Context) {
        if queue.is_some() && queue != self.queue {
            self.queue = queue;
            self.trust(Crawlers::default(), cx);
        }
    }

    pub(crate) fn request(&self, message: &Message, cx: &mut Context) -> Handled {
        cx.require_role()?;
        let Some(queue) = &self.queue else {
            refuse!("This nest has no queue; send Configure with a Crawl-Request-Queue tag");
        };
        let addresses = match message.tag("TX-Id") {
            Some(_) => vec![requested_address(message)?],
            None => listed_addresses(&message.data)?,
        };
        addresses.iter().for_each(|address| cx.send(queue, request_crawl(address)));
        cx.reply(Outgoing::new("Crawl-Forwarded").tag("TX-Id-Count", addresses.len()))
    }

    /// A queue that took over from another may owe the nest pages before the nest has asked it for any.
    pub(crate) fn request_crawlers(&self, cx: &mut Context) {
        if let Some(queue) = &self.queue {
            cx.send(queue, Outgoing::new("Request-Crawlers"));
        }
    }

    pub(crate) fn hear_of_crawlers(&mut self, message: &Message, cx: &mut Context) -> Handled {
        cx.require_peer(self.queue.as_ref())?;
        let crawlers = Crawlers::read(message)?;
        if crawlers.version >= self.crawlers.version {
            self.trust(crawlers, cx);
        }
        Ok(())
    }

    pub(crate) fn hear_of_failure(&mut self, message: &Message, cx: &Context) -> Handled {
        cx.require_peer(self.queue.as_ref())?;
        self.note_failure(message, Failure::read(message)?, cx);
        Ok(())
    }

    /// Tells the queue how a crawler's delivery went, so that it knows whether to deliver the page again.
    pub(crate) fn confirm(&mut self, delivery: &Message, outcome: &Handled, cx: &mut Context) {
        let (Some(queue), Some(id)) = (&self.queue, canonical_id(delivery)) else {
            return;
        };
        let reason = outcome.as_ref().err().map(Refusal::reason);
        cx.send(
            queue,
            Outgoing::new("Confirm-Delivery").tag("Canonical-Id", id).error(reason.unwrap_or_default()),
        );
        if let Some(reason) = reason {
            self.note_failure(delivery, Failure::permanent(reason), cx);
        }
    }

    fn trust(&mut self, crawlers: Crawlers, cx: &mut Context) {
        cx.delegate(Roles::single("Index-Document", &crawlers.ids));
        self.crawlers = crawlers;
    }

    fn note_failure(&mut self, about: &Message, failure: Failure, cx: &Context) {
        if self.failures.len() == FAILURES_KEPT {
            self.failures.pop_front();
        }
        let canonical_id = canonical_id(about).map(str::to_owned);
        self.failures.push_back(FailedCrawl { canonical_id, error: failure.reason, at: cx.now() });
    }
}

fn canonical_id(message: &Message) -> Option<&str> {
    message.tag("Canonical-Id").map(|id| clip(id, MAX_CANONICAL_ID_BYTES))
}

fn listed_addresses(list: &str) -> Handled<Vec<Address>> {
    let lines = list.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'));
    let lines = (1..).zip(lines).filter(|(_, line)| !line.trim().is_empty());
    let parsed = lines.take(MAX_REQUESTS_PER_MESSAGE + 1).map(|(number, line)| {
        line.parse().map_err(|error| {
            Refusal::Because(format!(
                "There is no TX-Id tag, and line {number} of Data is no address: {error}"
            ))
        })
    });
    let addresses = parsed.collect::<Handled<Vec<Address>>>()?;
    if !(1..=MAX_REQUESTS_PER_MESSAGE).contains(&addresses.len()) {
        refuse!("Send a TX-Id tag, or 1 to {MAX_REQUESTS_PER_MESSAGE} addresses as Data, one on each line");
    }
    Ok(addresses)
}
