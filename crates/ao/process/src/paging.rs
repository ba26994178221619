//! Lists that are answered a page at a time, in order of key.

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::ops::Bound;

use crate::{Handled, Message, Outgoing};

const DEFAULT_LIMIT: usize = 100;
const MAX_LIMIT: usize = 1_000;

/// The entries of `map` whose keys come after `cursor`.
pub fn after<'a, K: Borrow<str> + Ord, V>(
    map: &'a BTreeMap<K, V>,
    cursor: &str,
) -> impl Iterator<Item = (&'a str, &'a V)> + use<'a, K, V> {
    map.range::<str, _>((Bound::Excluded(cursor), Bound::Unbounded)).map(|(key, value)| (key.borrow(), value))
}

/// The part of a list that a message's `Cursor` and `Limit` tags ask for.
pub struct Page<'a, V> {
    /// The entries, in order.
    pub items: Vec<&'a V>,
    next_cursor: Option<&'a str>,
    total: usize,
}

impl<'a, V> Page<'a, V> {
    /// Cuts the page out of those entries of `map` that are `wanted`.
    pub fn of<K: Borrow<str> + Ord>(
        map: &'a BTreeMap<K, V>,
        message: &Message,
        wanted: impl Fn(&V) -> bool,
    ) -> Handled<Self> {
        let limit =
            message.optional("Limit")?.filter(|&limit| limit > 0).unwrap_or(DEFAULT_LIMIT).min(MAX_LIMIT);
        let mut rest =
            after(map, message.tag("Cursor").unwrap_or_default()).filter(|(_, value)| wanted(value));
        let (keys, items): (Vec<_>, Vec<_>) = rest.by_ref().take(limit).unzip();
        let next_cursor = rest.next().and(keys.last().copied());
        Ok(Self { items, next_cursor, total: map.values().filter(|value| wanted(value)).count() })
    }

    /// Adds the tags `next_cursor`, `has_more` and `total` to a reply.
    pub fn describe(&self, reply: Outgoing) -> Outgoing {
        reply
            .maybe("next_cursor", self.next_cursor)
            .tag("has_more", self.next_cursor.is_some())
            .tag("total", self.total)
    }
}
