//! Reads the `console` blocks of a page.

use std::sync::LazyLock;

use regex::Regex;

/// What a terminal would have shown as a passing bar, such as `Crawling: 2/3`.
static PROGRESS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^[A-Z][a-z]+ing\b.*[^.\n]\n").expect("a valid pattern"));

/// A command, and the output that the page shows for it.
#[derive(Debug)]
pub struct Step {
    pub command: String,
    pub shown: String,
    /// Whether the page goes on to show its exit code. Any other command must succeed.
    pub may_fail: bool,
}

/// A command follows `$ `, and goes on in the next line if it ends in a pipe or inside single quotes.
pub fn steps(page: &str) -> Vec<Step> {
    let blocks = page.split("```console\n").skip(1).filter_map(|rest| rest.split("```").next());
    let mut steps = Vec::<Step>::new();
    for line in blocks.flat_map(str::lines) {
        match (line.strip_prefix("$ "), steps.last_mut()) {
            (Some(command), last) => {
                if let Some(last) = last {
                    last.may_fail = command == "echo $?";
                }
                steps.push(Step { command: command.to_owned(), shown: String::new(), may_fail: false });
            }
            (None, Some(step)) if step.is_unfinished() => step.command += &format!("\n{line}"),
            (None, Some(step)) => step.shown += &format!("{line}\n"),
            (None, None) => panic!("a console block starts with {line:?}, which is no command"),
        }
    }
    steps
}

impl Step {
    fn is_unfinished(&self) -> bool {
        self.command.ends_with('|') || self.command.matches('\'').count() % 2 == 1
    }

    /// Whether the page shows `printed`. A line of only `…` stands for any lines, and any other `…` for part of one.
    pub fn shows(&self, printed: &str) -> bool {
        let pattern = self.shown.lines().map(|line| match line {
            "…" => r"(.*\n)*".to_owned(),
            _ => regex::escape(line).replace('…', ".*") + r"\n",
        });
        // A background job may go on printing.
        let end = if self.command.ends_with('&') { "" } else { "$" };
        let pattern =
            Regex::new(&format!("^{}{end}", String::from_iter(pattern))).expect("the text is escaped");
        pattern.is_match(&PROGRESS.replace_all(printed, ""))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_ellipsis_and_progress_may_differ() {
        let steps = steps("```sh\n$ no\n```\n```console\n$ a |\n  b\n…\ncost … (ETH)\n$ echo $?\n1\n```\n");
        assert_eq!(Vec::from_iter(steps.iter().map(|step| &step.command)), ["a |\n  b", "echo $?"]);
        assert!(steps[0].may_fail && !steps[1].may_fail);
        for (printed, expected) in [
            ("cost 2 (ETH)\n", true),
            ("one\ntwo\ncost 2 (ETH)\nCrawling: 0/1\n", true),
            ("cost 2 (ETH)\nNothing was sent.\n", false),
            ("cost 2\n3 (ETH)\n", false),
            ("cost 2 ETH\n", false),
            ("", false),
        ] {
            assert_eq!(steps[0].shows(printed), expected, "{printed:?}");
        }
    }
}
