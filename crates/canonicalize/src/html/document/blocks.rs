//! Writes finished blocks one after another, inside the quotes and list items that are open.

use crate::Error;
use crate::html::budget::Budget;

pub struct Container {
    /// What begins its first line.
    marker: String,
    /// What begins its other lines.
    indent: &'static str,
    role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Other,
    Item,
    /// Markdown lets a numbered list interrupt a paragraph only if it starts at 1.
    ItemAfterBlankLine,
}

const SPACES: &str = "           ";

impl Container {
    pub fn quote() -> Self {
        Self { marker: "> ".to_owned(), indent: "> ", role: Role::Other }
    }

    pub fn footnote(number: &str) -> Self {
        Self { marker: format!("[^{number}]: "), indent: &SPACES[..4], role: Role::Other }
    }

    pub fn item(marker: String, is_first: bool) -> Self {
        let role =
            if is_first && marker != "- " && marker != "1. " { Role::ItemAfterBlankLine } else { Role::Item };
        Self { indent: &SPACES[..marker.len()], marker, role }
    }
}

#[derive(Default)]
pub struct Blocks {
    pub markdown: String,
    containers: Vec<Container>,
    /// How many of the containers have had their first line. The others are still empty.
    begun: usize,
    /// The indents of those.
    prefix: String,
    last_was_in_item: bool,
}

impl Blocks {
    pub fn open(&mut self, container: Container) {
        self.containers.push(container);
    }

    pub fn close(&mut self) {
        if let Some(container) = self.containers.pop()
            && self.begun > self.containers.len()
        {
            self.begun -= 1;
            self.prefix.truncate(self.prefix.len() - container.indent.len());
        }
    }

    /// Returns the offset of the block's first line.
    pub fn write(&mut self, block: &str, budget: &Budget) -> Result<usize, Error> {
        let new = &self.containers[self.begun..];
        if !self.markdown.is_empty() {
            if !(self.last_was_in_item && new.first().is_some_and(|container| container.role == Role::Item)) {
                self.markdown.extend(["\n", self.prefix.trim_end()]);
            }
            self.markdown.push('\n');
        }
        let offset = self.markdown.len();
        self.markdown.push_str(&self.prefix);
        for container in new {
            self.markdown.push_str(&container.marker);
            self.prefix.push_str(container.indent);
        }
        self.begun = self.containers.len();
        self.last_was_in_item = self.containers.iter().any(|container| container.role != Role::Other);

        if self.prefix.is_empty() {
            self.markdown.push_str(block);
        } else {
            let mut lines = block.split('\n');
            self.markdown.extend(lines.next());
            for line in lines {
                let prefix = if line.is_empty() { self.prefix.trim_end() } else { &self.prefix };
                self.markdown.extend(["\n", prefix, line]);
                budget.spend(1 + self.containers.len() / 16);
                budget.check_room(self.markdown.len())?;
            }
        }
        budget.check_room(self.markdown.len())?;
        Ok(offset)
    }
}
