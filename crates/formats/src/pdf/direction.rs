//! Hebrew and Arabic are drawn from the left like everything else, and must be turned round to be read.

pub fn is_right_to_left(character: char) -> bool {
    matches!(character, '\u{590}'..='\u{8FF}') && !character.is_numeric()
}

fn is_left_to_right(character: char) -> bool {
    character.is_alphanumeric() && !is_right_to_left(character)
}

/// A line's characters in reading order. It runs the way of most of its letters.
pub fn logical(drawn: &str) -> String {
    let mut text: Vec<char> = drawn.chars().collect();
    if drawn.matches(is_right_to_left).count() > drawn.matches(is_left_to_right).count() {
        text.reverse();
        reverse_runs(&mut text, is_left_to_right, is_right_to_left);
    } else {
        reverse_runs(&mut text, is_right_to_left, is_left_to_right);
    }
    text.into_iter().collect()
}

/// Reverses each longest stretch that starts and ends `inside`, and holds nothing from `outside`.
fn reverse_runs(text: &mut [char], inside: fn(char) -> bool, outside: fn(char) -> bool) {
    for part in text.split_mut(|&it| outside(it)) {
        if let (Some(start), Some(end)) =
            (part.iter().position(|&it| inside(it)), part.iter().rposition(|&it| inside(it)))
        {
            part[start..=end].reverse();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_turned_round_and_numbers_are_not() {
        let backward = |text: &str| text.chars().rev().collect::<String>();
        let greeting = "שלום עולם";
        assert_eq!(logical(&format!(".v1.2 {}", backward(greeting))), format!("{greeting} v1.2."));
        assert_eq!(
            logical(&format!("They say {} to all", backward(greeting))),
            format!("They say {greeting} to all")
        );
    }
}
