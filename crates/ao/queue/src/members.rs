//! Which crawlers and nests the queue works with.

use std::collections::BTreeSet;

use wuzzy_ao_process::protocol::{Crawlers, MAX_CRAWLERS, MAX_NESTS};
use wuzzy_ao_process::{Account, Context, Handled, Message, Outgoing, refuse};

use crate::leases::settle_unless_held;
use crate::{Queue, Settings};

impl Queue {
    pub(crate) fn add_crawler(&mut self, message: &Message, cx: &mut Context) -> Handled {
        cx.require_role()?;
        let crawler: Account = message.required("Crawler-Id")?;
        let ids = &mut self.settings.crawlers.ids;
        if ids.len() >= MAX_CRAWLERS {
            refuse!("A queue lists at most {MAX_CRAWLERS} crawlers; remove one first");
        }
        if !ids.insert(crawler.clone()) {
            refuse!("That crawler is listed already");
        }
        cx.reply(Outgoing::new("Crawler-Added").tag("Crawler-Id", crawler))?;
        self.announce_crawlers(cx);
        Ok(())
    }

    pub(crate) fn remove_crawler(&mut self, message: &Message, cx: &mut Context) -> Handled {
        cx.require_role()?;
        let crawler: Account = message.required("Crawler-Id")?;
        if !self.settings.crawlers.ids.remove(&crawler) {
            refuse!("That crawler is not listed");
        }
        cx.reply(Outgoing::new("Crawler-Removed").tag("Crawler-Id", &crawler))?;
        if let Some(id) = self.tasks.held_by(&crawler).map(|task| task.canonical_id.clone()) {
            self.revoke(&id, cx);
        }
        self.announce_crawlers(cx);
        Ok(())
    }

    pub(crate) fn add_nest(&mut self, message: &Message, cx: &mut Context) -> Handled {
        cx.require_peer(self.settings.nest_registry.as_ref())?;
        let nest: Account = message.required("Nest-Id")?;
        let nests = &mut self.settings.registered_nests;
        if nests.len() >= MAX_NESTS && !nests.contains(&nest) {
            refuse!("A queue serves at most {MAX_NESTS} nests");
        }
        nests.insert(nest.clone());
        cx.reply(Outgoing::new("Notify-Nest-Registered-Ack").tag("Nest-Id", nest))
    }

    pub(crate) fn remove_nests(&mut self, message: &Message, cx: &mut Context) -> Handled {
        cx.require_peer(self.settings.nest_registry.as_ref())?;
        let mut gone: BTreeSet<Account> = message.json()?;
        gone.retain(|nest| self.settings.registered_nests.remove(nest));
        cx.reply(Outgoing::new("Notify-Nest-Unregistered-Ack"))?;

        let affected: Vec<String> = (self.tasks.all().iter())
            .filter(|(_, entry)| {
                entry.task.subscribers.iter().any(|subscriber| gone.contains(&subscriber.nest_id))
            })
            .map(|(id, _)| id.clone())
            .collect();
        for id in affected {
            self.tasks.update(&id, |task| {
                task.subscribers.retain(|subscriber| !gone.contains(&subscriber.nest_id));
                settle_unless_held(task, cx.now());
            });
        }
        // These nests will not hear of a crawler's removal, so they must stop trusting all of them now.
        let nobody = Crawlers { version: self.next_version(), ids: BTreeSet::new() };
        gone.iter().for_each(|nest| cx.send(nest, nobody.announce("Crawlers-Updated")));
        self.next_version();
        Ok(())
    }

    pub(crate) fn import_members(&mut self, imported: Settings) -> Handled {
        let ours = &mut self.settings;
        let crawlers = &ours.crawlers.ids | &imported.crawlers.ids;
        let nests = &ours.registered_nests | &imported.registered_nests;
        if crawlers.len() > MAX_CRAWLERS || nests.len() > MAX_NESTS {
            refuse!("The import would pass {MAX_CRAWLERS} crawlers or {MAX_NESTS} nests");
        }
        *ours = Settings {
            nest_registry: ours.nest_registry.take().or(imported.nest_registry),
            registered_nests: nests,
            crawlers: Crawlers {
                version: ours.crawlers.version.max(imported.crawlers.version),
                ids: crawlers,
            },
            last_attempt: ours.last_attempt.max(imported.last_attempt),
        };
        Ok(())
    }

    pub(crate) fn require_nest(&self, cx: &Context) -> Handled {
        if !self.settings.registered_nests.contains(cx.sender()) {
            refuse!("Only registered nests may request crawls; register this one with the queue's registry");
        }
        Ok(())
    }

    pub(crate) fn require_crawler(&self, cx: &Context) -> Handled {
        if !self.settings.crawlers.ids.contains(cx.sender()) {
            refuse!("Only a listed crawler may do that; the queue's owner must send Add-Crawler first");
        }
        Ok(())
    }

    fn announce_crawlers(&mut self, cx: &mut Context) {
        self.next_version();
        let update = self.settings.crawlers.announce("Crawlers-Updated");
        self.settings.registered_nests.iter().for_each(|nest| cx.send(nest, update.clone()));
    }

    fn next_version(&mut self) -> u64 {
        self.settings.crawlers.version = self.settings.crawlers.version.saturating_add(1);
        self.settings.crawlers.version
    }
}
