//! English words that say little about a topic. They are indexed like any other; queries leave them out.

/// Why a word is too common to search for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StopWord {
    /// Only holds a sentence together.
    Filler,
    /// Also a keyword of programming languages, so it matters in `while loop` or `not null`.
    Keyword,
}

/// Classifies a folded, unstemmed word.
#[rustfmt::skip]
pub(crate) fn stop_word(word: &str) -> Option<StopWord> {
    match word {
        "after" | "all" | "and" | "any" | "as" | "before" | "between" | "by" | "do" | "down" | "each" | "for"
        | "from" | "having" | "if" | "in" | "into" | "is" | "no" | "not" | "off" | "on" | "once" | "only" | "or"
        | "out" | "over" | "some" | "then" | "this" | "until" | "up" | "when" | "where" | "while" | "with"
            => Some(StopWord::Keyword),
        "a" | "about" | "above" | "again" | "against" | "am" | "an" | "are" | "at" | "be" | "because" | "been"
        | "being" | "below" | "both" | "but" | "can" | "could" | "did" | "does" | "doesn" | "doing" | "don"
        | "during" | "few" | "further" | "had" | "has" | "have" | "he" | "her" | "here" | "hers" | "him" | "his"
        | "how" | "i" | "isn" | "it" | "its" | "itself" | "just" | "me" | "more" | "most" | "my" | "nor" | "of"
        | "other" | "our" | "ours" | "own" | "s" | "same" | "she" | "should" | "so" | "such" | "t" | "than"
        | "that" | "the" | "their" | "theirs" | "them" | "themselves" | "there" | "these" | "they" | "those"
        | "through" | "to" | "too" | "under" | "very" | "was" | "we" | "were" | "what" | "which" | "who"
        | "whom" | "why" | "will" | "would" | "you" | "your" | "yours"
            => Some(StopWord::Filler),
        _ => None,
    }
}
