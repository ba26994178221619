//! The Nest: keeps documents as canonical markdown, and searches them with BM25.
//!
//! Documents come from whoever holds the `Index-Document` role, and from the crawlers that the nest's queue
//! vouches for. Indexing one costs the same however many the nest holds.

mod document;
mod index;
mod library;
mod links;
mod search;
#[cfg(test)]
mod tests;

pub use document::Document;
use library::Library;
pub use links::Links;
use serde_json::json;
use wuzzy_ao_process::paging::{self, Page};
use wuzzy_ao_process::{Context, Handled, Message, Outgoing, Process, Refusal};

wuzzy_ao_process::export_module!(Nest);

/// The nest's state.
#[derive(Default)]
pub struct Nest {
    library: Library,
    peers: links::Peers,
}

impl Process for Nest {
    const NAME: &'static str = "nest";
    type Settings = Links;
    type Record = Document;

    fn start(&mut self, spawn: &Message, cx: &mut Context) -> Handled {
        self.peers.start(spawn, cx)
    }

    fn handle(&mut self, message: Message, cx: &mut Context) -> Handled {
        match message.action() {
            "Index-Document" => {
                cx.require_role()?;
                let indexed = self.index(&message, cx);
                self.peers.confirm(&message, &indexed, cx);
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
            "Nest-Info" => self.info(cx),
            _ => self.peers.handle(&message, cx),
        }
    }

    fn roles_changed(&mut self, cx: &mut Context) {
        self.peers.update_registration(cx);
    }

    fn counters(&self) -> Vec<(&'static str, u64)> {
        vec![
            ("total_documents", self.library.slots().len() as u64),
            ("total_term_count", self.library.index().total_length()),
            ("total_content_length", self.library.content_bytes() as u64),
        ]
    }

    fn settings(&self) -> Links {
        self.peers.links().clone()
    }

    fn records_after<'a>(&'a self, cursor: &str) -> impl Iterator<Item = (&'a str, Document)> {
        paging::after(self.library.slots(), cursor).map(|(id, &slot)| (id, self.library.at(slot).clone()))
    }

    /// Postings are made afresh, so an upgrade may bring a new analyser.
    fn import(&mut self, links: Option<Links>, documents: Vec<Document>, _: &mut Context) -> Handled {
        documents.iter().try_for_each(Document::check)?;
        if let Some(links) = links {
            self.peers.import(links);
        }
        documents.into_iter().try_for_each(|document| self.library.insert(document))
    }
}

impl Nest {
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

    fn info(&self, cx: &mut Context) -> Handled {
        let mut info = self.peers.describe();
        info["nest_id"] = json!(cx.id());
        info["nest_creator"] = json!(cx.owner());
        info["acl"] = json!(cx.roles());
        for (name, count) in self.counters() {
            info[name] = json!(count);
        }
        info["average_document_term_length"] = json!(self.library.index().average_length());
        info["bytes_used"] = json!(self.library.bytes());
        info["bytes_allowed"] = json!(library::CAPACITY_BYTES);
        cx.reply(cx.response().json(&info))
    }
}
