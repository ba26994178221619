use std::time::Duration;

const LONGEST: Duration = Duration::from_secs(3653 * 24 * 60 * 60);

/// Text that is not an interval. The message names the cure.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not an interval from a second to ten years; write it like 30m, 12h, 1d or 2w")]
pub struct IntervalError(String);

/// Reads a length of time such as `1d`, `2w` or `12 hours`, in whole seconds.
pub fn parse_interval(text: &str) -> Result<Duration, IntervalError> {
    let whole = humantime::parse_duration(text.trim()).map(|length| Duration::from_secs(length.as_secs()));
    (whole.ok().filter(|length| !length.is_zero() && *length <= LONGEST))
        .ok_or_else(|| IntervalError(text.chars().take(40).collect()))
}

/// Writes an interval in its largest whole unit, as [`parse_interval`] reads it.
pub fn format_interval(interval: Duration) -> String {
    let seconds = interval.as_secs();
    let units = [(604_800, 'w'), (86_400, 'd'), (3600, 'h'), (60, 'm')];
    let (size, unit) = units.into_iter().find(|(size, _)| seconds.is_multiple_of(*size)).unwrap_or((1, 's'));
    format!("{}{unit}", seconds / size)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_are_read_as_people_write_them() {
        for (typed, clean) in
            [("1d", "1d"), (" 14 days ", "2w"), ("1d 12h", "36h"), ("30m", "30m"), ("90s", "90s")]
        {
            assert_eq!(parse_interval(typed).map(format_interval), Ok(clean.to_owned()));
        }
    }

    #[test]
    fn what_is_no_interval_is_refused() {
        for typed in ["", "7", "0d", "-1d", "5ms", "daily", "11y", "99999999999999999999w"] {
            assert!(parse_interval(typed).is_err(), "{typed}");
        }
    }
}
