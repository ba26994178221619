//! The crawlers' side of a task: claims, their outcomes, and what happens when time runs out.

use std::collections::BTreeSet;

use wuzzy_ao_process::protocol::{Delivery, Failure, LEASE_MS, MAX_NESTS_PER_CLAIM, Status, Task};
use wuzzy_ao_process::{Account, Context, Handled, Message, Outgoing, refuse};

use crate::{FRESH_MS, Queue};

pub(crate) const MAX_FAILURES: u32 = 3;

impl Queue {
    /// A crawler holds one task at a time. Asking again gets that same task, so two polls cannot strand one.
    pub(crate) fn claim(&mut self, cx: &mut Context) -> Handled {
        self.require_crawler(cx)?;
        if let Some(held) = self.tasks.held_by(cx.sender()) {
            return cx.reply(claim_message(held));
        }
        let claimed = self.tasks.first_queued().and_then(|id| {
            self.settings.last_attempt = self.settings.last_attempt.saturating_add(1);
            self.tasks.update(&id, |task| {
                task.status = Status::InProgress;
                task.attempt = self.settings.last_attempt;
                task.assigned_to = Some(cx.sender().clone());
                task.claimed_at = Some(cx.now());
                task.lease_expires_at = Some(cx.now().saturating_add(LEASE_MS));
                claim_message(task)
            })
        });
        cx.reply(claimed.unwrap_or_else(|| Outgoing::new("No-Crawl-Requests")))
    }

    /// `Data` lists the nests that the content was sent to. Without a list, it went to all who were waiting.
    pub(crate) fn complete(&mut self, message: &Message, cx: &mut Context) -> Handled {
        let id = self.held_task(message, cx)?;
        let sent_to = message.json::<BTreeSet<Account>>().ok();
        self.tasks.update(&id, |task| {
            for subscriber in &mut task.subscribers {
                let was_sent = sent_to.as_ref().is_none_or(|nests| nests.contains(&subscriber.nest_id));
                if was_sent && subscriber.delivery == Delivery::Waiting {
                    subscriber.delivery = Delivery::Sent;
                }
            }
            release(task, cx.now());
        });
        cx.reply(Outgoing::new("Crawl-Request-Completed").tag("Canonical-Id", id))
    }

    pub(crate) fn fail(&mut self, message: &Message, cx: &mut Context) -> Handled {
        let id = self.held_task(message, cx)?;
        let failure = Failure::read(message)?;
        let reply = self.tasks.update(&id, |task| {
            let given_up = count_failure(task, Delivery::Waiting, failure, cx);
            release(task, cx.now());
            let action = if given_up { "Crawl-Request-Failed" } else { "Crawl-Request-Requeued" };
            Outgoing::new(action).tag("Canonical-Id", &id).tag("Retries", task.retries)
        });
        reply.map_or(Ok(()), |reply| cx.reply(reply))
    }

    /// Takes back claims before their leases end. `expired` of them ran out as this message arrived.
    pub(crate) fn reclaim(&mut self, message: &Message, expired: usize, cx: &mut Context) -> Handled {
        cx.require_role()?;
        let (timeout, now) = (message.optional("Timeout")?.unwrap_or(LEASE_MS), cx.now());
        let stale: Vec<String> = (self.tasks.held())
            .filter(|task| now.saturating_sub(task.claimed_at.unwrap_or(0)) >= timeout)
            .map(|task| task.canonical_id.clone())
            .collect();
        cx.reply(Outgoing::new("Stale-Reclaimed").tag("Reclaimed-Count", stale.len() + expired))?;
        stale.iter().for_each(|id| self.revoke(id, cx));
        Ok(())
    }

    /// Ends every lease that has run out, forgets old tasks, and returns how many claims were lost.
    pub(crate) fn expire(&mut self, cx: &mut Context) -> usize {
        let mut lost = 0;
        while let Some(id) = self.tasks.first_expired(cx.now()) {
            self.tasks.update(&id, |task| {
                if task.status == Status::InProgress {
                    lost += 1;
                } else {
                    count_failure(
                        task,
                        Delivery::Sent,
                        Failure::transient("The nest did not confirm the delivery"),
                        cx,
                    );
                }
                let unconfirmed =
                    task.subscribers.iter_mut().filter(|subscriber| subscriber.delivery == Delivery::Sent);
                unconfirmed.for_each(|subscriber| subscriber.delivery = Delivery::Waiting);
                release(task, cx.now());
            });
        }
        if let Some(stale) = cx.now().checked_sub(FRESH_MS) {
            self.tasks.forget_until(stale);
        }
        lost
    }

    /// Takes a task from its crawler, and tells the crawler so.
    pub(crate) fn revoke(&mut self, id: &str, cx: &mut Context) {
        self.tasks.update(id, |task| {
            if let Some(crawler) = &task.assigned_to {
                cx.send(crawler, task.message("Crawl-Request-Revoked"));
            }
            release(task, cx.now());
        });
    }

    /// The id of the sender's task, if that is the task and attempt that the message names.
    fn held_task(&self, message: &Message, cx: &Context) -> Handled<String> {
        self.require_crawler(cx)?;
        let id = message.required("Canonical-Id")?;
        match self.tasks.held_by(cx.sender()) {
            Some(task) if task.is_named_by(message)? => Ok(id),
            _ => refuse!("The sender does not hold that task; its lease may have run out"),
        }
    }
}

/// `Crawl-Request-Claimed`, which lists only the nests that the crawler should send to.
pub(crate) fn claim_message(task: &Task) -> Outgoing {
    let mut claim = task.clone();
    claim.subscribers.retain(|subscriber| subscriber.delivery == Delivery::Waiting);
    claim.subscribers.truncate(MAX_NESTS_PER_CLAIM);
    task.message("Crawl-Request-Claimed").json(&claim)
}

pub(crate) fn failure_message(id: &str, reason: &str) -> Outgoing {
    Outgoing::new("Crawl-Failed").tag("Canonical-Id", id).error(reason)
}

/// Counts a failure. If it is the last, the nests at `stage` are given up and told why, and this returns true.
fn count_failure(task: &mut Task, stage: Delivery, failure: Failure, cx: &mut Context) -> bool {
    task.retries = task.retries.saturating_add(1);
    let given_up = failure.permanent || task.retries >= MAX_FAILURES;
    for subscriber in
        task.subscribers.iter_mut().filter(|subscriber| given_up && subscriber.delivery == stage)
    {
        subscriber.delivery = Delivery::Failed;
        cx.send(&subscriber.nest_id, failure_message(&task.canonical_id, &failure.reason));
    }
    // Nests that asked after the content was sent have had no try yet.
    if given_up && has(task, Delivery::Waiting) {
        task.retries = 0;
    }
    task.error = Some(failure.reason);
    given_up
}

fn release(task: &mut Task, now: u64) {
    (task.assigned_to, task.claimed_at, task.lease_expires_at) = (None, None, None);
    settle(task, now);
}

/// Brings the status in line with the deliveries. A task that a crawler holds waits for that crawler.
pub(crate) fn settle_unless_held(task: &mut Task, now: u64) {
    if task.status != Status::InProgress {
        settle(task, now);
    }
}

fn settle(task: &mut Task, now: u64) {
    let stages = [
        (Delivery::Sent, Status::Delivering),
        (Delivery::Waiting, Status::Queued),
        (Delivery::Delivered, Status::Completed),
    ];
    task.status =
        stages.into_iter().find(|(stage, _)| has(task, *stage)).map_or(Status::Failed, |(_, status)| status);
    let is_finished = matches!(task.status, Status::Completed | Status::Failed);
    task.completed_at = is_finished.then(|| task.completed_at.unwrap_or(now));
    task.lease_expires_at = (task.status == Status::Delivering)
        .then(|| task.lease_expires_at.unwrap_or(now.saturating_add(LEASE_MS)));
}

fn has(task: &Task, stage: Delivery) -> bool {
    task.subscribers.iter().any(|subscriber| subscriber.delivery == stage)
}
