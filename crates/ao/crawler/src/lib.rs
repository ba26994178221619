//! The Crawler: holds one task of a queue at a time, and sends its content to the nests that want it.
//!
//! A process cannot fetch. The content comes from an oracle off chain or from a HyperBEAM node's relay, and
//! both go through the same checks.

mod delivery;
mod relay;
mod settings;
#[cfg(test)]
mod tests;

use serde_json::json;
pub use settings::Settings;
use wuzzy_ao_process::protocol::{CrawlerState, Failure, LEASE_MS, MAX_NESTS_PER_CLAIM, Source, Task};
use wuzzy_ao_process::{Context, Handled, Message, Outgoing, Process, Refusal, refuse};

wuzzy_ao_process::export_module!(Crawler);

/// The crawler's state.
#[derive(Debug, Default)]
pub struct Crawler {
    settings: Settings,
    task: Option<Task>,
    /// The latest claim that was taken up. An earlier one that arrives now was overtaken on the way.
    last_attempt: u64,
    /// Whether a task ended with no answer, so that an answer which names no task may be meant for that one.
    answer_overdue: bool,
}

impl Process for Crawler {
    const NAME: &'static str = "crawler";
    type Settings = Settings;
    type Record = ();

    fn start(&mut self, spawn: &Message, _: &mut Context) -> Handled {
        self.settings = self.settings.with_tags(spawn)?;
        Ok(())
    }

    fn handle(&mut self, message: Message, cx: &mut Context) -> Handled {
        if self.task.as_ref().and_then(|task| task.lease_expires_at).is_some_and(|expiry| expiry <= cx.now())
        {
            self.abandon();
        }
        match message.action() {
            "Configure" => self.configure(&message, cx),
            "Poll" => self.poll(cx),
            "Crawl-Request-Claimed" => {
                cx.require_peer(self.settings.crawl_request_queue.as_ref())?;
                self.take_up(message.json()?, cx)
            }
            "Crawl-Request-Revoked" => {
                cx.require_peer(self.settings.crawl_request_queue.as_ref())?;
                if self.task.as_ref().map(|task| task.is_named_by(&message)) == Some(Ok(true)) {
                    self.abandon();
                }
                Ok(())
            }
            "No-Crawl-Requests" => cx.require_peer(self.settings.crawl_request_queue.as_ref()),
            "Deliver-Content" => {
                let task = self.answered_task(&message, cx)?;
                let reply = self.deliver(&task, &message, cx)?;
                cx.reply(reply)
            }
            "Content-Failed" => {
                let task = self.answered_task(&message, cx)?;
                let reply = self.report(&task, &Failure::read(&message)?, cx);
                cx.reply(reply)
            }
            "Relay-Result" => self.relayed(message, cx),
            "View-State" => cx.reply(cx.response().json(&CrawlerState {
                crawl_request_queue: self.settings.crawl_request_queue.clone(),
                content_source: self.settings.content_source,
                gateway: self.settings.gateway.to_string(),
                current_task: self.task.clone(),
                acl: cx.roles(),
            })),
            _ => Err(Refusal::UnknownAction),
        }
    }

    fn counters(&self) -> Vec<(&'static str, u64)> {
        vec![("current_attempt", self.task.as_ref().map_or(0, |task| task.attempt))]
    }

    /// The task is left out: its lease belongs to this process, and runs out by itself.
    fn settings(&self) -> Settings {
        self.settings.clone()
    }

    fn records_after<'a>(&'a self, _: &str) -> impl Iterator<Item = (&'a str, ())> {
        std::iter::empty()
    }

    fn import(&mut self, settings: Option<Settings>, _: Vec<()>, _: &mut Context) -> Handled {
        if let Some(imported) = settings {
            let crawl_request_queue =
                self.settings.crawl_request_queue.take().or(imported.crawl_request_queue);
            self.settings = Settings { crawl_request_queue, ..imported };
        }
        Ok(())
    }
}

impl Crawler {
    fn configure(&mut self, message: &Message, cx: &mut Context) -> Handled {
        cx.require("admin")?;
        let settings = self.settings.with_tags(message)?;
        if settings.crawl_request_queue != self.settings.crawl_request_queue {
            self.abandon();
            self.last_attempt = 0;
        }
        self.settings = settings;
        cx.reply(cx.response().json(&self.settings))
    }

    /// An oracle may poll too, since it has nothing to do until somebody does.
    fn poll(&mut self, cx: &mut Context) -> Handled {
        cx.require_role().or_else(|_| cx.require("Oracle"))?;
        let Some(queue) = &self.settings.crawl_request_queue else {
            refuse!("This crawler has no queue; send Configure with a Crawl-Request-Queue tag");
        };
        if let Some(task) = &self.task {
            return cx.reply(Outgoing::new("Poll-Busy").json(&json!({"canonical_id": task.canonical_id})));
        }
        cx.send(queue, Outgoing::new("Claim-Crawl-Request"));
        cx.reply(Outgoing::new("Poll-Sent"))
    }

    fn take_up(&mut self, mut claim: Task, cx: &mut Context) -> Handled {
        if claim.address()?.canonical_id() != claim.canonical_id {
            refuse!("The task's canonical_id does not match its tx_id and path");
        }
        match &mut self.task {
            // The queue repeats a claim when another nest joins it.
            Some(task) if (task.attempt, &task.canonical_id) == (claim.attempt, &claim.canonical_id) => {
                claim
                    .subscribers
                    .retain(|new| task.subscribers.iter().all(|known| known.nest_id != new.nest_id));
                task.subscribers.append(&mut claim.subscribers);
                task.subscribers.truncate(MAX_NESTS_PER_CLAIM);
            }
            _ if (1..=self.last_attempt).contains(&claim.attempt) => {}
            _ => {
                self.abandon();
                self.last_attempt = claim.attempt;
                claim.lease_expires_at.get_or_insert(cx.now().saturating_add(LEASE_MS));
                self.task = Some(claim.clone());
                if self.settings.content_source == Source::Relay {
                    self.relay(&claim, cx);
                }
            }
        }
        Ok(())
    }

    /// The task that an oracle's message answers. Older oracles name none, which is safe unless a task was
    /// lost since their last answer. Then one is refused, and the oracle reads the task afresh.
    fn answered_task(&mut self, message: &Message, cx: &Context) -> Handled<Task> {
        cx.require("Oracle")?;
        if message.tag("Canonical-Id").is_none() && std::mem::take(&mut self.answer_overdue) {
            refuse!(
                "This may answer a task whose lease ran out; name the task with Canonical-Id and Attempt"
            );
        }
        match &self.task {
            Some(task) if task.is_named_by(message)? => Ok(task.clone()),
            _ => refuse!("The crawler does not hold that task; its lease may have run out"),
        }
    }

    fn abandon(&mut self) {
        self.answer_overdue |= self.task.take().is_some();
    }

    /// Sends the queue a task's outcome, and is free for the next one.
    fn finish(&mut self, outcome: Outgoing, cx: &mut Context) {
        self.task = None;
        self.tell_queue(outcome, cx);
    }

    fn tell_queue(&self, message: Outgoing, cx: &mut Context) {
        if let Some(queue) = &self.settings.crawl_request_queue {
            cx.send(queue, message);
        }
    }
}
