//! Reads YAML as the JSON that it stands for.

use rustc_hash::FxHashMap;
use saphyr_parser::{Event, Parser, ScalarStyle, StrInput};
use serde_json::{Map, Value};

use super::text_of;
use crate::{Error, markdown::one_line};

const MAX_DEPTH: usize = 128;
/// How much anchors and aliases may copy in all, where a value weighs its text and [`WEIGHT`] more.
const MAX_COPIED: usize = 128 << 20;
const WEIGHT: usize = 64;

struct Reader<'a> {
    events: Parser<'a, StrInput<'a>>,
    /// Each anchor's value and weight.
    anchors: FxHashMap<usize, (Value, usize)>,
    weight: usize,
    copied: usize,
}

/// The first document of a stream.
pub fn parse(text: &str) -> Result<Value, Error> {
    let mut reader =
        Reader { events: Parser::new_from_str(text), anchors: FxHashMap::default(), weight: 0, copied: 0 };
    Ok(reader.value(0)?.unwrap_or_default())
}

impl Reader<'_> {
    /// `None` at the end of a collection.
    fn value(&mut self, depth: usize) -> Result<Option<Value>, Error> {
        if depth > MAX_DEPTH {
            return Err(Error::TooComplex);
        }
        let Some(event) = self.events.next() else { return Ok(None) };
        let weight_before = self.weight;
        let (value, anchor) = match event.map_err(|error| Error::Malformed(one_line(&error.to_string())))?.0 {
            Event::StreamStart | Event::DocumentStart(_) => return self.value(depth),
            Event::Alias(anchor) => {
                let (value, weight) = self.anchors.get(&anchor).cloned().unwrap_or_default();
                self.count_copy(weight)?;
                self.weight += weight;
                return Ok(Some(value));
            }
            Event::Scalar(text, style, anchor, _) => {
                self.weight += text.len();
                (if style == ScalarStyle::Plain { plain(&text) } else { text.into() }, anchor)
            }
            Event::SequenceStart(anchor, _) => {
                (std::iter::from_fn(|| self.value(depth + 1).transpose()).collect::<Result<_, _>>()?, anchor)
            }
            Event::MappingStart(anchor, _) => (self.mapping(depth + 1)?.into(), anchor),
            _ => return Ok(None),
        };
        self.weight += WEIGHT;
        if anchor > 0 {
            self.count_copy(self.weight - weight_before)?;
            self.anchors.insert(anchor, (value.clone(), self.weight - weight_before));
        }
        Ok(Some(value))
    }

    fn mapping(&mut self, depth: usize) -> Result<Map<String, Value>, Error> {
        let mut map = Map::new();
        while let Some(key) = self.value(depth)? {
            let value = self.value(depth)?.unwrap_or_default();
            if key != "<<" {
                map.insert(text_of(&key).into_owned(), value);
                continue;
            }
            for merged in if let Value::Array(several) = value { several } else { vec![value] } {
                let Value::Object(entries) = merged else { continue };
                entries.into_iter().for_each(|(key, value)| _ = map.entry(key).or_insert(value));
            }
        }
        Ok(map)
    }

    fn count_copy(&mut self, weight: usize) -> Result<(), Error> {
        self.copied += weight;
        if self.copied > MAX_COPIED { Err(Error::TooComplex) } else { Ok(()) }
    }
}

/// A number only if that keeps its spelling, so that version 1.10 does not become 1.1.
fn plain(text: &str) -> Value {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => true.into(),
        "false" | "False" | "FALSE" => false.into(),
        _ => match text.parse::<serde_json::Number>() {
            Ok(number) if number.to_string() == text => number.into(),
            _ => text.into(),
        },
    }
}
