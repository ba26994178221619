//! The Nest: keeps documents as canonical markdown, and searches them with BM25.
//!
//! Documents come from whoever holds the `Index-Document` role, and from the crawlers that the nest's queue
//! vouches for. Indexing one costs the same however many the nest holds.

mod crawls;
mod document;
mod index;
mod library;
mod registration;
mod search;
#[cfg(test)]
mod tests;

use crawls::Crawls;
pub use document::Document;
use library::Library;
use registration::Membership;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use wuzzy_ao_process::paging::{self, Page};
use wuzzy_ao_process::{Account, Context, Handled, Message, Outgoing, Process, Refusal};

wuzzy_ao_process::export_module!(Nest);

/// The nest's state.
#[derive(Default)]
pub struct Nest {
    library: Library,
    membership: Membership,
    crawls: Crawls,
}

/// The processes that a nest works with.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Links {
    nest_registry: Option<Account>,
    crawl_request_queue: Option<Account>,
}

impl Process for Nest {
    const NAME: &'static str = "nest";
    type Settings = Links;
    type Record = Document;

    fn start(&mut self, spawn: &Message, cx: &mut Context) -> Handled {
        self.link(spawn, cx)?;
        if self.membership.registry.is_some() { self.membership.register(spawn, cx) } else { Ok(()) }
    }

    fn handle(&mut self, message: Message, cx: &mut Context) -> Handled {
        match message.action() {
            "Index-Document" => {
                cx.require_role()?;
                let indexed = self.index(&message, cx);
                self.crawls.confirm(&message, &indexed, cx);
                indexed
            }
            "Remove-Document" => {
                cx.require_role()?;
                let id = self.named(&message)?.id.clone();
                self.library.remove(&id);
                cx.reply(Outgoing::new("Remove-Document-Result").tag("Document-Id", id))
            }
            "Search" => cx.reply(search::answer(&self.library, &message)?),
            "Get-Document" => {
                let document = self.named(&message)?;
                cx.reply(
                    cx.response()
                        .json(&json!({"Document": document.summary(), "Markdown": document.page.markdown})),
                )
            }
            "List-Documents" => {
                let page = Page::of(self.library.slots(), &message, |_| true)?;
                let documents: Vec<_> =
                    page.items.iter().map(|&&slot| self.library.at(slot).summary()).collect();
                cx.reply(page.describe(cx.response()).json(&documents))
            }
            "Nest-Info" => self.info(&message, cx),
            "Configure" => {
                cx.require("admin")?;
                self.link(&message, cx)?;
                self.crawls.request_crawlers(cx);
                cx.reply(cx.response().json(&self.settings()))
            }
            "Register" => {
                cx.require_role()?;
                self.membership.register(&message, cx)?;
                cx.reply(cx.response())
            }
            "Unregister" => {
                cx.require_role()?;
                self.membership.unregister(cx)?;
                cx.reply(cx.response())
            }
            "Register-Nest-Response" | "Register-Nest-Error" | "Nest-Unregistered" => {
                self.membership.hear(&message, cx)
            }
            "Request-Crawl" => self.crawls.request(&message, cx),
            "Crawl-Requested" | "Crawl-Already-Completed" | "Crawlers-Updated" => {
                self.crawls.hear_of_crawlers(&message, cx)
            }
            "Crawl-Failed" | "Request-Crawl-Error" => self.crawls.hear_of_failure(&message, cx),
            _ => Err(Refusal::UnknownAction),
        }
    }

    fn roles_changed(&mut self, cx: &mut Context) {
        self.membership.update(cx);
    }

    fn counters(&self) -> Vec<(&'static str, u64)> {
        vec![
            ("total_documents", self.library.slots().len() as u64),
            ("total_term_count", self.library.index().total_length()),
            ("total_content_length", self.library.content_bytes() as u64),
        ]
    }

    fn settings(&self) -> Links {
        Links {
            nest_registry: self.membership.registry.clone(),
            crawl_request_queue: self.crawls.queue.clone(),
        }
    }

    fn records_after<'a>(&'a self, cursor: &str) -> impl Iterator<Item = (&'a str, Document)> {
        paging::after(self.library.slots(), cursor).map(|(id, &slot)| (id, self.library.at(slot).clone()))
    }

    /// Postings are made afresh, so an upgrade may bring a new analyser.
    fn import(&mut self, links: Option<Links>, documents: Vec<Document>, _: &mut Context) -> Handled {
        documents.iter().try_for_each(Document::check)?;
        if let Some(links) = links {
            self.membership.registry = self.membership.registry.take().or(links.nest_registry);
            self.crawls.queue = self.crawls.queue.take().or(links.crawl_request_queue);
        }
        documents.into_iter().try_for_each(|document| self.library.insert(document))
    }
}

impl Nest {
    fn link(&mut self, message: &Message, cx: &mut Context) -> Handled {
        let (registry, queue) = (message.link("Nest-Registry")?, message.link("Crawl-Request-Queue")?);
        self.membership.link(registry);
        self.crawls.link(queue, cx);
        Ok(())
    }

    fn index(&mut self, message: &Message, cx: &mut Context) -> Handled {
        let document = Document::read(message, cx.sender())?;
        let reply = Outgoing::new("Index-Document-Result").tag("Document-Id", &document.id);
        self.library.insert(document)?;
        cx.reply(reply)
    }

    /// The document that the `Document-Id` tag names, by its id or by any spelling of its URL.
    fn named(&self, message: &Message) -> Handled<&Document> {
        let location: document::Location = message.required("Document-Id")?;
        self.library.get(&location.id).ok_or_else(|| Refusal::because("Document not found"))
    }

    fn info(&self, message: &Message, cx: &mut Context) -> Handled {
        let mut info = json!({
            "nest_id": cx.id(),
            "nest_creator": cx.owner(),
            "nest_registry": self.membership.registry,
            "registration": self.membership.status,
            "crawl_request_queue": self.crawls.queue,
            "crawlers": self.crawls.crawlers.ids,
            "failed_crawls": self.crawls.failures,
            "acl": cx.roles(),
            "average_document_term_length": self.library.index().average_length(),
            "bytes_used": self.library.bytes(),
            "bytes_allowed": library::CAPACITY_BYTES,
        });
        for (name, count) in self.counters() {
            info[name] = json!(count);
        }
        cx.reply(match message.tag("Accept") {
            Some("text/html") => cx.response().tag("Content-Type", "text/html").data(html_table(&info)),
            _ => cx.response().json(&info),
        })
    }
}

fn html_table(fields: &Value) -> String {
    let rows = fields.as_object().into_iter().flatten().map(|(name, value)| {
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        format!("<tr><th>{name}<td>{}\n", text.replace('&', "&amp;").replace('<', "&lt;"))
    });
    format!(
        "<!doctype html><meta charset=utf-8><title>Wuzzy nest</title><table>\n{}</table>",
        rows.collect::<String>()
    )
}
