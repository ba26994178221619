//! The 64-bit numbers that stand for texts in the database. Stored indexes depend on every one of them.

use wuzzy_text::{fold, plain};

/// FNV-1a, which will give the same answer in every later version of Rust.
pub fn key(text: &str) -> i64 {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    text.bytes().fold(0xcbf2_9ce4_8422_2325, step).cast_signed()
}

/// The same for titles that differ only in case, accents, spacing or punctuation.
pub(crate) fn title_key(title: &str) -> i64 {
    let letters =
        fold(title).replace(|letter: char| !letter.is_alphanumeric() && !matches!(letter, '+' | '#'), "");
    key(&letters)
}

/// The form in which a page is kept, and a phrase is looked for in it.
pub(crate) fn wording(markdown: &str) -> String {
    fold(&plain(markdown))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_fnv_1a() {
        assert_eq!(key("foobar").cast_unsigned(), 0x8594_4171_f739_67e8);
    }

    #[test]
    fn a_title_may_be_typed_loosely() {
        assert_eq!(title_key("Café: set-up — Acme"), title_key("cafe setup acme"));
        assert_eq!(title_key(wuzzy_text::name_of("Set-up | Guide - Acme")), title_key("setup"));
        assert_ne!(title_key("C++"), title_key("C"));
    }
}
