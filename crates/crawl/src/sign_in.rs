//! Recognises a site's sign-in forms and its links that sign out.

use url::Url;
use wuzzy_canonicalize::Format;

use crate::Download;

impl Download {
    /// Whether it is HTML with a field for a password.
    pub fn asks_for_password(&self) -> bool {
        let is_password = |rest: &str| rest.split('>').next().is_some_and(|tag| tag.contains("password"));
        self.format == Format::Html
            && String::from_utf8_lossy(&self.body)
                .to_ascii_lowercase()
                .split("<input")
                .skip(1)
                .any(is_password)
    }
}

/// Whether following a link would probably end the session.
pub fn is_sign_out(link: &Url) -> bool {
    let path_and_query = link[url::Position::BeforePath..].to_ascii_lowercase().replace(['-', '_'], "");
    (path_and_query.split(|c: char| !c.is_ascii_alphanumeric()))
        .any(|word| matches!(word, "logout" | "logoff" | "signout" | "userlogout"))
}
