//! The nests' side of a task: asking for an address, and confirming that it arrived.

use std::collections::BTreeMap;

use serde_json::json;
use wuzzy_ao_process::protocol::{
    Delivery, Discovery, Failure, MAX_NESTS_PER_CLAIM, Status, Subscriber, Task, requested_address,
};
use wuzzy_ao_process::{Account, Context, Handled, Message, Refusal, refuse};
use wuzzy_arweave::Address;

use crate::leases::{claim_message, failure_message, settle_unless_held};
use crate::{FRESH_MS, Queue};

/// One nest's share of the queue.
const MAX_OWED_PER_NEST: usize = 10_000;

enum Subscription {
    Added,
    AlreadyOwed,
    AlreadyDelivered,
}

impl Queue {
    pub(crate) fn request(&mut self, message: &Message, cx: &mut Context) -> Handled {
        self.require_nest(cx)?;
        let nest = cx.sender().clone();
        let address = requested_address(message)?;
        let id = address.canonical_id();
        let subscription = self.subscribe(&address, &nest, cx).map_err(|refusal| named(&id, &refusal))?;
        let crawlers = &self.settings.crawlers;
        let reply = match subscription {
            Subscription::AlreadyDelivered => crawlers.announce("Crawl-Already-Completed"),
            _ => crawlers
                .announce("Crawl-Requested")
                .maybe("Status", self.tasks.get(&id).map(|task| task.status.name())),
        };
        cx.reply(reply.tag("Canonical-Id", id))
    }

    /// Queues a manifest's pages for its subscribers, which counts as delivering the manifest to them.
    pub(crate) fn discover(&mut self, message: &Message, cx: &mut Context) -> Handled {
        self.require_crawler(cx)?;
        let Discovery { tx_id, paths, subscribers } = message.json()?;
        let root: Address = tx_id.parse().map_err(Refusal::because)?;
        if subscribers.len() > MAX_NESTS_PER_CLAIM {
            refuse!("A discovery names at most {MAX_NESTS_PER_CLAIM} subscribers");
        }
        let registered =
            subscribers.into_iter().filter(|nest| self.settings.registered_nests.contains(&nest.nest_id));
        let mut refused: BTreeMap<Account, Option<Refusal>> =
            registered.map(|nest| (nest.nest_id, None)).collect();
        let mut queued = 0;
        for page in paths.iter().filter_map(|entry| root.join(&entry.path).ok()).filter(|page| *page != root)
        {
            let mut added = false;
            for (nest, refusal) in refused.iter_mut().filter(|(_, refusal)| refusal.is_none()) {
                match self.subscribe(&page, nest, cx) {
                    Ok(subscription) => added |= matches!(subscription, Subscription::Added),
                    Err(reason) => *refusal = Some(reason),
                }
            }
            queued += usize::from(added);
        }
        cx.reply(cx.response().tag("TX-Id", root.tx_id()).json(&json!({"queued": queued})))?;

        let id = root.canonical_id();
        for (nest, refusal) in refused {
            cx.send(
                &nest,
                self.settings
                    .crawlers
                    .announce("Crawl-Requested")
                    .tag("Canonical-Id", &id)
                    .tag("Status", "queued"),
            );
            let failure = refusal
                .map(|refusal| Failure::permanent(format!("Some pages were left out. {}", refusal.reason())));
            if let Some(failure) = &failure {
                cx.send(&nest, failure_message(&id, &failure.reason));
            }
            self.record_delivery(&id, &nest, failure, cx.now());
        }
        Ok(())
    }

    /// A nest says that it has a page, or, with an `Error` tag, that it cannot index it.
    pub(crate) fn confirm(&mut self, message: &Message, cx: &mut Context) -> Handled {
        let id: String = message.required("Canonical-Id")?;
        self.record_delivery(&id, cx.sender(), message.tag("Error").map(Failure::permanent), cx.now());
        Ok(())
    }

    fn record_delivery(&mut self, id: &str, nest: &Account, failure: Option<Failure>, now: u64) {
        let place = self.tasks.get(id).and_then(|task| {
            task.subscribers
                .iter()
                .position(|subscriber| subscriber.nest_id == *nest && subscriber.delivery.is_owed())
        });
        let Some(place) = place else { return };
        self.tasks.update(id, |task| {
            let subscriber = &mut task.subscribers[place];
            match failure {
                None => (subscriber.delivery, subscriber.delivered_at) = (Delivery::Delivered, Some(now)),
                Some(failure) => (subscriber.delivery, task.error) = (Delivery::Failed, Some(failure.reason)),
            }
            settle_unless_held(task, now);
        });
    }

    fn subscribe(&mut self, address: &Address, nest: &Account, cx: &mut Context) -> Handled<Subscription> {
        let (id, now) = (address.canonical_id(), cx.now());
        let subscribers = self.tasks.get(&id).map_or(&[][..], |task| &task.subscribers);
        match subscribers.iter().find(|subscriber| subscriber.nest_id == *nest) {
            Some(known) if known.delivery.is_owed() => return Ok(Subscription::AlreadyOwed),
            Some(known) if known.delivered_at.is_some_and(|at| now.saturating_sub(at) < FRESH_MS) => {
                return Ok(Subscription::AlreadyDelivered);
            }
            _ => {}
        }
        if self.tasks.owed_to(nest) >= MAX_OWED_PER_NEST {
            refuse!(
                "A nest may wait for at most {MAX_OWED_PER_NEST} pages; ask again when some have arrived"
            );
        }
        self.tasks.make_room()?;

        let subscriber = Subscriber {
            nest_id: nest.clone(),
            requested_by: Some(cx.sender().clone()),
            requested_at: now,
            delivery: Delivery::Waiting,
            delivered_at: None,
        };
        if self.tasks.get(&id).is_none() {
            let (tx_id, path) = (address.tx_id(), address.path().to_owned());
            self.tasks.push(Task { canonical_id: id.clone(), tx_id, path, ..Task::default() });
        }
        self.tasks.update(&id, |task| {
            if task.completed_at.take().is_some() {
                (task.retries, task.error) = (0, None);
            }
            task.subscribers.retain(|subscriber| subscriber.nest_id != *nest);
            task.subscribers.push(subscriber);
            settle_unless_held(task, now);
            // If the crawler is still fetching, this nest can share the fetch.
            if let Some(crawler) = task.assigned_to.as_ref().filter(|_| task.status == Status::InProgress) {
                cx.send(crawler, claim_message(task));
            }
        });
        Ok(Subscription::Added)
    }
}

fn named(id: &str, refusal: &Refusal) -> Refusal {
    Refusal::Because(format!("{} ({id})", refusal.reason()))
}
