//! What differs between two texts.

use std::time::Duration;

use similar::TextDiff;

/// After this long the search for the shortest diff stops. What it gives is still right, but longer.
const PATIENCE: Duration = Duration::from_millis(200);
/// A paragraph of markdown is one line, with a blank one on either side.
const CONTEXT_LINES: usize = 2;

/// A unified diff of the texts' lines, with no header. It is empty if they are the same.
pub fn diff(old: &str, new: &str) -> String {
    let lines = TextDiff::configure().timeout(PATIENCE).diff_lines(old, new);
    lines.unified_diff().context_radius(CONTEXT_LINES).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_diff_has_the_changed_paragraph_and_its_neighbours() {
        let old = "# Plans\n\nFree.\n\nPro.\n\nStorage is unlimited.\n";
        assert_eq!(
            diff(old, &old.replace("unlimited", "tiny")),
            "@@ -5,3 +5,3 @@\n Pro.\n \n-Storage is unlimited.\n+Storage is tiny.\n"
        );
        assert_eq!(diff(old, old), "");
    }
}
