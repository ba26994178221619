//! Spawning processes, and linking them.

use std::path::Path;

use serde::Serialize;
use wuzzy_ao_process::Outgoing;
use wuzzy_ao_process::protocol::RegistrationStatus;
use wuzzy_ao_registry::CodeHash;
use wuzzy_arweave::{Endpoint, Id, Item, Tag};

use crate::nest::registration_status;
use crate::units::wait_for;
use crate::{Client, Error, Kind, Module, Placement};

/// The ids that [`Deployer::bootstrap`] made.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Deployment {
    /// The registry, which announces its nests to the queue.
    pub registry: Id,
    /// The queue.
    pub queue: Id,
    /// A crawler that the queue lists, and that waits for an oracle.
    pub crawler: Id,
    /// The module that nests are spawned from.
    pub nest_module: Id,
}

/// Spawns processes that a wallet owns.
pub struct Deployer<'a> {
    /// The owner.
    pub client: &'a Client,
    /// Where they run.
    pub placement: Placement,
    /// Told of each id as soon as it exists, so that a later failure loses none.
    pub made: &'a dyn Fn(&str, &Id),
}

impl Deployer<'_> {
    /// Spawns a process with these tags beside the usual ones.
    pub fn spawn(&self, kind: Kind, module: &Id, tags: &[Tag]) -> Result<Id, Error> {
        self.post(kind, &self.sign(kind, module, tags)?)
    }

    /// Spawns a nest, and returns once `registry` has admitted it. A bad code is found before anything is spawned.
    pub fn spawn_registered_nest(
        &self,
        module: &Id,
        tags: &[Tag],
        registry: &Id,
        code: Option<&str>,
    ) -> Result<Id, Error> {
        let mut tags = [tags, &[Tag::new("Nest-Registry", registry)]].concat();
        tags.extend(code.map(|code| Tag::new("Registration-Code", code)));
        let spawn = self.sign(Kind::Nest, module, &tags)?;
        if let Some(code) = code {
            let approval = Outgoing::new("Approve-Nest").tag("Registration-Hash", CodeHash::of(code));
            self.client.send(registry, approval.tag("Nest-Id", spawn.id()))?;
        }
        let nest = self.post(Kind::Nest, &spawn)?;
        // Not every messenger unit pushes on what a process sends as it starts.
        self.client.send(&nest, Outgoing::new("Register"))?;
        self.await_registration(&nest)?;
        Ok(nest)
    }

    /// Publishes the four modules in `folder`, and spawns a registry, a queue and a crawler that are linked.
    pub fn bootstrap(&self, folder: &Path, bundler: &Endpoint) -> Result<Deployment, Error> {
        let read = |kind: Kind| {
            Module::read(&folder.join(kind.name()).with_extension("wasm")).map(|module| (kind, module))
        };
        let [nest, registry, queue, crawler] =
            [read(Kind::Nest)?, read(Kind::Registry)?, read(Kind::Queue)?, read(Kind::Crawler)?];
        let publish = |(kind, module): (Kind, Module)| {
            module
                .publish(&self.client.wallet, bundler)
                .inspect(|id| (self.made)(&format!("{} module", kind.name()), id))
        };
        let [nest_module, registry, queue, crawler] =
            [publish(nest)?, publish(registry)?, publish(queue)?, publish(crawler)?];

        let registry = self.spawn(Kind::Registry, &registry, &[])?;
        let queue = self.spawn(Kind::Queue, &queue, &[Tag::new("Nest-Registry", &registry)])?;
        let crawler = self.spawn(Kind::Crawler, &crawler, &[Tag::new("Crawl-Request-Queue", &queue)])?;
        self.client
            .send(&registry, Outgoing::new("Set-Crawl-Request-Queue").tag("Crawl-Request-Queue", &queue))?;
        self.client.send(&queue, Outgoing::new("Add-Crawler").tag("Crawler-Id", &crawler))?;
        Ok(Deployment { registry, queue, crawler, nest_module })
    }

    fn sign(&self, kind: Kind, module: &Id, tags: &[Tag]) -> Result<Item, Error> {
        let spawn = Outgoing::of_type("Process")
            .tag("Module", module)
            .tag("Scheduler", &self.placement.scheduler)
            .tag("Authority", &self.placement.authority)
            .tag("Name", format!("wuzzy-{}", kind.name()));
        Ok(Item::sign(&self.client.wallet, None, &[&spawn.tags, tags].concat(), spawn.data.as_bytes())?)
    }

    fn post(&self, kind: Kind, spawn: &Item) -> Result<Id, Error> {
        self.client.messenger.post_item("/", spawn)?;
        (self.made)(kind.name(), &spawn.id());
        match self.client.reader.spawn_refusal(&spawn.id()) {
            Some(reason) => Err(Error::Refused { action: "A spawn tag".to_owned(), reason }),
            None => Ok(spawn.id()),
        }
    }

    fn await_registration(&self, nest: &Id) -> Result<(), Error> {
        let answered = wait_for(|| {
            Ok(Some(registration_status(&self.client.reader, nest)?)
                .filter(|status| *status != RegistrationStatus::Pending))
        })?;
        let reason = match answered {
            Some(RegistrationStatus::Registered) => return Ok(()),
            Some(RegistrationStatus::Refused { reason }) => reason,
            _ => "The registry has not answered; check that AO_AUTHORITY is the messenger unit's address"
                .to_owned(),
        };
        Err(Error::Other(format!(
            "the nest is spawned, but not registered. {reason}. Try again with `wuzzy-cli ao send {nest} Register`"
        )))
    }
}

/// Adds a one-time code that only `owner` can spend, and returns it.
pub fn invite(client: &Client, registry: &Id, owner: &Id) -> Result<String, Error> {
    let code = hex::encode(rand::random::<[u8; 16]>());
    let message = Outgoing::new("Add-Registration-Code").tag("Registration-Hash", CodeHash::of(&code));
    client.send(registry, message.tag("Registration-Owner", owner))?;
    Ok(code)
}
