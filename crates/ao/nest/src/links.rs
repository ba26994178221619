//! The nest's dealings with its registry and its queue.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use wuzzy_ao_process::protocol::{
    Crawlers, Failure, MAX_REQUESTS_PER_MESSAGE, Registration, Standing, request_crawl, requested_address,
};
use wuzzy_ao_process::{Account, Context, Handled, Message, Outgoing, Refusal, Roles, clip, refuse};
use wuzzy_arweave::Address;

const MAX_CODE_BYTES: usize = 256;
const MAX_CANONICAL_ID_BYTES: usize = 1_100;
const FAILURES_KEPT: usize = 100;

/// The processes that a nest works with.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Links {
    nest_registry: Option<Account>,
    crawl_request_queue: Option<Account>,
}

#[derive(Default)]
pub(crate) struct Peers {
    links: Links,
    code: Option<String>,
    standing: Standing,
    crawlers: Crawlers,
    /// The latest crawls that came to nothing, oldest first. The queue tells the nest, and not who asked.
    failures: VecDeque<FailedCrawl>,
}

#[derive(Serialize)]
struct FailedCrawl {
    canonical_id: Option<String>,
    error: String,
    at: u64,
}

impl Peers {
    pub(crate) fn links(&self) -> &Links {
        &self.links
    }

    pub(crate) fn describe(&self) -> Value {
        json!({
            "nest_registry": self.links.nest_registry,
            "crawl_request_queue": self.links.crawl_request_queue,
            "registration": self.standing,
            "crawlers": self.crawlers.ids,
            "failed_crawls": self.failures,
        })
    }

    pub(crate) fn start(&mut self, spawn: &Message, cx: &mut Context) -> Handled {
        self.configure(spawn, cx)?;
        if self.links.nest_registry.is_some() { self.register(spawn, cx) } else { Ok(()) }
    }

    pub(crate) fn import(&mut self, imported: Links) {
        let Links { nest_registry, crawl_request_queue } = &mut self.links;
        *nest_registry = nest_registry.take().or(imported.nest_registry);
        *crawl_request_queue = crawl_request_queue.take().or(imported.crawl_request_queue);
    }

    pub(crate) fn handle(&mut self, message: &Message, cx: &mut Context) -> Handled {
        match message.action() {
            "Configure" => {
                cx.require("admin")?;
                self.configure(message, cx)?;
                cx.reply(cx.response().json(&self.links))
            }
            "Register" => {
                cx.require_role()?;
                self.register(message, cx)?;
                cx.reply(cx.response())
            }
            "Unregister" => {
                cx.require_role()?;
                cx.send(self.registry()?, Outgoing::new("Unregister"));
                self.standing = Standing::Unregistered;
                cx.reply(cx.response())
            }
            "Register-Nest-Response" | "Register-Nest-Error" => {
                cx.require_peer(self.links.nest_registry.as_ref())?;
                match message.refusal() {
                    None => self.standing = Standing::Registered,
                    // The answer to an earlier try can arrive after a later one has succeeded.
                    Some(_) if self.standing == Standing::Registered => {}
                    Some(reason) => {
                        self.standing = Standing::Refused { reason: Failure::passing(reason).reason }
                    }
                }
                Ok(())
            }
            "Request-Crawl" => self.request_crawls(message, cx),
            "Crawl-Requested" | "Crawl-Already-Completed" | "Crawlers-Updated" => {
                cx.require_peer(self.links.crawl_request_queue.as_ref())?;
                let crawlers = Crawlers::read(message)?;
                if crawlers.version >= self.crawlers.version {
                    self.trust(crawlers, cx);
                }
                Ok(())
            }
            "Crawl-Failed" | "Request-Crawl-Error" => {
                cx.require_peer(self.links.crawl_request_queue.as_ref())?;
                self.note_failure(message, Failure::read(message)?, cx);
                Ok(())
            }
            _ => Err(Refusal::UnknownAction),
        }
    }

    /// Tells the queue how a crawler's delivery went, so that it knows whether the page is still owed.
    pub(crate) fn confirm(&mut self, delivery: &Message, outcome: &Handled, cx: &mut Context) {
        let (Some(queue), Some(id)) = (&self.links.crawl_request_queue, canonical_id(delivery)) else {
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

    pub(crate) fn update_registration(&self, cx: &mut Context) {
        let is_listed = matches!(self.standing, Standing::Pending | Standing::Registered);
        if let Some(registry) = self.links.nest_registry.as_ref().filter(|_| is_listed) {
            cx.send(registry, Outgoing::new("Update-Registration").json(&registration(cx)));
        }
    }

    fn configure(&mut self, message: &Message, cx: &mut Context) -> Handled {
        let (registry, queue) = (message.link("Nest-Registry")?, message.link("Crawl-Request-Queue")?);
        if registry.is_some() && registry != self.links.nest_registry {
            (self.links.nest_registry, self.standing) = (registry, Standing::Unregistered);
        }
        if queue.is_some() && queue != self.links.crawl_request_queue {
            self.links.crawl_request_queue = queue;
            self.trust(Crawlers::default(), cx);
        }
        Ok(())
    }

    fn register(&mut self, message: &Message, cx: &mut Context) -> Handled {
        let code = message.tag("Registration-Code").map(str::to_owned).or_else(|| self.code.clone());
        if code.as_ref().is_some_and(|code| code.len() > MAX_CODE_BYTES) {
            refuse!("A Registration-Code takes at most {MAX_CODE_BYTES} bytes");
        }
        let request = Outgoing::new("Register-Nest").maybe("Registration-Code", code.as_ref());
        cx.send(self.registry()?, request.json(&registration(cx)));
        (self.code, self.standing) = (code, Standing::Pending);
        Ok(())
    }

    fn registry(&self) -> Handled<&Account> {
        let missing =
            || Refusal::because("This nest has no registry; send Configure with a Nest-Registry tag");
        self.links.nest_registry.as_ref().ok_or_else(missing)
    }

    fn request_crawls(&self, message: &Message, cx: &mut Context) -> Handled {
        cx.require_role()?;
        let Some(queue) = &self.links.crawl_request_queue else {
            refuse!("This nest has no queue; send Configure with a Crawl-Request-Queue tag");
        };
        let addresses = match message.tag("TX-Id") {
            Some(_) => vec![requested_address(message)?],
            None => listed_addresses(&message.data)?,
        };
        addresses.iter().for_each(|address| cx.send(queue, request_crawl(address)));
        cx.reply(Outgoing::new("Crawl-Forwarded").tag("TX-Id-Count", addresses.len()))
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

fn registration(cx: &Context) -> Registration {
    Registration { owner: cx.owner().clone(), acl: cx.granted_roles().clone() }
}

fn listed_addresses(list: &str) -> Handled<Vec<Address>> {
    let lines =
        (1..).zip(list.trim_start_matches('\u{feff}').lines()).filter(|(_, line)| !line.trim().is_empty());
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
