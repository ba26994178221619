use serde::Serialize;
use wuzzy_crawl::CrawlConfig;
use wuzzy_settings::{SettingError, Vars};

/// Who runs the service, and how its crawler presents itself.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Operator {
    pub contact: Option<String>,
    user_agent: String,
    host_interval_ms: u128,
}

impl Operator {
    pub fn from_vars(vars: &Vars) -> Result<Self, SettingError> {
        let CrawlConfig { user_agent, host_interval, .. } = CrawlConfig::from_vars(vars)?;
        let contact = vars.text("WUZZY_CONTACT").map(str::to_owned);
        Ok(Self { contact, user_agent, host_interval_ms: host_interval.as_millis() })
    }
}
