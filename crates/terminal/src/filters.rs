/// The flags that narrow a search, the same in every program.
#[derive(clap::Args)]
pub struct Filters {
    /// Only pages on this host; may be repeated
    #[arg(long, value_name = "HOST")]
    pub include_host: Vec<String>,
    /// No pages on this host; may be repeated
    #[arg(long, value_name = "HOST")]
    pub exclude_host: Vec<String>,
    /// Only pages whose URL starts with this
    #[arg(long, value_name = "URL")]
    pub url_prefix: Option<String>,
    /// Only content fetched after this date or RFC 3339 time
    #[arg(long, value_name = "TIME")]
    pub fetched_after: Option<String>,
    /// Only pages that hold this text; may be repeated
    #[arg(long, value_name = "TEXT")]
    pub phrase: Vec<String>,
}
