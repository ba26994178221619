use std::{collections::BTreeMap, fmt::Display, io::ErrorKind, ops::RangeInclusive, str::FromStr};

use url::Url;

use crate::{SettingError, env_file};

/// Settings by name. It has no `Debug`, because some are keys.
#[derive(Clone, Default)]
pub struct Vars(BTreeMap<String, String>);

impl Vars {
    /// The process environment, over the `.env` of the working folder.
    pub fn load() -> Result<Self, SettingError> {
        let from_file = match std::fs::read_to_string(".env") {
            Ok(text) => env_file::parse(&text)?,
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            // Python projects often keep a virtual environment under this name.
            Err(error) if error.kind() == ErrorKind::IsADirectory => Vec::new(),
            Err(error) => {
                return Err(SettingError::new(".env", format!("{error}; save it as readable UTF-8 text")));
            }
        };
        let from_environment = std::env::vars_os()
            .map(|(name, value)| (name.to_string_lossy().into_owned(), value.to_string_lossy().into_owned()));
        Ok(from_file.into_iter().chain(from_environment).collect())
    }

    /// A copy in which `name` is `value`.
    pub fn with(mut self, name: &str, value: impl Into<String>) -> Self {
        self.0.insert(name.to_owned(), value.into());
        self
    }

    /// Those whose names start with `prefix`.
    pub fn starting_with(&self, prefix: &str) -> Self {
        self.0.iter().filter(|(name, _)| name.starts_with(prefix)).collect()
    }

    /// The trimmed value. A blank, or the `<no value>` that deployment templates leave, counts as unset.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(|value| value.trim()).filter(|value| !matches!(*value, "" | "<no value>"))
    }

    /// A switch. Anything but a clear yes or no is an error, so that a typo opens nothing.
    pub fn flag(&self, name: &str, default: bool) -> Result<bool, SettingError> {
        let Some(value) = self.text(name) else { return Ok(default) };
        match value.to_ascii_lowercase().as_str() {
            "true" | "1" | "yes" | "on" => Ok(true),
            "false" | "0" | "no" | "off" => Ok(false),
            _ => Err(SettingError::new(name, format!("{value:?} is not a switch; use true or false"))),
        }
    }

    /// A number within `range`.
    pub fn number<T>(&self, name: &str, default: T, range: RangeInclusive<T>) -> Result<T, SettingError>
    where
        T: FromStr + PartialOrd + Display,
    {
        let Some(value) = self.text(name) else { return Ok(default) };
        value.parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
            let (least, most) = (range.start(), range.end());
            SettingError::new(name, format!("{value:?} will not do; use a number from {least} to {most}"))
        })
    }

    /// An http or https URL. The error leaves the value out, since such URLs often hold a key.
    pub fn url(&self, name: &str) -> Result<Option<Url>, SettingError> {
        let Some(value) = self.text(name) else { return Ok(None) };
        match Url::parse(value) {
            Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(Some(url)),
            _ => Err(SettingError::new(name, "not a web address; write it as https://host/path")),
        }
    }

    /// Any other type. Its parse error should name the cure.
    pub fn parse<T: FromStr<Err: Display>>(&self, name: &str) -> Result<Option<T>, SettingError> {
        let parsed = self.text(name).map(str::parse::<T>).transpose();
        parsed.map_err(|error| SettingError::new(name, error.to_string()))
    }
}

impl<N: Into<String>, V: Into<String>> FromIterator<(N, V)> for Vars {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(pairs: I) -> Self {
        Self(pairs.into_iter().map(|(name, value)| (name.into(), value.into())).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blank_and_template_leftovers_are_unset() {
        let vars = Vars::from_iter([("A", " "), ("B", "<no value>")]);
        assert_eq!((vars.text("A"), vars.text("B"), vars.text("C")), (None, None, None));
    }

    #[test]
    fn a_bad_value_names_the_setting_and_the_cure() {
        let vars = Vars::from_iter([("ON", "flase"), ("PORT", "70000"), ("RPC", "localhost:8545/secret")]);
        let messages = [
            vars.flag("ON", true).unwrap_err(),
            vars.number("PORT", 1u16, 0..=65535).unwrap_err(),
            vars.url("RPC").unwrap_err(),
        ];
        assert_eq!(
            messages.map(|error| error.to_string()),
            [
                "ON: \"flase\" is not a switch; use true or false",
                "PORT: \"70000\" will not do; use a number from 0 to 65535",
                "RPC: not a web address; write it as https://host/path",
            ]
        );
    }
}
