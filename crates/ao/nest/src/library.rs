//! The documents, kept in step with their index.

use std::collections::BTreeMap;

use wuzzy_ao_process::{Handled, refuse};

use crate::Document;
use crate::index::{Index, Slot};

/// The rest of a module's 1 GiB is for the message at hand: the densest page takes 340 MiB to canonicalize.
pub(crate) const CAPACITY_BYTES: usize = if cfg!(test) { 1 << 20 } else { 384 << 20 };

#[derive(Default)]
pub(crate) struct Library {
    slots: BTreeMap<String, Slot>,
    documents: Vec<Option<Box<Document>>>,
    vacant: Vec<Slot>,
    index: Index,
    content_bytes: usize,
    document_bytes: usize,
}

impl Library {
    /// Each document's slot, by id.
    pub(crate) fn slots(&self) -> &BTreeMap<String, Slot> {
        &self.slots
    }

    pub(crate) fn index(&self) -> &Index {
        &self.index
    }

    pub(crate) fn at(&self, slot: Slot) -> &Document {
        self.documents[slot].as_ref().expect("a slot that is in use has a document")
    }

    pub(crate) fn get(&self, id: &str) -> Option<&Document> {
        self.slots.get(id).map(|&slot| self.at(slot))
    }

    pub(crate) fn content_bytes(&self) -> usize {
        self.content_bytes
    }

    /// About how much memory the documents and their index take.
    pub(crate) fn bytes(&self) -> usize {
        self.document_bytes + self.index.bytes()
    }

    /// Adds a document, in place of any with its id.
    pub(crate) fn insert(&mut self, document: Document) -> Handled {
        if self.bytes() >= CAPACITY_BYTES {
            refuse!("The nest is full; remove some documents, or spawn another nest");
        }
        self.remove(&document.id);
        let slot = self.vacant.pop().unwrap_or_else(|| {
            self.documents.push(None);
            self.documents.len() - 1
        });
        self.index.add(slot, &document.page);
        self.content_bytes += document.page.markdown.len();
        self.document_bytes += document.bytes();
        self.slots.insert(document.id.clone(), slot);
        self.documents[slot] = Some(Box::new(document));
        Ok(())
    }

    pub(crate) fn remove(&mut self, id: &str) {
        let Some(slot) = self.slots.remove(id) else { return };
        if let Some(document) = self.documents[slot].take() {
            self.content_bytes -= document.page.markdown.len();
            self.document_bytes -= document.bytes();
        }
        self.index.remove(slot);
        self.vacant.push(slot);
    }
}
