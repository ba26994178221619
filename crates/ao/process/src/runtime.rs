//! Everything between the loader's JSON and a process's own handlers.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wuzzy_arweave::Tag;

use crate::outgoing::clip_reason;
use crate::{Account, Context, Handled, Message, Outgoing, Refusal, clip, refuse, transfer};

/// The most that a messenger unit accepts.
const MAX_DATA_BYTES: usize = 10 << 20;
/// How much of an `Action` or a `Reference` a reply repeats.
const MAX_ECHO_BYTES: usize = 64;

/// A deterministic state machine that messages drive.
pub trait Process: Default {
    /// What kind of process this is, as an export names it.
    const NAME: &'static str;
    /// The part of the state that is always small.
    type Settings: Serialize + DeserializeOwned;
    /// One entry of the part that grows.
    type Record: Serialize + DeserializeOwned;

    /// Runs once, before any message, with the tags that the process was spawned with.
    fn start(&mut self, spawn: &Message, cx: &mut Context) -> Handled;

    /// Handles a message whose sender has been checked. A refusal must come before any change that it forbids.
    fn handle(&mut self, message: Message, cx: &mut Context) -> Handled;

    /// Runs after the granted roles have changed.
    fn roles_changed(&mut self, _cx: &mut Context) {}

    /// The figures that are published to `patch@1.0` whenever one changes.
    fn counters(&self) -> Vec<(&'static str, u64)>;

    /// The settings, for an export.
    fn settings(&self) -> Self::Settings;

    /// The records whose keys come after `cursor`, in order of key.
    fn records_after<'a>(&'a self, cursor: &str) -> impl Iterator<Item = (&'a str, Self::Record)>;

    /// Adds one page of an export. Links to other processes that are already set stay as they are.
    fn import(
        &mut self,
        settings: Option<Self::Settings>,
        records: Vec<Self::Record>,
        cx: &mut Context,
    ) -> Handled;
}

/// A [`Process`] with sender checks, roles, error replies, export and import around it.
#[derive(Default)]
pub struct Runtime<P> {
    process: P,
    cx: Context,
    started: bool,
    received: u64,
    sent: u64,
    published: Vec<(&'static str, u64)>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Environment {
    process: Message,
}

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
struct Envelope {
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<Account>,
    anchor: String,
    tags: Vec<Tag>,
    data: String,
}

impl<P: Process> Runtime<P> {
    /// Evaluates one message, and returns the result as the loader expects it. No input makes it fail:
    /// a refusal is a reply, and its reason is also the result's `Output`.
    pub fn step(&mut self, message: &[u8], env: &[u8]) -> Vec<u8> {
        let outcome = self.evaluate(message, env);
        self.publish_counters();
        let envelopes: Vec<_> = std::mem::take(&mut self.cx.outbox)
            .into_iter()
            .map(|(target, Outgoing { tags, data })| {
                // Units drop a message that looks like an earlier one, so each gets its own anchor.
                self.sent += 1;
                Envelope { target, anchor: format!("{:032}", self.sent), tags, data }
            })
            .collect();
        let output = outcome.as_ref().err().map_or("", |refusal| clip_reason(refusal.reason()));
        let size = envelopes.iter().map(|envelope| envelope.data.len() + 1024).sum();
        let mut result = Vec::with_capacity(size);
        result.extend(br#"{"ok":true,"response":{"Spawns":[],"Assignments":[],"Output":{"data":"#);
        serde_json::to_writer(&mut result, output).expect("text is JSON");
        result.extend(br#"},"Messages":"#);
        serde_json::to_writer(&mut result, &envelopes).expect("messages are JSON");
        result.extend(b"}}");
        result
    }

    fn evaluate(&mut self, message: &[u8], env: &[u8]) -> Handled {
        let message: Message = serde_json::from_slice(message).map_err(Refusal::because)?;
        self.cx.now = self.cx.now.max(message.timestamp);
        self.received += 1;
        if !self.started {
            let env: Environment = serde_json::from_slice(env).map_err(Refusal::because)?;
            let started = self.start(&env.process);
            if message.id == env.process.id || message.tag("Type") == Some("Process") {
                return started;
            }
        }
        self.cx.sender = message.owner.parse().map_err(Refusal::because)?;
        self.cx.action = clip(message.action(), MAX_ECHO_BYTES).to_owned();
        self.cx.reference =
            message.tag("Reference").map(|reference| clip(reference, MAX_ECHO_BYTES).to_owned());
        let from_wallet = message.from.is_empty() || message.from == message.owner;
        let outcome = self.admit(&message, from_wallet).and_then(|()| self.dispatch(message));
        let refusal = match outcome {
            Ok(()) => return Ok(()),
            // Processes send one another replies that need no handler. Answering those, or errors, would never end.
            Err(Refusal::UnknownAction) if !from_wallet => return Ok(()),
            Err(Refusal::UnknownAction) => {
                Refusal::Because(format!("This process is a {}, and has no such Action", P::NAME))
            }
            Err(refusal) => refusal,
        };
        if !self.cx.action.ends_with("-Error") {
            self.reply_with(&refusal)?;
        }
        Err(refusal)
    }

    fn start(&mut self, spawn: &Message) -> Handled {
        let cx = &mut self.cx;
        cx.id = spawn.id.parse().map_err(Refusal::because)?;
        cx.authorities = (spawn.tags.iter().filter(|tag| tag.name.eq_ignore_ascii_case("Authority")))
            .flat_map(|tag| tag.value.split(','))
            .filter_map(|authority| authority.trim().parse().ok())
            .collect();
        let signer = spawn.owner.parse().map_err(Refusal::because)?;
        let parent =
            spawn.optional("From-Process").ok().flatten().filter(|_| cx.authorities.contains(&signer));
        cx.owner = parent.unwrap_or(signer);
        cx.sender = cx.owner.clone();
        cx.action = "Spawn".to_owned();
        self.started = true;
        self.process.start(spawn, cx).or_else(|refusal| self.reply_with(&refusal).and(Err(refusal)))
    }

    /// Units copy `From` out of a tag that anybody can write, and anybody can assign a message that was
    /// signed for another process to this one. Until this passes, the sender is the signer.
    fn admit(&mut self, message: &Message, from_wallet: bool) -> Handled {
        if !message.target.is_empty() && message.target != self.cx.id.as_str() {
            refuse!("The message was signed for another process");
        }
        if !from_wallet {
            if !self.cx.authorities.contains(&self.cx.sender) {
                refuse!(
                    "Untrusted sender: From differs from the signer, who is not an Authority of this process"
                );
            }
            self.cx.sender = message.from.parse().map_err(Refusal::because)?;
        }
        Ok(())
    }

    fn dispatch(&mut self, message: Message) -> Handled {
        let cx = &mut self.cx;
        if message.data.len() > MAX_DATA_BYTES {
            refuse!("Data may take at most {MAX_DATA_BYTES} bytes");
        }
        match message.action() {
            "Update-Roles" => {
                cx.require_role()?;
                cx.roles = cx.roles.changed(&message.json()?)?;
                self.process.roles_changed(cx);
                cx.reply(cx.response())
            }
            "View-Roles" => cx.reply(cx.response().json(&cx.roles())),
            "Export-State" => transfer::export(&self.process, self.received, &message, cx),
            "Import-State" => transfer::import(&mut self.process, &message, cx),
            _ => self.process.handle(message, cx),
        }
    }

    fn reply_with(&mut self, refusal: &Refusal) -> Handled {
        let action = if self.cx.action.is_empty() { "Message" } else { &self.cx.action };
        let reason = clip_reason(refusal.reason());
        self.cx.reply(Outgoing::new(&format!("{action}-Error")).error(reason).data(reason))
    }

    fn publish_counters(&mut self) {
        let counters = self.process.counters();
        if counters != self.published {
            let patch = Outgoing::of_type("Message").tag("device", "patch@1.0");
            self.cx
                .outbox
                .push((None, counters.iter().fold(patch, |patch, (name, count)| patch.tag(name, count))));
            self.published = counters;
        }
    }
}
