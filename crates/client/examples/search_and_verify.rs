//! Pays for a search, and proves that the best passage was on its page when that was crawled.
//!
//! ```sh
//! export WUZZY_URL=… X402_NETWORK=… BASE_RPC_URL=… EAS_ATTESTER=…
//! cargo run -p wuzzy-client --example search_and_verify -- "your question"
//! ```

use std::{error::Error, process::ExitCode};

use wuzzy_client::{Client, ClientConfig, Query, Verifier, prove};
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

    // The result's provenance is a receipt for its page, and each passage has a proof that ties it to that page.
    let evidence = [hit.evidence().ok_or("the result has no receipt")?];
    let finding = verifier.check(&evidence, false).remove(0);
    for detail in &finding.details {
        println!("- {}", detail.escape_debug());
    }

    // To convince someone else, give them a file with just the words that matter.
    if let Some(first_line) = finding.proved.first().and_then(|proved| proved.text.lines().next()) {
        let file = serde_json::to_string(&prove(&evidence, first_line)?)?;
        println!("{first_line:?} is proved by a file of {} bytes", file.len());
    }
    println!("{} of the budget is left", client.budget().left());
    Ok(if finding.text_proved { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
