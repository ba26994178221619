//! Fetching through HyperBEAM's `relay@1.0` device.
//!
//! The node evaluates an outbox message that has a `resolve` key, and schedules the HTTP response on the
//! message's target, with the request's keys still on it.

use url::Url;
use wuzzy_ao_process::protocol::{Failure, Source, Task};
use wuzzy_ao_process::{Context, Handled, Message, Outgoing};

use crate::Crawler;

impl Crawler {
    /// Asks the node to fetch the task's address.
    pub(crate) fn relay(&mut self, task: &Task, cx: &mut Context) {
        match self.relay_url(task) {
            Some(url) => {
                let request = task.message("Relay-Result").tag("resolve", "~relay@1.0/call/~patch@1.0");
                cx.send(&cx.id().clone(), request.tag("relay-path", url));
            }
            None => {
                self.report(
                    task,
                    &Failure::permanent("The crawler's gateway has no subdomains for ArNS names"),
                    cx,
                );
            }
        }
    }

    /// Takes the node's answer. It gets no reply, and one for an earlier task is dropped.
    pub(crate) fn relayed(&mut self, message: Message, cx: &mut Context) -> Handled {
        cx.require_node()?;
        let is_answered = |task: &&Task| {
            self.settings.content_source == Source::Relay
                && self.relay_url(task).is_some_and(|url| message.tag("relay-path") == Some(url.as_str()))
                && task.is_named_by(&message) == Ok(true)
        };
        let Some(task) = self.task.as_ref().filter(is_answered).cloned() else { return Ok(()) };
        let failure = match (message.tag("status"), message.tag("content-type")) {
            (Some(status), _) if status != "200" => {
                Failure::transient(format!("The gateway answered {status}"))
            }
            (_, None) => {
                Failure::transient("The relay fetched nothing; this node may have no relay@1.0 device")
            }
            (_, Some(content_type)) => {
                // Any other key could be a header that the page's author chose, so none is passed on.
                let tags = Outgoing::new("Deliver-Content").tag("Content-Type", content_type).tags;
                let data = message.tag("body").unwrap_or(&message.data).to_owned();
                match self.deliver(&task, &Message { tags, data, ..Message::default() }, cx) {
                    Ok(_) => return Ok(()),
                    Err(refusal) => Failure::transient(refusal.reason()),
                }
            }
        };
        self.report(&task, &failure, cx);
        Ok(())
    }

    fn relay_url(&self, task: &Task) -> Option<Url> {
        task.address().ok()?.on_gateway(&self.settings.gateway)
    }
}
