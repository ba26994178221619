//! A paid answer, and the smaller form in which the ledger keeps it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A response that a payment bought.
#[derive(Debug, Clone)]
pub struct Answer {
    pub status: u16,
    pub json: Vec<u8>,
    /// Each with the bytes of `json` that it takes up, in order.
    excerpts: Vec<(Range<usize>, Source)>,
}

/// A string of an answer that is a snapshot's markdown, a part of that, or its capture.
#[derive(Debug, Clone, Copy)]
pub struct Excerpt<'a> {
    pub text: &'a str,
    pub snapshot_id: i64,
    /// The byte of the markdown at which it starts.
    pub start: usize,
    /// It is the whole capture, in base64.
    pub is_capture: bool,
}

/// Bytes of a snapshot's markdown, or its capture.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Source {
    pub snapshot_id: i64,
    pub start: usize,
    pub length: usize,
    #[serde(default)]
    pub is_capture: bool,
}

/// A JSON string that was cut out of a stored answer.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Cut {
    /// Where it goes in the stored JSON.
    pub at: usize,
    #[serde(flatten)]
    pub source: Source,
}

/// An answer without the texts that snapshots hold. Snapshots never change, so it can be put together again.
pub(crate) struct StoredAnswer {
    pub status: i16,
    pub json: Vec<u8>,
    pub excerpts: Vec<Cut>,
}

impl Answer {
    pub fn new(status: u16, json: Vec<u8>) -> Self {
        Self { status, json, excerpts: Vec::new() }
    }

    /// Lets the ledger keep a reference in place of this text. Mark excerpts in the order in which the answer has them.
    pub fn mark(&mut self, Excerpt { text, snapshot_id, start, is_capture }: Excerpt) {
        let written = serde_json::to_vec(text).expect("a string is valid JSON");
        let after = self.excerpts.last().map_or(0, |(place, _)| place.end);
        if let Some(found) = memchr::memmem::find(&self.json[after..], &written) {
            let place = after + found..after + found + written.len();
            self.excerpts.push((place, Source { snapshot_id, start, length: text.len(), is_capture }));
        }
    }

    pub(crate) fn to_stored(&self) -> StoredAnswer {
        let (mut json, mut excerpts, mut copied) = (Vec::new(), Vec::new(), 0);
        for (place, source) in &self.excerpts {
            json.extend_from_slice(&self.json[copied..place.start]);
            excerpts.push(Cut { at: json.len(), source: *source });
            copied = place.end;
        }
        json.extend_from_slice(&self.json[copied..]);
        StoredAnswer { status: self.status.cast_signed(), json, excerpts }
    }
}

impl StoredAnswer {
    /// The answer as it was first sent, given the text of each excerpt. `None` if one is no longer whole.
    pub fn restore(self, texts: Vec<Vec<u8>>) -> Option<Answer> {
        let size = self.json.len() + texts.iter().map(Vec::len).sum::<usize>();
        // Escapes add a little to the texts.
        let (mut json, mut copied, mut texts) = (Vec::with_capacity(size + size / 8), 0, texts.into_iter());
        for Cut { at, source } in self.excerpts {
            let text = texts.next().filter(|text| text.len() == source.length)?;
            json.extend_from_slice(self.json.get(copied..at)?);
            serde_json::to_writer(&mut json, str::from_utf8(&text).ok()?).ok()?;
            copied = at;
        }
        json.extend_from_slice(&self.json[copied..]);
        Some(Answer::new(self.status.cast_unsigned(), json))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const PAGE: &str = "# Héron\n\n\"Grey\"\0 \\ birds";

    fn answer() -> Answer {
        let body = json!({"a": PAGE, "b": "not from a page", "c": &PAGE[2..8], "d": PAGE});
        let mut answer = Answer::new(200, body.to_string().into_bytes());
        for (text, start) in [(PAGE, 0), (&PAGE[2..8], 2), ("in no string", 0), (PAGE, 0)] {
            answer.mark(Excerpt { text, snapshot_id: 7, start, is_capture: false });
        }
        answer
    }

    fn texts(stored: &StoredAnswer, page: &str) -> Vec<Vec<u8>> {
        let text = |Source { start, length, .. }| page.bytes().skip(start).take(length).collect();
        stored.excerpts.iter().map(|excerpt| text(excerpt.source)).collect()
    }

    #[test]
    fn an_answer_comes_back_byte_for_byte_from_its_snapshots() {
        let stored = answer().to_stored();
        assert_eq!(stored.json, br#"{"a":,"b":"not from a page","c":,"d":}"#);
        let texts = texts(&stored, PAGE);
        assert_eq!(stored.restore(texts).unwrap().json, answer().json);
    }

    #[test]
    fn an_answer_whose_text_is_gone_is_not_sent_in_part() {
        let stored = answer().to_stored();
        let erased = texts(&stored, "");
        assert!(stored.restore(erased).is_none());
        assert!(answer().to_stored().restore(Vec::new()).is_none());
    }
}
