//! JavaScript's notions of white space and length, which the procedure inherits.

/// Whether `\s` matches `c`. Unlike Rust's white space, this has U+FEFF and lacks U+0085.
pub fn is_space(c: char) -> bool {
    match c {
        '\t'..='\r' | ' ' => true,
        '\0'..='\u{9F}' => false,
        _ => c == '\u{FEFF}' || c.is_whitespace(),
    }
}

/// Whether multiline `^` and `$` match beside `c`, and `.` does not match it.
pub fn is_line_end(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{2028}' | '\u{2029}')
}

/// `String.prototype.trim`.
pub fn trim(text: &str) -> &str {
    text.trim_matches(is_space)
}

/// `String.prototype.length`, which counts UTF-16 units.
pub fn length(text: &str) -> usize {
    if text.is_ascii() {
        return text.len();
    }
    text.bytes().map(|byte| usize::from(byte & 0xC0 != 0x80) + usize::from(byte >= 0xF0)).sum()
}
