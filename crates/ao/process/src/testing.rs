//! AO in memory: processes run natively, through the same JSON that the loader passes them.
//! It panics on anything that real units would reject.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use wuzzy_arweave::Tag;

use crate::{Message, Outgoing, Process, Runtime};

/// The messenger unit, which every process here names as its `Authority`.
pub const MESSENGER: &str = "messenger";
/// More messages than this from one send are a loop.
const MOST_PUSHED: usize = 100_000;

type Step = Box<dyn FnMut(&[u8]) -> Vec<u8> + Send>;

/// Processes, and a messenger that pushes their messages on until none is left.
pub struct Network {
    processes: BTreeMap<String, Step>,
    /// The time of the next message.
    pub now: u64,
    /// Processes whose messages are lost on the way to them.
    pub down: BTreeSet<String>,
    /// A message with a tag of this name is logged and not pushed, so that the test can play the node.
    pub intercept: Option<&'static str>,
    /// Every message that a process has sent, in order.
    pub log: Vec<Message>,
}

impl Default for Network {
    fn default() -> Self {
        Self {
            processes: BTreeMap::new(),
            now: 1_700_000_000_000,
            down: BTreeSet::new(),
            intercept: None,
            log: Vec::new(),
        }
    }
}

impl std::fmt::Debug for Network {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set().entries(self.processes.keys()).finish()
    }
}

impl Network {
    /// Starts a process, and returns what that made anybody send.
    pub fn spawn<P: Process + Send + 'static>(
        &mut self,
        id: &str,
        owner: &str,
        tags: &[(&str, &str)],
    ) -> Vec<Message> {
        let spawn = Outgoing::of_type("Process").tag("Authority", MESSENGER);
        let spawn = tags.iter().fold(spawn, |spawn, (name, value)| spawn.tag(name, value));
        let spawn = Message { id: id.to_owned(), ..signed(owner, owner, id, spawn) };
        let env = json!({"Process": spawn}).to_string();
        let mut runtime = Runtime::<P>::default();
        self.processes.insert(id.to_owned(), Box::new(move |message| runtime.step(message, env.as_bytes())));
        self.deliver(spawn)
    }

    /// Sends a message as `sender`, a wallet or a process, and returns what that made anybody send.
    pub fn send(&mut self, sender: &str, target: &str, message: Outgoing) -> Vec<Message> {
        let signer = if self.processes.contains_key(sender) { MESSENGER } else { sender };
        self.deliver(signed(signer, sender, target, message))
    }

    /// Sends a message, and returns the target's last reply to it.
    pub fn ask(&mut self, sender: &str, target: &str, message: Outgoing) -> Message {
        let sent = self.send(sender, target, message.tag("Reference", "asked"));
        let mut replies = sent.into_iter().filter(|reply| reply.tag("X-Reference") == Some("asked"));
        replies.next_back().expect("a reply")
    }

    /// Sends a message that must be accepted, and returns the reply.
    #[track_caller]
    pub fn ok(&mut self, sender: &str, target: &str, message: Outgoing) -> Message {
        let reply = self.ask(sender, target, message);
        assert_eq!(reply.refusal(), None);
        reply
    }

    /// Sends a message that must be refused, and returns the reason.
    #[track_caller]
    pub fn refused(&mut self, sender: &str, target: &str, message: Outgoing) -> String {
        self.ask(sender, target, message).refusal().expect("a refusal").to_owned()
    }

    /// The JSON that a read-only action answers with.
    #[track_caller]
    pub fn view<T: DeserializeOwned>(&mut self, target: &str, action: &str) -> T {
        self.ok("reader", target, Outgoing::new(action)).json().unwrap()
    }

    /// Every page of a process's export.
    pub fn export(&mut self, process: &str) -> Vec<String> {
        let (mut pages, mut cursor) = (Vec::new(), None);
        loop {
            let page = self.ok("reader", process, Outgoing::new("Export-State").maybe("Cursor", cursor));
            cursor = page.tag("next_cursor").map(str::to_owned);
            pages.push(page.data);
            if cursor.is_none() {
                return pages;
            }
        }
    }

    /// Imports one process's state into another, and checks that both then export the same.
    #[track_caller]
    pub fn upgrade(&mut self, owner: &str, old: &str, new: &str) {
        let pages = self.export(old);
        for page in pages.iter().chain(&pages) {
            self.ok(owner, new, Outgoing::new("Import-State").data(page));
        }
        assert_eq!(self.export(new), pages);
    }

    /// Delivers a message exactly as it is, and returns what that made anybody send.
    pub fn deliver(&mut self, message: Message) -> Vec<Message> {
        let (start, mut pending) = (self.log.len(), VecDeque::from([message]));
        while let Some(message) = pending.pop_front() {
            let Some(step) =
                self.processes.get_mut(&message.target).filter(|_| !self.down.contains(&message.target))
            else {
                continue;
            };
            let message = Message { timestamp: self.now, ..message };
            let result: Value =
                serde_json::from_slice(&step(&serde_json::to_vec(&message).unwrap())).unwrap();
            for sent in
                serde_json::from_value::<Vec<Message>>(result["response"]["Messages"].clone()).unwrap()
            {
                assert_fits_an_item(&sent.tags);
                self.log.push(Message { owner: MESSENGER.to_owned(), from: message.target.clone(), ..sent });
                pending.extend(
                    self.log
                        .last()
                        .filter(|sent| self.intercept.is_none_or(|name| sent.tag(name).is_none()))
                        .cloned(),
                );
            }
            assert!(self.log.len() - start < MOST_PUSHED, "the processes answer one another for ever");
        }
        self.log[start..].to_vec()
    }
}

/// A message that `signer` signed, and that claims to come from `from`.
pub fn signed(signer: &str, from: &str, target: &str, Outgoing { tags, data }: Outgoing) -> Message {
    Message {
        owner: signer.into(),
        from: from.into(),
        target: target.into(),
        tags,
        data,
        ..Message::default()
    }
}

/// The messages with this action.
pub fn with_action<'a>(messages: &'a [Message], action: &str) -> Vec<&'a Message> {
    messages.iter().filter(|message| message.action() == action).collect()
}

fn assert_fits_an_item(tags: &[Tag]) {
    const ADDED_BY_MESSENGER: usize = 200;
    assert!(tags.iter().all(|tag| (1..=3_072).contains(&tag.value.len())), "{tags:?}");
    let bytes: usize = tags.iter().map(|tag| tag.name.len() + tag.value.len() + 3).sum();
    assert!(bytes + ADDED_BY_MESSENGER <= 4_096, "{bytes} bytes of tags");
}
