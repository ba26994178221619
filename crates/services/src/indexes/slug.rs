//! Slugs. An unlisted index's slug is its only lock, so it cannot be guessed or collided with.

use uuid::Uuid;

const LONGEST_STEM: usize = 40;

/// The name in lower case, with each run of other characters as one `-`.
pub fn stem(name: &str) -> String {
    let name = name.to_ascii_lowercase();
    let words: Vec<_> =
        name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let mut stem = words.join("-");
    stem.truncate(LONGEST_STEM);
    match stem.trim_end_matches('-') {
        "" => "index".to_owned(),
        // It would be read as an id, and could stand in for a deleted index.
        stem if Uuid::parse_str(stem).is_ok() => format!("index-{stem}"),
        stem => stem.to_owned(),
    }
}

/// The stem and 128 random bits.
pub fn unguessable(name: &str) -> String {
    format!("{}-{:032x}", stem(name), rand::random::<u128>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_becomes_a_stem() {
        let id = "8d679bf6-26c1-48c1-9b0f-b951db568d07";
        for (name, expected) in [
            ("Account Abstraction", "account-abstraction"),
            ("  C++ & <Rust>! ", "c-rust"),
            ("文档", "index"),
            (&format!("{} b", "a".repeat(39)), &"a".repeat(39)),
            (id, &format!("index-{id}")),
        ] {
            assert_eq!(stem(name), expected);
        }
    }
}
