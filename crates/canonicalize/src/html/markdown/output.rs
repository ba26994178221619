//! One buffer for the markdown of every open element, so that nesting alone copies nothing.

use crate::html::budget::Budget;
use crate::{Error, js};

const BLANK_LINE: &str = "\n\n";

/// The markdown of a node, or of an element's children so far. Its text is at the end of the buffer,
/// without the line feeds at its edges, which are only counted: joining two pieces merges them.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    /// Where the previous piece's text ends. Any bytes from here to `start` are a separator in waiting.
    gap: usize,
    start: usize,
    /// Line feeds before the text, or all of them if there is no text.
    leading: usize,
    trailing: usize,
}

pub struct Output<'a> {
    buffer: String,
    scratch: String,
    budget: &'a Budget,
}

impl<'a> Output<'a> {
    pub fn new(capacity: usize, budget: &'a Budget) -> Self {
        Self { buffer: String::with_capacity(capacity), scratch: String::new(), budget }
    }

    pub fn check(&self) -> Result<(), Error> {
        self.budget.check_room(self.buffer.len())
    }

    /// Whether the buffer could take this many more bytes. If not, the next check fails.
    pub fn afford(&self, bytes: usize) -> bool {
        self.budget.check_room(self.buffer.len() + bytes).inspect_err(|_| self.budget.exhaust()).is_ok()
    }

    pub fn into_string(self) -> String {
        self.buffer
    }

    pub fn begin(&self) -> Piece {
        Piece { gap: self.buffer.len(), start: self.buffer.len(), leading: 0, trailing: 0 }
    }

    /// Begins a piece that will probably follow a blank line, which is written now so that it need not
    /// be inserted later.
    pub fn begin_block(&mut self, previous: &Piece) -> Piece {
        let gap = self.buffer.len();
        if gap > previous.start {
            self.buffer.push_str(BLANK_LINE);
        }
        Piece { gap, ..self.begin() }
    }

    /// A new piece holding whatever `write` appends.
    pub fn write(&mut self, write: impl FnOnce(&mut String)) -> Piece {
        let piece = self.begin();
        write(&mut self.buffer);
        self.settle(piece)
    }

    /// The text of the newest piece, without the line feeds at its edges.
    pub fn text(&self, piece: &Piece) -> &str {
        &self.buffer[piece.start..]
    }

    /// Replaces the newest piece with what `write` makes of its whole text.
    pub fn rewrite(&mut self, piece: Piece, write: impl FnOnce(&str, &mut String)) -> Piece {
        self.scratch.clear();
        self.scratch.extend(std::iter::repeat_n('\n', piece.leading));
        self.scratch.push_str(&self.buffer[piece.start..]);
        self.scratch.extend(std::iter::repeat_n('\n', piece.trailing));
        self.buffer.truncate(piece.start);
        write(&self.scratch, &mut self.buffer);
        self.budget.spend_bytes(self.scratch.len() + self.buffer.len() - piece.start);
        self.settle(piece)
    }

    /// Trims the newest piece. What it lost in front is left for [`Self::surround`] to overwrite, which
    /// must follow.
    pub fn trim(&mut self, piece: Piece) -> Piece {
        let untrimmed = self.text(&piece).len();
        self.buffer.truncate(piece.start + self.text(&piece).trim_end_matches(js::is_space).len());
        let kept = self.text(&piece).trim_start_matches(js::is_space).len();
        self.budget.spend(untrimmed - kept);
        Piece { gap: piece.gap, start: self.buffer.len() - kept, leading: 0, trailing: 0 }
    }

    /// Puts `before` in front of the newest piece, and whatever `after` writes behind it.
    pub fn surround(&mut self, piece: Piece, before: &str, after: impl FnOnce(&mut String)) -> Piece {
        self.buffer.extend(std::iter::repeat_n('\n', piece.trailing));
        self.scratch.clear();
        self.scratch.extend(before.chars().chain(std::iter::repeat_n('\n', piece.leading)));
        if self.scratch.len() != piece.start - piece.gap {
            self.budget.spend_bytes(self.text(&piece).len());
        }
        if !self.scratch.is_empty() || piece.start > piece.gap {
            self.buffer.replace_range(piece.gap..piece.start, &self.scratch);
        }
        after(&mut self.buffer);
        self.settle(Piece { start: piece.gap, ..piece })
    }

    /// Adds line feeds before and after the newest piece.
    pub fn pad(&self, mut piece: Piece, before: usize, after: usize) -> Piece {
        piece.leading += before;
        *(if self.text(&piece).is_empty() { &mut piece.leading } else { &mut piece.trailing }) += after;
        piece
    }

    /// Moves the line feeds at the edges of freshly written text into the counts.
    fn settle(&mut self, piece: Piece) -> Piece {
        let is_line_feed = |&byte: &u8| byte == b'\n';
        let leading = self.text(&piece).bytes().take_while(is_line_feed).count();
        if leading > 0 {
            self.budget.spend_bytes(self.text(&piece).len());
            self.buffer.drain(piece.start..piece.start + leading);
        }
        let trailing = self.text(&piece).bytes().rev().take_while(is_line_feed).count();
        self.buffer.truncate(self.buffer.len() - trailing);
        Piece { leading, trailing, ..piece }
    }

    /// Appends the newest piece to the one before it, with as many line feeds between them as the more
    /// demanding asks for, up to two.
    pub fn join(&mut self, first: &mut Piece, second: Piece) {
        let first_is_empty = second.gap == first.start;
        let edge = if first_is_empty { &mut first.leading } else { &mut first.trailing };
        *edge = second.leading.max(*edge).min(BLANK_LINE.len());
        if self.text(&second).is_empty() {
            return self.buffer.truncate(second.gap);
        }
        let separator = &BLANK_LINE[..first.trailing];
        if separator.len() != second.start - second.gap {
            self.budget.spend_bytes(self.text(&second).len());
            self.buffer.replace_range(second.gap..second.start, separator);
        }
        first.trailing = second.trailing;
    }
}
