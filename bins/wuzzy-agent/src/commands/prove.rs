use std::path::PathBuf;

use anyhow::ensure;
use url::Url;
use wuzzy_terminal::Output;

use crate::input;

#[derive(clap::Args)]
pub struct Prove {
    /// What `search --json` or `read --json` printed, a response of the API, or one result; `-` for stdin
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The words to prove, from one passage or page. White space and markup need not match
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    quote: String,
    /// The page to quote, if several have those words [default: the first]
    #[arg(long, value_parser = input::url)]
    url: Option<Url>,
}

impl Prove {
    pub fn run(self) -> anyhow::Result<()> {
        let mut evidence = input::evidence(&self.files)?;
        if let Some(url) = &self.url {
            evidence.retain(|result| result.receipt.url == url.as_str());
            ensure!(!evidence.is_empty(), "no result here has the url {url}; give it as the result has it");
        }
        // The file is JSON, whether or not --json is given.
        Ok(Output { json: true }.report(&wuzzy_client::prove(&evidence, &self.quote)?, String::new)?)
    }
}
