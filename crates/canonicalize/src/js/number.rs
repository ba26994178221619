//! JavaScript's conversions between text and numbers.

/// `Number(text)`.
pub fn number(text: &str) -> f64 {
    let text = super::trim(text);
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    match text.as_bytes() {
        [] => 0.0,
        [b'0', b'x' | b'X', ..] => integer(&text[2..], 16),
        [b'0', b'o' | b'O', ..] => integer(&text[2..], 8),
        [b'0', b'b' | b'B', ..] => integer(&text[2..], 2),
        // Rust would also take `inf`, `nan` and `infinity` in any case.
        _ if unsigned != "Infinity" && unsigned.starts_with(char::is_alphabetic) => f64::NAN,
        _ => text.parse().unwrap_or(f64::NAN),
    }
}

fn integer(digits: &str, radix: u32) -> f64 {
    if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
        return f64::NAN;
    }
    // Digits past the first 128 bits only scale the result and break ties in its rounding.
    let (mut top, mut scale) = (0_u128, 1.0);
    for digit in digits.chars().filter_map(|digit| digit.to_digit(radix)) {
        match top.checked_mul(radix.into()) {
            Some(shifted) => top = shifted | u128::from(digit),
            None => (top, scale) = (top | u128::from(digit != 0), scale * f64::from(radix)),
        }
    }
    top as f64 * scale
}

/// `parseInt(text, 10)`, with `None` for NaN.
pub fn parse_int(text: &str) -> Option<f64> {
    let text = super::trim(text);
    let rest = text.strip_prefix(['+', '-']).unwrap_or(text).trim_start_matches(|c: char| c.is_ascii_digit());
    text[..text.len() - rest.len()].parse().ok()
}

/// `String(number)`.
pub fn number_to_string(number: f64) -> String {
    match number.abs() {
        0.0 => "0".to_owned(),
        f64::INFINITY => if number < 0.0 { "-Infinity" } else { "Infinity" }.to_owned(),
        1e21.. => format!("{number:e}").replace('e', "e+"),
        ..1e-6 => format!("{number:e}"),
        _ => number.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_round_trip_as_in_javascript() {
        for (text, shown) in [
            (" 7\n", "7"),
            (" ", "0"),
            ("-0", "0"),
            ("x", "NaN"),
            ("inf", "NaN"),
            ("-Infinity", "-Infinity"),
            ("0x10", "16"),
            ("-0x10", "NaN"),
            ("0b11", "3"),
            ("2.50", "2.5"),
            (".5e1", "5"),
            ("1e21", "1e+21"),
            ("123456789012345678901", "123456789012345680000"),
            ("0.00000012", "1.2e-7"),
            ("0xffffffffffffffffffffffffffffffffff", "8.711228593176025e+40"),
        ] {
            assert_eq!(number_to_string(number(text)), shown, "{text:?}");
        }
    }

    #[test]
    fn integers_stop_at_the_first_other_character() {
        assert_eq!([" -12px", "3.9", "+", "x1"].map(parse_int), [Some(-12.0), Some(3.0), None, None]);
    }
}
