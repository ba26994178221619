//! The `verify` tool.

use anyhow::{Result, bail};
use wuzzy_client::{Evidence, Finding, Outcome};
use wuzzy_terminal::one_line;

use crate::{
    Backend, Bought, Place, arguments,
    reply::{self, Foreign},
    typed::{self, given},
    words,
};

/// Of each proved passage, enough for a model to tell which it is.
const SHOWN_BYTES: usize = 300;

pub async fn verify<B: Backend>(backend: &B, arguments: arguments::Verify) -> Result<String> {
    if arguments.live && B::PLACE == Place::Hosted {
        bail!("this server fetches no page for a caller; leave out live");
    }
    let Bought { value: findings, cost } = match (given(&arguments.receipt), given(&arguments.url)) {
        (Some(saved), _) => {
            let unreadable =
                |error| Foreign::new(error, "Give a whole result as JSON text, or a result's url.");
            Bought::free(backend.check(Evidence::all_in(&saved).map_err(unreadable)?, arguments.live).await?)
        }
        (None, Some(url)) => {
            backend
                .check_page(&typed::wanted(&url)?, given(&arguments.index).as_deref(), arguments.live)
                .await?
        }
        (None, None) => bail!("give the url of a result, or a receipt"),
    };
    let advice = match findings.iter().map(|finding| finding.outcome).max() {
        Some(Outcome::Holds) if findings.iter().all(|finding| finding.text_proved) => {
            "The text is proved. Other text of the page is not."
        }
        Some(Outcome::Holds) => "The receipt came with no text to prove.",
        Some(Outcome::Unproved) => {
            "The text has no proof yet. Read its whole page and verify again, or try later."
        }
        Some(Outcome::Unchecked) | None => {
            "Nothing was found wrong, but the check is incomplete. Try again later."
        }
        Some(Outcome::Unattested) => {
            "There is no proof yet. Once index_status counts it as attested, search again."
        }
        Some(Outcome::Changed) => "The page was attested, and its site now says something else.",
        Some(Outcome::Unwitnessed | Outcome::Revoked | Outcome::Disagrees) => {
            "Do not rely on this result, and tell the user."
        }
    };
    let caveat = match B::PLACE {
        Place::Local => "",
        Place::Hosted => " This is the service's own word; `prove` gives a file that anyone can check.",
    };
    let entries = Vec::from_iter(findings.iter().map(with_proved_text));
    Ok(format!("{} {advice} {cost}{caveat}\n{}", words::verdict(&findings), reply::listing(&entries, "\n").0))
}

fn with_proved_text(finding: &Finding) -> String {
    let proved = finding.proved.iter().map(|proved| words::cut(&one_line(&proved.text), SHOWN_BYTES));
    words::finding(finding) + &proved.map(|text| format!("\n  Proved: {text}")).collect::<String>()
}
