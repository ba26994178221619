//! The Crawl Request Queue: one task for each address, however many nests want it.
//!
//! ```text
//! queued ──claim──▶ in_progress ──complete──▶ delivering ──every nest confirms──▶ completed
//!    ▲                   │ the lease runs out,      │ a nest stays silent,
//!    └───────────────────┴─ or the fetch fails ─────┴─ or asked too late
//! ```
//!
//! Content never passes through the queue. The third failure gives a task up; a lost lease is no failure.

mod leases;
mod members;
mod requests;
mod tasks;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::json;
pub use tasks::Entry;
use tasks::Tasks;
use wuzzy_ao_process::paging::{self, Page};
use wuzzy_ao_process::protocol::{Crawlers, LEASE_MS};
use wuzzy_ao_process::{Account, Context, Handled, Message, Process, Refusal};

wuzzy_ao_process::export_module!(Queue);

/// How long a delivery counts as fresh, and so how long a finished task is remembered.
const FRESH_MS: u64 = 24 * 60 * 60 * 1000;

/// The queue's state.
#[derive(Debug, Default)]
pub struct Queue {
    settings: Settings,
    tasks: Tasks,
}

/// Everything but the tasks.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Settings {
    nest_registry: Option<Account>,
    registered_nests: BTreeSet<Account>,
    crawlers: Crawlers,
    last_attempt: u64,
}

impl Process for Queue {
    const NAME: &'static str = "queue";
    type Settings = Settings;
    type Record = Entry;

    fn start(&mut self, spawn: &Message, _: &mut Context) -> Handled {
        self.settings.nest_registry = spawn.link("Nest-Registry")?;
        Ok(())
    }

    fn handle(&mut self, message: Message, cx: &mut Context) -> Handled {
        // A process has no timer, so time passes when a message arrives.
        let expired = self.expire(cx);
        match message.action() {
            "Configure" => {
                cx.require("admin")?;
                self.settings.nest_registry = Some(message.required("Nest-Registry")?);
                cx.reply(cx.response())
            }
            "Add-Crawler" => self.add_crawler(&message, cx),
            "Remove-Crawler" => self.remove_crawler(&message, cx),
            "List-Crawlers" => cx.reply(cx.response().json(&self.settings.crawlers.ids)),
            // Any other nest would go on trusting a crawler, since it would not hear of its removal.
            "Request-Crawlers" => {
                self.require_nest(cx)?;
                cx.reply(self.settings.crawlers.announce("Crawlers-Updated"))
            }
            "Notify-Nest-Registered" => self.add_nest(&message, cx),
            "Notify-Nest-Unregistered" => self.remove_nests(&message, cx),
            "Request-Crawl" => self.request(&message, cx),
            "Discover-Crawl-Paths" => self.discover(&message, cx),
            "Confirm-Delivery" => self.confirm(&message, cx),
            "Claim-Crawl-Request" => self.claim(cx),
            "Complete-Crawl-Request" => self.complete(&message, cx),
            "Fail-Crawl-Request" => self.fail(&message, cx),
            "Reclaim-Stale" => self.reclaim(&message, expired, cx),
            "Queue-Info" => cx.reply(cx.response().json(&self.tasks.info())),
            "View-State" => self.view(&message, cx),
            _ => Err(Refusal::UnknownAction),
        }
    }

    fn counters(&self) -> Vec<(&'static str, u64)> {
        let info = self.tasks.info();
        vec![("open_tasks", info.queued + info.leased), ("finished_tasks", info.finished)]
    }

    fn settings(&self) -> Settings {
        self.settings.clone()
    }

    fn records_after<'a>(&'a self, cursor: &str) -> impl Iterator<Item = (&'a str, Entry)> {
        paging::after(self.tasks.all(), cursor).map(|(id, entry)| (id, entry.clone()))
    }

    fn import(&mut self, settings: Option<Settings>, entries: Vec<Entry>, _: &mut Context) -> Handled {
        self.tasks.check_import(&entries)?;
        if let Some(imported) = settings {
            self.import_members(imported)?;
        }
        entries.into_iter().for_each(|entry| self.tasks.restore(entry));
        Ok(())
    }
}

impl Queue {
    fn view(&self, message: &Message, cx: &mut Context) -> Handled {
        let status = message.tag("Status");
        let page = Page::of(self.tasks.all(), message, |entry| {
            status.is_none_or(|name| name == entry.task.status.name())
        })?;
        let state = json!({
            "acl": cx.roles(),
            "nest_registry": self.settings.nest_registry,
            "registered_nests": self.settings.registered_nests,
            "crawlers": self.settings.crawlers.ids,
            "config": {"STALE_TIMEOUT": LEASE_MS, "MAX_RETRIES": leases::MAX_FAILURES, "RECRAWL_AFTER": FRESH_MS},
            "crawl_requests": page.items.iter().map(|entry| &entry.task).collect::<Vec<_>>(),
        });
        cx.reply(page.describe(cx.response()).json(&state))
    }
}
