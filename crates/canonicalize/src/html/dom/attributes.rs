//! Attributes. Copies of an element share theirs, so a change writes a new list.

use super::{Dom, NodeId, Span};

#[derive(Clone, Copy, Debug)]
pub struct Attribute {
    /// In lower case.
    pub name: Span,
    pub value: Span,
}

/// A list of attributes in the tree's store.
#[derive(Clone, Copy, Debug, Default)]
pub struct Attributes {
    start: u32,
    end: u32,
}

impl Attributes {
    pub fn len(self) -> usize {
        (self.end - self.start) as usize
    }
}

impl Dom {
    /// An empty list, to which [`Self::push_attribute`] can add until another is begun.
    pub fn begin_attributes(&self) -> Attributes {
        let end = self.attributes.len() as u32;
        Attributes { start: end, end }
    }

    pub fn push_attribute(&mut self, list: &mut Attributes, attribute: Attribute) {
        self.attributes.push(attribute);
        list.end += 1;
    }

    pub fn list(&self, list: Attributes) -> &[Attribute] {
        &self.attributes[list.start as usize..list.end as usize]
    }

    pub fn attributes(&self, element: NodeId) -> &[Attribute] {
        self.list(self[element].attributes)
    }

    /// An element's attributes as names and values.
    pub fn pairs(&self, element: NodeId) -> impl Iterator<Item = (&str, &str)> {
        self.attributes(element).iter().map(|attribute| (&self[attribute.name], &self[attribute.value]))
    }

    #[inline]
    pub fn find_in(&self, list: Attributes, name: &str) -> Option<&str> {
        let named = |span: Span| span.len() == name.len() && self.bytes(span) == name.as_bytes();
        self.list(list).iter().find(|attribute| named(attribute.name)).map(|attribute| &self[attribute.value])
    }

    #[inline]
    pub fn attribute(&self, element: NodeId, name: &str) -> Option<&str> {
        self.find_in(self[element].attributes, name)
    }

    /// An attribute's value unless it is empty, which JavaScript treats as absent.
    #[inline]
    pub fn filled(&self, element: NodeId, name: &str) -> Option<&str> {
        self.attribute(element, name).filter(|value| !value.is_empty())
    }

    /// Whether two elements have the same attributes, in any order.
    pub fn same_attributes(&self, one: NodeId, other: NodeId) -> bool {
        let count = self.attributes(one).len();
        count == self.attributes(other).len()
            && self.pairs(one).all(|(name, value)| {
                self.budget.spend(count + value.len() / 16);
                self.attribute(other, name) == Some(value)
            })
    }

    pub fn set_attribute(&mut self, element: NodeId, name: &str, value: Span) {
        let mut change = self.begin_attributes();
        let name = self.store(name);
        self.push_attribute(&mut change, Attribute { name, value });
        self.set_attributes(element, change);
    }

    /// Overwrites the attributes that the element has, and adds the others.
    pub fn set_attributes(&mut self, element: NodeId, changes: Attributes) {
        let (old, mut list) = (self[element].attributes, self.begin_attributes());
        self.attributes.extend_from_within(old.start as usize..old.end as usize);
        list.end += old.end - old.start;
        self.budget.spend(old.len() * (1 + changes.len()));
        for index in changes.start..changes.end {
            let change = self.attributes[index as usize];
            let same_name = |old: &Attribute| self.bytes(old.name) == self.bytes(change.name);
            match self.list(old).iter().position(same_name) {
                Some(position) => self.attributes[list.start as usize + position] = change,
                None => self.push_attribute(&mut list, change),
            }
        }
        self[element].attributes = list;
        self.touch(element);
    }

    pub fn remove_attributes(&mut self, element: NodeId, unwanted: impl Fn(&[u8]) -> bool) {
        if !self.attributes(element).iter().any(|attribute| unwanted(self.bytes(attribute.name))) {
            return;
        }
        let (old, mut list) = (self[element].attributes, self.begin_attributes());
        for index in old.start..old.end {
            let attribute = self.attributes[index as usize];
            if !unwanted(self.bytes(attribute.name)) {
                self.push_attribute(&mut list, attribute);
            }
        }
        self[element].attributes = list;
        self.touch(element);
    }
}
