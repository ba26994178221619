//! Writes a description's markdown, and counts the work against the limits.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rustc_hash::FxHashSet;
use serde_json::Value;
use wuzzy_canonicalize::{Anchor, Draft, MAX_BODY_BYTES};

use crate::Error;
use crate::markdown::{code_span, one_line};

const MAX_STEPS: usize = 20_000_000;
const MAX_REFERENCE_CHAIN: usize = 16;
const LONGEST_ANCHOR: usize = 400;
const NOT_IN_ANCHORS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'/');

pub struct Writer<'a> {
    pub root: &'a Value,
    /// The schemas that a reference has led to, in this section and in any.
    pub shown_here: FxHashSet<*const Value>,
    pub shown: FxHashSet<*const Value>,
    markdown: String,
    anchors: Vec<Anchor>,
    section_start: usize,
    is_in_list: bool,
    steps: usize,
}

impl<'a> Writer<'a> {
    pub fn new(root: &'a Value) -> Self {
        let (shown_here, shown, markdown, anchors) = Default::default();
        Self { root, shown_here, shown, markdown, anchors, section_start: 0, is_in_list: false, steps: 0 }
    }

    pub fn finish(self, title: Option<String>) -> Draft {
        Draft { title, markdown: self.markdown, anchors: self.anchors }
    }

    /// What an object's `$ref` leads to, if that is in this file.
    pub fn target(&self, object: &Value) -> Option<&'a Value> {
        let pointer = object["$ref"].as_str()?.strip_prefix('#')?;
        self.root.pointer(&percent_decode_str(pointer).decode_utf8_lossy())
    }

    pub fn resolve(&self, object: &'a Value) -> &'a Value {
        let chain = std::iter::successors(Some(object), |object| self.target(object));
        chain.take(1 + MAX_REFERENCE_CHAIN).last().unwrap_or(object)
    }

    pub fn section_bytes(&self) -> usize {
        self.markdown.len() - self.section_start
    }

    pub fn step(&mut self) -> Result<(), Error> {
        self.steps += 1;
        if self.steps > MAX_STEPS || self.markdown.len() > 2 * MAX_BODY_BYTES {
            Err(Error::TooComplex)
        } else {
            Ok(())
        }
    }

    pub fn heading(&mut self, level: usize, text: &str, anchor: &str) -> Result<(), Error> {
        let line = one_line(&format!("{} {text}", "#".repeat(level)));
        self.block(&line)?;
        self.section_start = self.markdown.len() - line.len();
        self.shown_here.clear();
        let name = utf8_percent_encode(anchor, NOT_IN_ANCHORS).to_string();
        if (1..=LONGEST_ANCHOR).contains(&name.len()) {
            self.anchors.push(Anchor { offset: self.section_start, name });
        }
        Ok(())
    }

    pub fn block(&mut self, text: &str) -> Result<(), Error> {
        self.push(text, false)
    }

    /// "Label: `one`, `another`", unless there is no value.
    pub fn labelled<'v>(
        &mut self,
        label: &str,
        values: impl IntoIterator<Item = Cow<'v, str>>,
    ) -> Result<(), Error> {
        let values = values.into_iter().map(|value| one_line(&value)).filter(|value| !value.is_empty());
        let list = values.map(|value| code_span(&value)).collect::<Vec<_>>().join(", ");
        if list.is_empty() { Ok(()) } else { self.block(&format!("{label}: {list}")) }
    }

    /// The author's own markdown, kept inside its section: headings move down, and an open fence is closed.
    pub fn description(&mut self, text: &str) -> Result<(), Error> {
        let (mut lines, mut open_fence) = (Vec::new(), None);
        let text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\0', "\u{FFFD}");
        for line in text.trim().split('\n').map(str::trim_end) {
            let (start, words) = (line.trim_start(), line.trim_start_matches('#'));
            let fence = ['`', '~'].into_iter().find_map(|mark| {
                let info = start.trim_start_matches(mark);
                (start.len() - info.len() >= 3 && !info.contains('`'))
                    .then(|| &start[..start.len() - info.len()])
            });
            let level = line.len() - words.len();
            let is_heading = open_fence.is_none() && (1..=6).contains(&level) && words.starts_with(' ');
            lines.push(if is_heading { "#".repeat((level + 2).min(6)) + words } else { line.to_owned() });
            open_fence = match open_fence {
                Some(open) if fence == Some(start) && start.starts_with(open) => None,
                _ => open_fence.or(fence),
            };
        }
        lines.extend(open_fence.map(str::to_owned));
        self.block(&lines.join("\n"))
    }

    /// "- label (fact, fact): description"
    pub fn item(
        &mut self,
        level: usize,
        label: &str,
        facts: &[String],
        description: &str,
    ) -> Result<(), Error> {
        let facts = if facts.is_empty() { String::new() } else { format!(" ({})", facts.join(", ")) };
        let colon = if description.trim().is_empty() { "" } else { ": " };
        let text = one_line(&format!("{label}{facts}{colon}{description}"));
        self.push(&format!("{}- {text}", "  ".repeat(level)), true)
    }

    fn push(&mut self, text: &str, is_item: bool) -> Result<(), Error> {
        if !text.is_empty() {
            if !self.markdown.is_empty() {
                self.markdown.push_str(if is_item && self.is_in_list { "\n" } else { "\n\n" });
            }
            self.markdown.push_str(text);
            self.is_in_list = is_item;
        }
        self.step()
    }
}
