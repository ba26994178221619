//! What a crawler is spawned or configured with.

use serde::{Deserialize, Serialize};
use url::Url;
use wuzzy_ao_process::protocol::Source;
use wuzzy_ao_process::{Account, Handled, Message, refuse};

const DEFAULT_GATEWAY: &str = "https://arweave.net";
/// With the longest path, a relay request still fits in its tags.
const MAX_GATEWAY_BYTES: usize = 256;

/// A crawler's settings.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Settings {
    pub(crate) crawl_request_queue: Option<Account>,
    pub(crate) content_source: Source,
    pub(crate) gateway: Url,
}

impl Default for Settings {
    fn default() -> Self {
        let gateway = DEFAULT_GATEWAY.parse().expect("the default gateway is a URL");
        Self { crawl_request_queue: None, content_source: Source::Oracle, gateway }
    }
}

impl Settings {
    /// These settings, changed by whichever of their tags a message has.
    pub(crate) fn with_tags(&self, message: &Message) -> Handled<Self> {
        let gateway: Url = message.optional("Gateway")?.unwrap_or_else(|| self.gateway.clone());
        if !matches!(gateway.scheme(), "http" | "https") || gateway.as_str().len() > MAX_GATEWAY_BYTES {
            refuse!("Invalid Gateway: expected an http or https URL of at most {MAX_GATEWAY_BYTES} bytes");
        }
        Ok(Self {
            crawl_request_queue: message
                .link("Crawl-Request-Queue")?
                .or_else(|| self.crawl_request_queue.clone()),
            content_source: message.optional("Content-Source")?.unwrap_or(self.content_source),
            gateway,
        })
    }
}
