//! The table of tasks, with the indexes that spare every message a scan of it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use wuzzy_ao_process::protocol::{QueueInfo, Status, Task};
use wuzzy_ao_process::{Account, Handled, refuse};

const MAX_TASKS: usize = 50_000;
const MAX_SUBSCRIPTIONS: usize = 250_000;

/// A task and its place in line.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub(crate) task: Task,
    place: u64,
}

/// A task is changed by taking it out and putting it back, which keeps the indexes true.
#[derive(Debug, Default)]
pub(crate) struct Tasks {
    entries: BTreeMap<String, Entry>,
    last_place: u64,
    /// Ids by place in line.
    queued: BTreeSet<(u64, String)>,
    /// Ids by when their leases run out.
    leased: BTreeSet<(u64, String)>,
    /// Ids by when they finished.
    finished: BTreeSet<(u64, String)>,
    /// The task that each crawler holds.
    held: BTreeMap<Account, String>,
    /// How many tasks each nest is waiting for.
    awaited: BTreeMap<Account, usize>,
    subscriptions: usize,
}

impl Tasks {
    pub(crate) fn all(&self) -> &BTreeMap<String, Entry> {
        &self.entries
    }

    pub(crate) fn get(&self, id: &str) -> Option<&Task> {
        self.entries.get(id).map(|entry| &entry.task)
    }

    pub(crate) fn first_queued(&self) -> Option<String> {
        self.queued.first().map(|(_, id)| id.clone())
    }

    pub(crate) fn first_expired(&self, now: u64) -> Option<String> {
        self.leased.first().filter(|(expiry, _)| *expiry <= now).map(|(_, id)| id.clone())
    }

    pub(crate) fn held_by(&self, crawler: &Account) -> Option<&Task> {
        self.get(self.held.get(crawler)?)
    }

    pub(crate) fn held(&self) -> impl Iterator<Item = &Task> {
        self.held.values().filter_map(|id| self.get(id))
    }

    pub(crate) fn owed_to(&self, nest: &Account) -> usize {
        self.awaited.get(nest).copied().unwrap_or(0)
    }

    pub(crate) fn info(&self) -> QueueInfo {
        QueueInfo {
            queued: self.queued.len() as u64,
            leased: self.leased.len() as u64,
            finished: self.finished.len() as u64,
            next_expiry: self.leased.first().map(|(expiry, _)| *expiry),
        }
    }

    /// Changes a task, and returns the result. One that enters the queue goes to the back of the line, and one
    /// that is left with no subscriber and no crawler is dropped.
    pub(crate) fn update<T>(&mut self, id: &str, change: impl FnOnce(&mut Task) -> T) -> Option<T> {
        let mut entry = self.take(id)?;
        let was_queued = entry.task.status == Status::Queued;
        let result = change(&mut entry.task);
        if !was_queued && entry.task.status == Status::Queued {
            entry.place = self.last_place.saturating_add(1);
        }
        if !entry.task.subscribers.is_empty() || entry.task.status == Status::InProgress {
            self.put(entry);
        }
        Some(result)
    }

    /// Adds a task at the back of the line.
    pub(crate) fn push(&mut self, task: Task) {
        self.put(Entry { task, place: self.last_place.saturating_add(1) });
    }

    pub(crate) fn restore(&mut self, entry: Entry) {
        self.take(&entry.task.canonical_id);
        self.put(entry);
    }

    pub(crate) fn check_import(&self, entries: &[Entry]) -> Handled {
        for Entry { task, .. } in entries {
            if task.address()?.canonical_id() != task.canonical_id {
                refuse!("An imported task's canonical_id does not match its tx_id and path");
            }
        }
        let new =
            entries.iter().map(|entry| &entry.task).filter(|task| self.get(&task.canonical_id).is_none());
        let subscriptions: usize = new.clone().map(|task| task.subscribers.len()).sum();
        if self.entries.len() + new.count() > MAX_TASKS
            || self.subscriptions + subscriptions > MAX_SUBSCRIPTIONS
        {
            refuse!("The import would pass {MAX_TASKS} tasks or {MAX_SUBSCRIPTIONS} subscriptions");
        }
        Ok(())
    }

    /// Forgets the tasks that finished at `time` or before.
    pub(crate) fn forget_until(&mut self, time: u64) {
        while let Some((_, id)) = self.finished.first().filter(|(finished, _)| *finished <= time).cloned() {
            self.take(&id);
        }
    }

    /// Makes room for a task and a subscription by forgetting finished tasks early, oldest first.
    pub(crate) fn make_room(&mut self) -> Handled {
        while self.entries.len() >= MAX_TASKS || self.subscriptions >= MAX_SUBSCRIPTIONS {
            let Some((_, id)) = self.finished.first().cloned() else {
                refuse!("The queue is full; ask again when some of its tasks are done");
            };
            self.take(&id);
        }
        Ok(())
    }

    fn take(&mut self, id: &str) -> Option<Entry> {
        let entry = self.entries.remove(id)?;
        let (index, key) = self.index_for(&entry);
        index.remove(&key);
        if let Some(crawler) = holder(&entry.task) {
            self.held.remove(crawler);
        }
        for nest in owed_nests(&entry.task) {
            match self.awaited.get_mut(nest) {
                Some(count @ 2..) => *count -= 1,
                _ => drop(self.awaited.remove(nest)),
            }
        }
        self.subscriptions -= entry.task.subscribers.len();
        Some(entry)
    }

    fn put(&mut self, entry: Entry) {
        let (index, key) = self.index_for(&entry);
        index.insert(key);
        if let Some(crawler) = holder(&entry.task) {
            self.held.insert(crawler.clone(), entry.task.canonical_id.clone());
        }
        for nest in owed_nests(&entry.task) {
            *self.awaited.entry(nest.clone()).or_default() += 1;
        }
        self.subscriptions += entry.task.subscribers.len();
        self.last_place = self.last_place.max(entry.place);
        self.entries.insert(entry.task.canonical_id.clone(), entry);
    }

    fn index_for(&mut self, Entry { task, place }: &Entry) -> (&mut BTreeSet<(u64, String)>, (u64, String)) {
        let (index, order) = match task.status {
            Status::Queued => (&mut self.queued, *place),
            Status::InProgress | Status::Delivering => (&mut self.leased, task.lease_expires_at.unwrap_or(0)),
            Status::Completed | Status::Failed => (&mut self.finished, task.completed_at.unwrap_or(0)),
        };
        (index, (order, task.canonical_id.clone()))
    }
}

fn holder(task: &Task) -> Option<&Account> {
    task.assigned_to.as_ref().filter(|_| task.status == Status::InProgress)
}

fn owed_nests(task: &Task) -> impl Iterator<Item = &Account> {
    task.subscribers
        .iter()
        .filter(|subscriber| subscriber.delivery.is_owed())
        .map(|subscriber| &subscriber.nest_id)
}
