//! The Nest Registry: lists nests, admits them by one-time codes, and tells the queue whom to serve.

mod codes;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

pub use codes::CodeHash;
use codes::Codes;
use serde::{Deserialize, Serialize};
use serde_json::json;
use wuzzy_ao_process::paging::{self, Page};
use wuzzy_ao_process::protocol::{MAX_NESTS, Registration};
use wuzzy_ao_process::{Account, Context, Handled, Message, Outgoing, Process, Refusal, Roles, refuse};

wuzzy_ao_process::export_module!(Registry);

/// The registry's state.
#[derive(Debug, Default)]
pub struct Registry {
    settings: Settings,
    nests: BTreeMap<Account, Listing>,
}

/// Everything but the nests.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Settings {
    crawl_request_queue: Option<Account>,
    open_to_all: bool,
    registration_codes: Codes,
}

/// A registered nest.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Listing {
    id: Account,
    owner: Account,
    acl: Roles,
    /// Whether the owner signed for the nest. Otherwise `owner` is only what the nest says.
    owner_verified: bool,
}

impl Process for Registry {
    const NAME: &'static str = "registry";
    type Settings = Settings;
    type Record = Listing;

    fn start(&mut self, spawn: &Message, _: &mut Context) -> Handled {
        self.settings.crawl_request_queue = spawn.link("Crawl-Request-Queue")?;
        Ok(())
    }

    fn handle(&mut self, message: Message, cx: &mut Context) -> Handled {
        let codes = &mut self.settings.registration_codes;
        match message.action() {
            "Toggle-Registration-Code" => {
                cx.require_role()?;
                let enabled: bool = message.required("Enabled")?;
                self.settings.open_to_all = !enabled;
                return cx.reply(cx.response().data(if enabled { "enabled" } else { "disabled" }));
            }
            "Add-Registration-Code" => {
                cx.require_role()?;
                codes.add(message.required("Registration-Hash")?, message.optional("Registration-Owner")?)?;
            }
            "Remove-Registration-Code" => {
                cx.require_role()?;
                codes.remove(&message.required("Registration-Hash")?)?;
            }
            "List-Registration-Codes" => {
                let hashes = codes.hashes();
                return cx.reply(cx.response().tag("total", hashes.len()).json(&hashes));
            }
            "Approve-Nest" => {
                codes.approve(
                    &message.required("Registration-Hash")?,
                    cx.sender(),
                    message.required("Nest-Id")?,
                )?;
            }
            "Register-Nest" => self.register(&message, cx)?,
            "Update-Registration" => {
                let listing = self.nests.get_mut(cx.sender()).ok_or_else(not_registered)?;
                let Registration { owner, acl } = Registration::read(&message)?;
                listing.owner_verified &= owner == listing.owner;
                (listing.owner, listing.acl) = (owner, acl);
            }
            "Unregister" => {
                let nest = self.nests.get(cx.sender()).ok_or_else(not_registered)?.id.clone();
                self.unregister(BTreeSet::from([nest]), cx);
            }
            "Batch-Unregister" => {
                cx.require_role()?;
                self.unregister(message.json()?, cx);
            }
            "Set-Crawl-Request-Queue" => {
                cx.require("admin")?;
                self.settings.crawl_request_queue = Some(message.required("Crawl-Request-Queue")?);
                self.nests.keys().for_each(|nest| self.announce(nest, cx));
            }
            "List-Nests" => {
                let owner: Option<Account> = message.optional("Owner")?;
                return self
                    .list(&message, cx, |nest| owner.as_ref().is_none_or(|owner| *owner == nest.owner));
            }
            "List-Nests-By-Address" => {
                let address = message.optional("Address")?.unwrap_or_else(|| cx.sender().clone());
                return self.list(&message, cx, |nest| nest.owner == address || nest.acl.includes(&address));
            }
            "View-State" | "Registry-Info" => return self.view(&message, cx),
            _ => return Err(Refusal::UnknownAction),
        }
        cx.reply(cx.response())
    }

    fn counters(&self) -> Vec<(&'static str, u64)> {
        vec![("total_nests", self.nests.len() as u64)]
    }

    fn settings(&self) -> Settings {
        self.settings.clone()
    }

    fn records_after<'a>(&'a self, cursor: &str) -> impl Iterator<Item = (&'a str, Listing)> {
        paging::after(&self.nests, cursor).map(|(id, listing)| (id, listing.clone()))
    }

    fn import(&mut self, settings: Option<Settings>, listings: Vec<Listing>, _: &mut Context) -> Handled {
        self.check_room(listings.iter().filter(|listing| !self.nests.contains_key(&listing.id)).count())?;
        if let Some(imported) = settings {
            self.settings.registration_codes.merge(imported.registration_codes)?;
            self.settings.open_to_all = imported.open_to_all;
            self.settings.crawl_request_queue =
                self.settings.crawl_request_queue.take().or(imported.crawl_request_queue);
        }
        self.nests.extend(listings.into_iter().map(|listing| (listing.id.clone(), listing)));
        Ok(())
    }
}

impl Registry {
    /// A nest that is listed already is only announced again, so asking twice spends no second code.
    fn register(&mut self, message: &Message, cx: &mut Context) -> Handled {
        let id = cx.sender().clone();
        if !self.nests.contains_key(&id) {
            let Registration { owner, acl } = Registration::read(message)?;
            self.check_room(1)?;
            let owner_verified = if self.settings.open_to_all {
                false
            } else {
                let code: String = message.required("Registration-Code")?;
                self.settings.registration_codes.spend(&CodeHash::of(&code), &id, &owner)?
            };
            self.nests.insert(id.clone(), Listing { id: id.clone(), owner, acl, owner_verified });
        }
        self.announce(&id, cx);
        Ok(())
    }

    fn unregister(&mut self, mut nests: BTreeSet<Account>, cx: &mut Context) {
        nests.retain(|nest| self.nests.remove(nest).is_some());
        nests.iter().for_each(|nest| cx.send(nest, Outgoing::new("Nest-Unregistered")));
        if let Some(queue) = self.settings.crawl_request_queue.as_ref().filter(|_| !nests.is_empty()) {
            cx.send(queue, Outgoing::new("Notify-Nest-Unregistered").json(&nests));
        }
    }

    fn announce(&self, nest: &Account, cx: &mut Context) {
        if let Some(queue) = &self.settings.crawl_request_queue {
            cx.send(queue, Outgoing::new("Notify-Nest-Registered").tag("Nest-Id", nest));
        }
    }

    fn check_room(&self, more: usize) -> Handled {
        if self.nests.len() + more > MAX_NESTS {
            refuse!("The registry is full: it lists at most {MAX_NESTS} nests");
        }
        Ok(())
    }

    fn list(&self, message: &Message, cx: &mut Context, wanted: impl Fn(&Listing) -> bool) -> Handled {
        let page = Page::of(&self.nests, message, wanted)?;
        cx.reply(page.describe(cx.response()).json(&page.items))
    }

    fn view(&self, message: &Message, cx: &mut Context) -> Handled {
        let page = Page::of(&self.nests, message, |_| true)?;
        let state = json!({
            "owner": cx.owner(),
            "acl": cx.roles(),
            "crawl_request_queue": self.settings.crawl_request_queue,
            "registration_code_required": !self.settings.open_to_all,
            "registration_codes": self.settings.registration_codes,
            "nests": page.items,
        });
        cx.reply(page.describe(cx.response()).json(&state))
    }
}

fn not_registered() -> Refusal {
    Refusal::because("The sender is not a registered nest")
}
