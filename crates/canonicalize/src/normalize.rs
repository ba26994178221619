//! Normalisation: NFC, line feeds only, no spaces at line ends, at most one blank line, trimmed.

use std::borrow::Cow;

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use crate::{bytes, js};

pub fn normalize(text: &str) -> String {
    let composed = compose(text);
    let text = js::trim(&composed);
    let mut out = String::with_capacity(text.len() + 1);
    let mut copied = 0;
    for end in js::line_ends(text) {
        if end.start < copied {
            continue;
        }
        out.push_str(text[copied..end.start].trim_end_matches([' ', '\t']));
        copied = end.end + usize::from(text[end.start..].starts_with("\r\n"));
        if end.len() > 1 {
            out.push_str(&text[end]);
        } else if !out.ends_with("\n\n") {
            out.push('\n');
        }
    }
    out.push_str(&text[copied..]);
    out
}

/// NFC. Nothing composes with a following ASCII character, so only the runs between them are examined.
fn compose(text: &str) -> Cow<'_, str> {
    let bytes = text.as_bytes();
    let mut out = String::new();
    let (mut copied, mut end) = (0, 0);
    while let Some(ascii) = bytes::position(&bytes[end..], |byte| !byte.is_ascii()) {
        let run = end + ascii;
        end = bytes[run..].iter().position(u8::is_ascii).map_or(bytes.len(), |length| run + length);
        if is_nfc_quick(text[run..end].chars()) != IsNormalized::Yes {
            // The ASCII letter before the run may be the base of its first mark.
            let start = run.saturating_sub(1);
            out.push_str(&text[copied..start]);
            out.extend(text[start..end].nfc());
            copied = end;
        }
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(out + &text[copied..]) }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn follows_javascript_on_spaces_and_line_ends() {
        for (text, normal) in [
            ("a \t\r\nb\rc", "a\nb\nc"),
            ("a\n \n\t\n\r\nb", "a\n\nb"),
            ("a \u{2028} b \u{2029}c — d", "a\u{2028} b\u{2029}c — d"),
            ("a\u{A0}\nb", "a\u{A0}\nb"),
            ("\u{FEFF}\u{A0}a\u{3000}", "a"),
            ("\u{85}a\u{200B}", "\u{85}a\u{200B}"),
            ("cafe\u{301} \u{1112}\u{1161}\u{11AB} \u{212B}", "café 한 Å"),
        ] {
            assert_eq!(normalize(text), normal, "{text:?}");
        }
    }

    const AWKWARD: &str = "[ae<= \t\r\n\u{A0}\u{85}\u{300}-\u{338}\u{1100}\u{1161}\u{11A8}\u{2000}\u{2028}\u{2029}\u{FEFF}é—]{0,80}";

    proptest! {
        #[test]
        fn is_idempotent(text in prop_oneof![AWKWARD, any::<String>()]) {
            let once = normalize(&text);
            prop_assert_eq!(normalize(&once), once);
        }

        #[test]
        fn composing_by_runs_equals_composing_the_whole(text in AWKWARD) {
            prop_assert_eq!(compose(&text), text.nfc().collect::<String>());
        }
    }
}
