//! Decoding the pieces of markup that do not stand for themselves, with html5ever's tokenizer.

use std::cell::RefCell;

use html5ever::tokenizer::states::{RawKind, State};
use html5ever::tokenizer::{BufferQueue, Token, TokenSink, TokenSinkResult, Tokenizer, TokenizerOpts};

use super::quirks::is_quirky;

/// The references that serialisers write. They are most of all references, and need no tokenizer.
const COMMON: [(&str, char); 6] =
    [("&lt;", '<'), ("&gt;", '>'), ("&amp;", '&'), ("&quot;", '"'), ("&nbsp;", '\u{A0}'), ("&#39;", '\'')];

/// Appends text with its character references resolved and U+0000 replaced.
pub fn text(source: &str, out: &mut String) {
    let rest = common_references(source, out);
    if !rest.is_empty() {
        tokenize(rest, State::RawData(RawKind::Rcdata), |token| {
            if let Token::CharacterTokens(text) = token {
                out.push_str(&text);
            }
        });
    }
}

/// Like [`text`] for an attribute's value, where `&copy=1` is no reference.
pub fn attribute_value(source: &str, out: &mut String) {
    let rest = common_references(source, out);
    if !rest.is_empty() {
        tokenize(&format!("<a a=\"{}\">", rest.replace('"', "&quot;")), State::Data, |token| {
            if let Token::TagToken(tag) = token {
                out.extend(tag.attrs.iter().map(|attribute| &*attribute.value));
            }
        });
    }
}

/// Whether a whole `<!doctype …>` asks for quirks mode.
pub fn doctype_is_quirky(source: &str) -> bool {
    let mut quirks = true;
    tokenize(source, State::Data, |token| {
        if let Token::DoctypeToken(doctype) = token {
            quirks = is_quirky(&doctype);
        }
    });
    quirks
}

/// Decodes as far as the first U+0000 or uncommon reference, and returns the rest.
fn common_references<'a>(mut source: &'a str, out: &mut String) -> &'a str {
    while let Some(at) = memchr::memchr2(b'&', 0, source.as_bytes()) {
        out.push_str(&source[..at]);
        source = &source[at..];
        let Some((reference, character)) = COMMON.iter().find(|(reference, _)| source.starts_with(reference))
        else {
            return source;
        };
        out.push(*character);
        source = &source[reference.len()..];
    }
    out.push_str(source);
    ""
}

struct Sink<F>(RefCell<F>);

impl<F: FnMut(Token)> TokenSink for Sink<F> {
    type Handle = ();

    fn process_token(&self, token: Token, _line: u64) -> TokenSinkResult<()> {
        self.0.borrow_mut()(token);
        TokenSinkResult::Continue
    }
}

fn tokenize(source: &str, state: State, receive: impl FnMut(Token)) {
    let options =
        TokenizerOpts { discard_bom: false, initial_state: Some(state), ..TokenizerOpts::default() };
    let tokenizer = Tokenizer::new(Sink(RefCell::new(receive)), options);
    let input = BufferQueue::default();
    input.push_back(source.into());
    // The sink never suspends the tokenizer, so one call reads everything.
    let _ = tokenizer.feed(&input);
    tokenizer.end();
}
