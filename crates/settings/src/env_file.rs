//! The `.env` format: `NAME=value` lines, optional quotes, `#` comments.
//!
//! Nothing is expanded. The usual dotenv libraries read `X402_PRICE=$1.50` as the variable `$1`
//! followed by `.50`, which would silently change a price.

use crate::SettingError;

pub(crate) fn parse(text: &str) -> Result<Vec<(String, String)>, SettingError> {
    let mut settings = Vec::new();
    let mut rest = text.trim_start_matches('\u{feff}');
    loop {
        rest = rest.trim_start();
        if rest.is_empty() {
            return Ok(settings);
        }
        let (line, after_line) = split_line(rest);
        if line.starts_with('#') {
            rest = after_line;
            continue;
        }
        // The message never quotes the line, which may hold a key.
        let line_start = text.len() - rest.len();
        let fault = |problem: &str| {
            let number = text[..line_start].replace("\r\n", "\n").matches(['\r', '\n']).count() + 1;
            SettingError::new(format!(".env line {number}"), problem)
        };
        let (name, _) = line.split_once('=').ok_or_else(|| fault("write it as NAME=value"))?;
        let written = &rest[name.len() + 1..];
        let name = name.strip_prefix("export ").unwrap_or(name).trim();
        if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
            return Err(fault("a name has only letters, digits and _; write the line as NAME=value"));
        }
        let (value, after_value) = read_value(written).map_err(fault)?;
        settings.push((name.to_ascii_uppercase(), value.to_owned()));
        rest = after_value;
    }
}

fn split_line(text: &str) -> (&str, &str) {
    text.split_at(text.find(['\r', '\n']).unwrap_or(text.len()))
}

/// Text that was copied from a web page often has no-break spaces.
fn is_blank(c: char) -> bool {
    c.is_whitespace() && !matches!(c, '\r' | '\n')
}

/// A quoted value may span lines, as a PEM key does.
fn read_value(written: &str) -> Result<(&str, &str), &'static str> {
    let unpadded = written.trim_start_matches(is_blank);
    match unpadded.chars().next() {
        Some(quote @ ('"' | '\'')) => {
            let (value, after) = unpadded[1..].split_once(quote).ok_or("add the closing quote")?;
            let (tail, rest) = split_line(after);
            let tail = tail.trim();
            if tail.is_empty() || tail.starts_with('#') {
                Ok((value, rest))
            } else {
                Err("text follows the closing quote; put the whole value inside the quotes")
            }
        }
        Some('“' | '‘') => Err("the value has curly quotes; use straight quotes or none"),
        _ => {
            let (line, rest) = split_line(written);
            let comment =
                line.match_indices('#').map(|(at, _)| at).find(|&at| line[..at].ends_with(is_blank));
            Ok((&line[..comment.unwrap_or(line.len())], rest))
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::Vars;

    fn value_of_a(text: &str) -> Option<String> {
        Vars::from_iter(super::parse(text).unwrap()).text("A").map(str::to_owned)
    }

    #[test]
    fn reads_files_as_people_save_them() {
        for text in [
            "A=b c",
            "\u{feff}A=b c\r\nB=2\r\n",
            "# note\rA=b c\rB=2",
            "  export A = b c  # note",
            "a='b c' # note",
            "A=b c\u{a0}# note",
            "A\u{a0}=\u{a0}\"b c\"",
            "A=old\n\nA=\"b c\"\n",
        ] {
            assert_eq!(value_of_a(text).as_deref(), Some("b c"), "{text:?}");
        }
    }

    #[test]
    fn values_stay_as_written() {
        assert_eq!(value_of_a("A=$1.50").unwrap(), "$1.50");
        assert_eq!(value_of_a(r"A=C:\new#1=2").unwrap(), r"C:\new#1=2");
        assert_eq!(value_of_a("A=\"one\ntwo\"\nB=2").unwrap(), "one\ntwo");
        assert_eq!(value_of_a("A= # unset\nB=2"), None);
    }

    #[test]
    fn a_fault_names_its_line_and_hides_its_text() {
        for text in ["A=1\r\nsecret", "A=1\nB=\"secret", "\nB=“secret”", "\nB='x' secret", "\nB: secret=="]
        {
            let message = super::parse(text).unwrap_err().to_string();
            assert!(message.starts_with(".env line 2: ") && !message.contains("secret"), "{message}");
        }
    }
}
