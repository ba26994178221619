//! Removes the differences that a reader ignores: case, accents, and wide or ligature forms.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::decompose_compatible;

/// Returns `text` in lower case and without accents, so that `Café` and `cafe` compare equal.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut folded = String::with_capacity(text.len());
    text.chars().for_each(|letter| push_folded(letter, &mut folded));
    // Kana and Hangul came apart with the accents, and are single characters to a reader.
    folded.nfc().collect()
}

/// Appends the folded, decomposed form of one character.
pub(crate) fn push_folded(letter: char, folded: &mut String) {
    if letter.is_ascii() {
        return folded.push(letter.to_ascii_lowercase());
    }
    decompose_compatible(letter, |part| {
        for lower in part.to_lowercase() {
            match lower {
                // Only these marks are accents. Those of other scripts are vowels, or change the consonant.
                '\u{300}'..='\u{36f}' => {}
                'ß' => folded.push_str("ss"),
                'æ' => folded.push_str("ae"),
                'œ' => folded.push_str("oe"),
                'ø' => folded.push('o'),
                'ł' => folded.push('l'),
                'đ' => folded.push('d'),
                'ı' => folded.push('i'),
                'ς' => folded.push('σ'),
                '‘' | '’' => folded.push('\''),
                '“' | '”' => folded.push('"'),
                '‐' => folded.push('-'),
                other => folded.push(other),
            }
        }
    });
}

#[cfg(test)]
mod tests {
    use super::fold;

    #[test]
    fn spellings_that_read_alike_fold_alike() {
        for (text, folded) in [
            ("Café", "cafe"),
            ("Cafe\u{301}", "cafe"),
            ("Straße", "strasse"),
            ("ＡＢＣ ﬁle", "abc file"),
            ("ﾃﾞﾌﾟﾛｲ", "デプロイ"),
            ("배포", "배포"),
            ("don’t", "don't"),
        ] {
            assert_eq!(fold(text), folded);
        }
    }
}
