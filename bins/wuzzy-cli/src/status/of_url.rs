//! `status URL`: what became of one URL, and why.

use std::process::ExitCode;

use serde_json::json;
use wuzzy_retrieval::indexing;
use wuzzy_store::{
    outcomes::{self, Kind, Outcome},
    private, removals,
    status::{self, Interest},
};

use crate::{Context, place, wording::time};

pub async fn run(context: &Context, typed: &str) -> anyhow::Result<ExitCode> {
    let url = place::parse(typed)?;
    let conn = &mut context.db().await?.conn().await?;
    let (mut key, mut decided) = (url.clone(), outcomes::of_url(conn, url.as_str()).await?);
    if decided.is_none()
        && let Some(behind_login) = outcomes::of_url(conn, private::key_of(&url).as_str()).await?
    {
        (key, decided) = (private::key_of(&url), Some(behind_login));
    }
    // A removal outranks whatever a crawl last found.
    if !removals::among(conn, &[key.as_str()]).await?.is_empty() {
        let (url, reason) = (key.to_string(), Some(removals::REASON.to_owned()));
        let decided_at = decided.map_or_else(chrono::Utc::now, |decided| decided.decided_at);
        decided = Some(Outcome { url, outcome: Kind::Skipped, reason, moved_to: None, decided_at });
    }
    let Interest { held_by, mut queued_for } = status::interest_in(conn, key.as_str()).await?;
    // A URL that the patterns leave out stays in the queue, for a crawl that wants it.
    if decided.as_ref().is_some_and(|decided| decided.outcome == Kind::Skipped) {
        queued_for.clear();
    }
    let outcome = match &decided {
        Some(decided) => decided.outcome.as_str(),
        None if !held_by.is_empty() => "stored",
        None if !queued_for.is_empty() => "queued",
        None => "unknown",
    };
    let (reason, moved_to, decided_at) = match decided {
        Some(Outcome { reason, moved_to, decided_at, .. }) => (reason, moved_to, Some(decided_at)),
        None => ((outcome == "unknown").then(|| "no crawl has come across it".to_owned()), None, None),
    };
    let part = indexing::searchable_part(conn, key.as_str()).await?;
    let value = json!({
        "url": url, "outcome": outcome, "reason": reason, "movedTo": moved_to, "decidedAt": decided_at,
        "heldBy": held_by, "queuedFor": queued_for, "searchableBytes": part.map(|(bytes, _)| bytes),
    });
    let list = |slugs: &[String]| (!slugs.is_empty()).then(|| slugs.join(", "));
    let details = [
        ("reason", reason),
        ("leads to", moved_to),
        ("decided", decided_at.map(time)),
        ("held by", list(&held_by)),
        (
            "too large",
            part.map(|(bytes, all)| format!("searches find only the first {bytes} of its {all} bytes")),
        ),
        ("queued for", list(&queued_for)),
    ];
    let lines = details.into_iter().filter_map(|(label, text)| Some(format!("\n  {label:<11}{}", text?)));
    context.report(&value, || format!("{outcome} {url}{}", lines.collect::<String>()))?;
    Ok(ExitCode::SUCCESS)
}
