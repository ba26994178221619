//! A schema, as an item with its properties nested below it.

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::{entries, field, items, text_of, writer::Writer};
use crate::{Error, markdown::code_span};

/// A section this long follows no more references, but for those of its parameters and bodies themselves.
const FULL_SECTION_BYTES: usize = 16 << 10;
const DEEPEST_REFERENCE: usize = 12;
const DEEPEST_KIND: usize = 3;
const FACTS: [&str; 22] = [
    "format",
    "nullable",
    "deprecated",
    "readOnly",
    "writeOnly",
    "enum",
    "const",
    "default",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "pattern",
    "minItems",
    "maxItems",
    "uniqueItems",
    "discriminator",
    "example",
    "examples",
];

impl<'a> Writer<'a> {
    /// `owner` is the parameter or body that has the schema, and whose own words come first.
    pub fn schema(
        &mut self,
        level: usize,
        label: &str,
        schema: &'a Value,
        owner: Option<&'a Value>,
        notes: Vec<String>,
    ) -> Result<(), Error> {
        self.headline(level, label, schema, owner, notes)?;
        self.members(level + 1, 0, schema)
    }

    /// A section for each named schema that no earlier section has shown.
    pub fn other_schemas(&mut self, named: impl Iterator<Item = (&'a str, &'a Value)>) -> Result<(), Error> {
        for (name, schema) in named {
            if self.shown.insert(schema) {
                self.heading(2, &format!("Schema {name}"), &format!("schema/{name}"))?;
                self.shown_here.insert(schema);
                self.schema(0, &code_span(name), schema, None, Vec::new())?;
            }
        }
        Ok(())
    }

    fn headline(
        &mut self,
        level: usize,
        label: &str,
        schema: &'a Value,
        owner: Option<&'a Value>,
        notes: Vec<String>,
    ) -> Result<(), Error> {
        let mut parts = Vec::from_iter(owner);
        parts.extend(self.parts(schema)?);
        let description = parts.iter().map(|part| field(part, "description")).find(|text| !text.is_empty());
        // An array of choices, or a choice that may be null, has its facts one step further in.
        let inner = parts.iter().flat_map(|part| part.get("items").or_else(|| only_variant(part)));
        parts.extend(Vec::from_iter(inner.map(|inner| self.resolve(inner))));
        let kind = Some(self.kind(schema, 0)?).filter(|kind| !kind.is_empty());
        let all = Vec::from_iter(kind.into_iter().chain(notes).chain(facts(&parts, &FACTS)));
        self.item(level, label, &all, &description.unwrap_or_default())
    }

    /// The schema, and all that its `$ref` and `allOf` add to it, each once.
    fn parts(&mut self, schema: &'a Value) -> Result<Vec<&'a Value>, Error> {
        let (mut parts, mut seen, mut pending) =
            (Vec::new(), FxHashSet::<*const Value>::default(), vec![schema]);
        while let Some(part) = pending.pop() {
            self.step()?;
            if seen.insert(part) {
                parts.push(part);
                pending.extend(items(&part["allOf"]).rev().chain(self.target(part)));
            }
        }
        Ok(parts)
    }

    /// Such as "string or null", or "array of `Pet`".
    fn kind(&mut self, schema: &'a Value, depth: usize) -> Result<String, Error> {
        self.step()?;
        let mut each = |schemas: Vec<&'a Value>, word| -> Result<String, Error> {
            let within = schemas.into_iter().filter(|_| depth < DEEPEST_KIND);
            let mut kinds = within.map(|it| self.kind(it, depth + 1)).collect::<Result<Vec<_>, _>>()?;
            kinds.retain(|kind| !kind.is_empty());
            kinds.dedup();
            Ok(kinds.join(word))
        };
        Ok(if let Some(reference) = schema["$ref"].as_str() {
            code_span(
                reference.strip_prefix('#').and_then(|local| local.rsplit('/').next()).unwrap_or(reference),
            )
        } else if let Some(item) = schema.get("items") {
            format!("array of {}", each(vec![item], "")?).trim_end_matches(" of ").to_owned()
        } else if variants(schema).next().is_some() {
            each(variants(schema).collect(), " or ")?
        } else if schema["allOf"].is_array() {
            each(items(&schema["allOf"]).collect(), " and ")?
        } else if let Some(types) = schema["type"].as_array() {
            Vec::from_iter(types.iter().map(text_of)).join(" or ")
        } else {
            field(schema, "type").into_owned()
        })
    }

    /// The items below a schema's own. `depth` counts the schemas around it.
    fn members(&mut self, level: usize, depth: usize, schema: &'a Value) -> Result<(), Error> {
        let parts = self.parts(schema)?;
        if parts.iter().any(|part| self.target(part).is_some()) {
            let has_room =
                depth == 0 || depth <= DEEPEST_REFERENCE && self.section_bytes() < FULL_SECTION_BYTES;
            if !has_room || self.target(schema).is_some_and(|target| !self.shown_here.insert(target)) {
                return Ok(());
            }
            self.shown.extend(parts.iter().map(|part| std::ptr::from_ref(*part)));
        }
        let required: FxHashSet<&str> =
            parts.iter().flat_map(|part| items(&part["required"])).filter_map(Value::as_str).collect();
        for part in parts {
            let named =
                entries(&part["properties"]).map(|(name, it)| (code_span(name), it, required.contains(name)));
            let others = Some(&part["additionalProperties"]).filter(|it| it.is_object());
            let only = only_variant(part);
            let says_more = |it: &&Value| only.is_none() && entries(it).any(|(key, _)| key != "type");
            let unnamed = (others.into_iter().map(|it| ("Any other key", it)))
                .chain(variants(part).filter(says_more).map(|it| ("Either", it)));
            for (label, member, is_required) in
                named.chain(unnamed.map(|(label, it)| (label.to_owned(), it, false)))
            {
                self.headline(
                    level,
                    &label,
                    member,
                    None,
                    Vec::from_iter(is_required.then(|| "required".to_owned())),
                )?;
                self.members(level + 1, depth + 1, member)?;
            }
            for inner in part.get("items").into_iter().chain(only) {
                // A body that is an array of something shows that thing, however full the section is.
                let is_plain_array = depth == 0 && std::ptr::eq(part, schema);
                self.members(level, depth + usize::from(!is_plain_array), inner)?;
            }
        }
        Ok(())
    }
}

fn variants(schema: &Value) -> impl Iterator<Item = &Value> {
    items(&schema["oneOf"]).chain(items(&schema["anyOf"]))
}

fn only_variant(schema: &Value) -> Option<&Value> {
    let mut others = variants(schema).filter(|variant| variant["type"] != "null");
    others.next().filter(|_| others.next().is_none())
}

/// What the first of `parts` that has each key says of it.
pub fn facts(parts: &[&Value], keys: &[&str]) -> Vec<String> {
    let shown = |value: &Value| {
        code_span(&if value == "" || value.is_null() { value.to_string().into() } else { text_of(value) })
    };
    let fact = |&key: &&str| match (key, parts.iter().find_map(|part| part.get(key))?) {
        ("enum" | "examples", Value::Array(values)) => {
            Some(format!("{key} {}", Vec::from_iter(values.iter().map(shown)).join(" | ")))
        }
        ("examples", _) => None,
        ("default" | "const" | "example" | "value", value) => Some(format!("{key} {}", shown(value))),
        (_, Value::Bool(is_so)) => is_so.then(|| key.to_owned()),
        (_, value) => Some(format!("{key} {}", shown(value))),
    };
    keys.iter().filter_map(fact).collect()
}
