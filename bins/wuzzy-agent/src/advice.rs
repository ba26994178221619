//! What to do about a failed call: a person can change settings, and a model can only ask one to.

use anyhow::anyhow;
use wuzzy_client::{Error, QuoteError};
use wuzzy_mcp::reply;

/// Adds the cure to a client's error.
pub fn for_person(error: anyhow::Error) -> anyhow::Error {
    match error.downcast_ref().and_then(cure) {
        Some(cure) => anyhow!("{error}; {cure}"),
        None => error,
    }
}

/// `None` where the message holds its own cure.
fn cure(error: &Error) -> Option<&'static str> {
    Some(match error {
        Error::Unreachable { .. } => "start one with `wuzzy-cli up`, or set WUZZY_URL to a running service",
        _ if is_wrong_address(error) => "set WUZZY_URL to the API's own address",
        Error::Quote(QuoteError::ForeignSignIn) => "its /llms.txt gives the one to set as WUZZY_URL",
        Error::WrongPage => "do not trust this service's text",
        Error::NotAReference(_) => "`wuzzy-agent indexes` lists them",
        Error::Quote(QuoteError::NoOffer(_)) => "X402_NETWORK can be base or base-sepolia",
        Error::NoWallet => "run `wuzzy-agent wallet` and fund it, or set WUZZY_WALLET_KEY",
        Error::OverMaxPrice { .. } => "to pay it, raise --max-price",
        Error::OverBudget { .. } => "to pay it, raise --budget",
        Error::Declined { .. } => "answer y, or pass --yes to pay within --max-price and --budget",
        Error::PaymentRefused { .. } => "`wuzzy-agent wallet` shows the balance",
        Error::InDoubt { .. } => {
            "run the same command again, which resends this payment and cannot pay twice"
        }
        Error::Refused { status: 409, said } if said.contains("forfeit") => "here that is --forfeit",
        Error::Journal { .. } => "set WUZZY_HOME to a writable folder",
        _ => return None,
    })
}

/// Whether something other than Wuzzy's API has answered. Its own 404s name the index or page that is missing.
fn is_wrong_address(error: &Error) -> bool {
    match error {
        Error::Refused { status: 404, said } => !said.contains("index"),
        Error::Refused { status, .. } => matches!(status, 405 | 501),
        _ => matches!(error, Error::Redirected { .. } | Error::Unreadable { .. }),
    }
}

/// Why a model's tool call failed, and what it should do next.
pub fn for_model(failure: &anyhow::Error) -> String {
    let Some(error) = failure.downcast_ref::<Error>() else { return reply::failure(failure) };
    let (cause, advice) = (wuzzy_terminal::describe(failure), next_step(error));
    match error.quotes_service() {
        true => reply::foreign_failure(&cause, &advice),
        false => format!("The call failed: {cause}. {advice}"),
    }
}

fn next_step(error: &Error) -> String {
    match error {
        _ if is_wrong_address(error) => return for_the_user(error),
        Error::InDoubt { .. } => {
            "Call this tool again with exactly the same arguments. That resends this payment and cannot pay twice."
        }
        Error::OverBudget { .. } => {
            "Do not retry. Work with what you have, or ask the user to restart this server with a higher --budget. \
             list_indexes, index_status and verify are free."
        }
        Error::OverMaxPrice { .. } => {
            "Do not retry as is. Commission fewer pages, or ask the user to run `wuzzy-agent commission` and \
             confirm the price, or to restart this server with a higher --max-price."
        }
        Error::Refused { status, .. } => reply::after_refusal(*status),
        Error::NotAReference(_) => "Take an index from list_indexes.",
        _ => return for_the_user(error),
    }
    .to_owned()
}

fn for_the_user(error: &Error) -> String {
    let cure = cure(error).map(|cure| format!(" The cure: {cure}.")).unwrap_or_default();
    format!(
        "Do not retry until the user has put this right; a new wallet or setting needs a restart of this server.{cure}"
    )
}
