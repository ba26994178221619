//! React sends a late part of a page as a hidden element at its end, with a script that moves it into place.

use rustc_hash::FxHashMap;

use super::html_elements;
use crate::Error;
use crate::html::dom::{Dom, Kind, NodeId, Tag};

/// Makes the moves that those scripts would make.
pub fn put_in_place(dom: &mut Dom, html: &str) -> Result<(), Error> {
    if memchr::memmem::find(html.as_bytes(), b"$R").is_none() {
        return Ok(());
    }
    let scripts: Vec<String> =
        html_elements(dom, Tag::Script).map(|script| dom.text_content(script)).collect();
    let mut by_id = FxHashMap::default();
    for node in dom.descendants(NodeId::DOCUMENT) {
        if let Some(id) = dom.filled(node, "id") {
            by_id.entry(id.to_owned()).or_insert(node);
        }
    }
    for call in scripts.iter().flat_map(|script| script.split("$R").skip(1)).filter_map(Call::parse) {
        let (Some(&part), Some(&slot)) = (by_id.get(call.part), by_id.get(call.slot)) else { continue };
        let Some(parent) = dom[slot].parent.filter(|_| dom[slot].tag == Tag::Template) else { continue };
        let is_inside_part = dom.ancestors(slot).inspect(|_| dom.budget.spend(1)).any(|above| above == part);
        if part == slot || is_inside_part {
            continue;
        }
        while let Some(child) = dom[part].first_child {
            dom.budget.spend(1);
            dom.insert(parent, child, Some(slot));
        }
        if call.replaces_placeholder {
            remove_placeholder(dom, slot);
        }
        dom.detach(slot);
        dom.check()?;
    }
    Ok(())
}

struct Call<'a> {
    /// The id of the hidden element.
    part: &'a str,
    /// The id of the `<template>` that marks its place.
    slot: &'a str,
    replaces_placeholder: bool,
}

impl<'a> Call<'a> {
    /// Reads what follows the `$R` of `$RC("B:0","S:0")`, `$RR("B:0","S:0",…)` or `$RS("S:1","P:1")`.
    fn parse(text: &'a str) -> Option<Self> {
        let (name, arguments) = text.split_at_checked(1)?;
        let (first, rest) = arguments.strip_prefix("(\"")?.split_once('"')?;
        let (second, _) = rest.strip_prefix(",\"")?.split_once('"')?;
        match name {
            "C" | "R" => Some(Self { slot: first, part: second, replaces_placeholder: true }),
            "S" => Some(Self { part: first, slot: second, replaces_placeholder: false }),
            _ => None,
        }
    }
}

/// The placeholder runs from the slot to the `<!--/$-->` that closes it. Without that comment, nothing goes.
fn remove_placeholder(dom: &mut Dom, slot: NodeId) {
    let (mut placeholder, mut depth) = (Vec::new(), 0);
    let mut next = dom[slot].next;
    while let Some(node) = next {
        dom.budget.spend(1);
        match (dom[node].kind, dom.text(node)) {
            (Kind::Comment, "/$") if depth == 0 => {
                return placeholder.into_iter().for_each(|it| dom.detach(it));
            }
            (Kind::Comment, "/$") => depth -= 1,
            (Kind::Comment, text) if text.starts_with('$') => depth += 1,
            _ => {}
        }
        placeholder.push(node);
        next = dom[node].next;
    }
}
