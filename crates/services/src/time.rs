//! Times as requests give them.

use chrono::{DateTime, Datelike, NaiveDate, NaiveTime, TimeDelta, Utc};

use crate::ServiceError;

/// The time in a request's `field`.
pub(crate) fn parse_time(field: &str, text: &str, now: DateTime<Utc>) -> Result<DateTime<Utc>, ServiceError> {
    let text = text.trim();
    let day = || Some(text.parse::<NaiveDate>().ok()?.and_time(NaiveTime::MIN).and_utc());
    let ago =
        || now.checked_sub_signed(TimeDelta::from_std(wuzzy_settings::parse_interval(text).ok()?).ok()?);
    let problem = |what| ServiceError::invalid(format!("{field}: {:?} {what}", wuzzy_net::quote(text)));
    match text.parse().ok().or_else(day).or_else(ago) {
        None => {
            Err(problem("is not a time such as 2027-01-31T12:00:00Z, a date, or how long ago, such as 7d"))
        }
        Some(since) if since > now + TimeDelta::days(1) => Err(problem("is in the future")),
        Some(since) if since.year() < 1970 => Ok(DateTime::UNIX_EPOCH),
        Some(since) => Ok(since),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn since_is_a_time_a_date_or_an_age() {
        let now = "2027-01-10T12:00:00Z".parse().unwrap();
        let since = |text| {
            parse_time("since", text, now).map(|time| time.to_rfc3339()).map_err(|error| error.message)
        };
        assert_eq!(since("2027-01-03T14:00:00+02:00").unwrap(), "2027-01-03T12:00:00+00:00");
        assert_eq!(since(" 2027-01-03 ").unwrap(), "2027-01-03T00:00:00+00:00");
        assert_eq!(since("7d").unwrap(), "2027-01-03T12:00:00+00:00");
        assert_eq!(since("0001-01-01").unwrap(), "1970-01-01T00:00:00+00:00");
        assert!(since("last week").unwrap_err().contains("such as 7d"));
        assert!(since("2072-01-03").unwrap_err().contains("future"));
    }
}
