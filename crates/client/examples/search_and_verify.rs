//! Pays for a search, buys the best page, and proves that the quoted passage was on it when it was crawled.
//!
//! ```sh
//! export WUZZY_URL=… X402_NETWORK=… BASE_RPC_URL=… EAS_ATTESTER=…
//! cargo run -p wuzzy-client --example search_and_verify -- "your question"
//! ```

use std::{error::Error, process::ExitCode};

use wuzzy_client::{Client, ClientConfig, Query, Verifier, Wanted};
use wuzzy_settings::Vars;

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let question = std::env::args().nth(1).ok_or("give a question as the argument")?;
    let vars = Vars::load()?;

    // The key is WUZZY_WALLET_KEY, or the one that `wuzzy-agent wallet` made. Whatever the service
    // asks, this program signs for five cents at most.
    let client = Client::new(ClientConfig { budget: "0.05".parse()?, ..ClientConfig::from_vars(&vars)? });

    // The verifier knows a node and the attester that you trust. It never hears from the service.
    let verifier = Verifier::from_vars(&vars)?;

    // One call is the whole x402 exchange: ask, get a 402, sign for the price, ask again.
    let found = client.search(&Query::new(question))?;
    let hit = found.value.results.first().ok_or("nothing matched")?;

    // `{:?}` escapes the text, which a stranger wrote and which could otherwise drive the terminal.
    println!("{:?} says {:?}", hit.url, hit.snippet);

    // The result's provenance is a receipt for the hash of a whole page. To prove the passage we need
    // that page, so we buy it by its hash, which works even if the site has changed since.
    let result = hit.evidence().ok_or("the result has no receipt")?;
    let hash = wuzzy_canonicalize::Hash(result.receipt.provenance.content_hash);
    let page = client.read(&Wanted::Snapshot(hash), None)?.value;

    // The chain vouches for the hash, the hash for the page, and the page for the passage.
    let finding = verifier.check(&[result, page.into()], false).remove(0);
    for detail in &finding.details {
        println!("- {}", detail.escape_debug());
    }
    println!("{} of the budget is left", client.budget().left());
    Ok(if finding.text_proved { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
