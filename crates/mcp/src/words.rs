//! Answers in words, for people and models alike. A service's text is kept to the line that it is put on.

use std::collections::HashMap;

use url::Url;
use wuzzy_api_types::{ChangeKind, CoveredSite, Section};
use wuzzy_client::{
    Catalog, Finding, Hit, IndexStatus, Outcome, Paid, Passage, Results, Source, Stage, Wallet,
};
use wuzzy_eas::Provenance;
use wuzzy_terminal::one_line;

pub const PUBLIC_ONLY: &str = "Only what is public is shown: to sign in, WUZZY_URL must be the address that the service gives in /llms.txt.";

/// `count(2, "page")` is "2 pages".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// At most `limit` bytes of `text`, with `…` for a cut.
pub fn cut(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.to_owned();
    }
    format!("{}…", &text[..text.floor_char_boundary(limit.saturating_sub('…'.len_utf8()))])
}

pub fn cost(paid: Option<Paid>) -> String {
    match paid {
        None => "Free.".to_owned(),
        Some(Paid { amount, network, transaction }) => {
            let transaction = transaction.map(|hash| format!(", transaction {hash:#x}")).unwrap_or_default();
            format!("Paid {amount} on {network}{transaction}.")
        }
    }
}

pub fn tally(found: &Results) -> String {
    match (found.results.len(), found.weak) {
        (0, _) => "Nothing matched.".to_owned(),
        (number, true) => format!("{}, but no good match.", count(number, "result")),
        (number, false) => format!("{}.", count(number, "result")),
    }
}

pub fn title(hit: &Hit) -> String {
    cut(&one_line(hit.title.as_deref().unwrap_or("Untitled")), 200)
}

pub fn correction(found: &Results) -> Option<String> {
    found
        .corrected_query
        .as_ref()
        .map(|query| format!("Searched instead for: {}", cut(&one_line(query), 300)))
}

/// The URL of a passage's section, or else of its page.
pub fn link(url: &str, passage: Option<&Passage>) -> String {
    let to_section = || {
        let mut url = Url::parse(url).ok()?;
        url.set_fragment(Some(passage?.anchor.as_ref()?));
        Some(String::from(url))
    };
    cut(&one_line(&to_section().unwrap_or_else(|| url.to_owned())), wuzzy_crawl::MAX_URL_BYTES)
}

/// A passage's headings and link. Where the link cannot lead to it, its offset does.
pub fn place(url: &str, passage: &Passage) -> String {
    let headings = cut(&one_line(&passage.headings.join(" › ")), 400);
    let offset =
        if passage.anchor.is_some() { String::new() } else { format!(" (offset {})", passage.start) };
    format!("{headings}\n{}{offset}", link(url, Some(passage))).trim_start().to_owned()
}

/// A line for each section, indented by its depth. A name that is not unique comes with its anchor or offset.
pub fn outline(sections: &[Section]) -> Vec<String> {
    let mut uses = HashMap::<_, usize>::new();
    sections.iter().for_each(|section| *uses.entry(&section.name).or_default() += 1);
    let mut outer_ends = Vec::new();
    let line = |Section { name, anchor, start, end, .. }: &Section| {
        outer_ends.retain(|outer_end| outer_end > start);
        let indent = "  ".repeat(outer_ends.len());
        outer_ends.push(*end);
        let which = match anchor {
            _ if uses[name] == 1 => String::new(),
            Some(anchor) => format!(", #{}", cut(&one_line(anchor), 200)),
            None => format!(", offset {start}"),
        };
        format!("{indent}{} ({} B{which})", one_line(name), end - start)
    };
    sections.iter().map(line).collect()
}

/// What a receipt claims. Only `verify` says whether it is true.
pub fn receipt(provenance: Option<&Provenance>) -> String {
    let Some(Provenance { fetched_at, attestation_uid, .. }) = provenance else { return "no receipt".into() };
    match attestation_uid {
        Some(uid) => format!("fetched {fetched_at}, attestation {uid:#x}"),
        None => format!("fetched {fetched_at}, not attested"),
    }
}

pub fn catalog(catalog: &Catalog, wallet: Option<Wallet>) -> Vec<String> {
    let me = wallet.map(|wallet| wallet.to_string());
    let line = |index: &wuzzy_client::Index| {
        let marks = [
            (me.as_ref() == Some(&index.owner), " [yours]"),
            (index.shared, " [shared with you]"),
            (index.visibility != "listed", " [unlisted]"),
            (index.read_policy != "open", " [allowlist]"),
        ];
        let marks: String = marks.iter().filter(|(applies, _)| *applies).map(|(_, mark)| *mark).collect();
        format!("{}{marks}: {}", one_line(&index.slug), one_line(&index.name))
    };
    catalog.indexes.iter().map(line).collect()
}

pub fn status(status: &IndexStatus) -> Vec<String> {
    let IndexStatus { index, pages, attestations, pending, failed, failures, allowlist, .. } = status;
    let stage = match status.status {
        Stage::Pending => "pending",
        Stage::Crawling => "crawling",
        Stage::Ready if status.is_empty() => "empty",
        Stage::Ready => "ready",
    };
    let mut lines = vec![
        format!("Index {} ({}) is {stage}.", one_line(&index.slug), one_line(&index.name)),
        format!(
            "{}, {attestations} attested, {pending} pending, {failed} failed.",
            count(*pages as usize, "page")
        ),
    ];
    lines.extend(status.balance.map(|pages| format!("Balance: {}.", count(pages as usize, "page"))));
    lines.extend(status.sources.iter().map(source));
    lines.extend(status.stop_reason.iter().map(|reason| one_line(&format!("Stopped: {reason}."))));
    lines.extend(allowlist.iter().map(|wallets| {
        match &wallets[..] {
            _ if status.unguarded => {
                "This service checks no wallet, so anyone who reaches it and has the slug may read the index."
                    .to_owned()
            }
            [] => "Only its owner may read it.".to_owned(),
            _ => one_line(&format!("Its owner may read it, and {}.", wallets.join(", "))),
        }
    }));
    lines.extend(
        failures.iter().map(|failure| one_line(&format!("Failed: {} ({})", failure.url, failure.reason))),
    );
    lines.extend(status.public_only.then(|| PUBLIC_ONLY.to_owned()));
    lines
}

fn source(source: &Source) -> String {
    let schedule = match (&source.refresh_every, &source.next_run_at) {
        (Some(every), Some(next)) => format!("checked every {every}, next at {next}"),
        (Some(every), None) => format!("checked every {every}"),
        (None, _) => "no schedule".to_owned(),
    };
    one_line(&format!("Site: {} ({schedule})", source.url))
}

pub fn site(CoveredSite { url_prefix, version, title, pages, last_fetched_at, .. }: &CoveredSite) -> String {
    let title = title.as_ref().map(|title| format!(" ({})", cut(title, 80))).unwrap_or_default();
    let version = version.as_ref().map(|version| format!("version {version}, ")).unwrap_or_default();
    let (pages, day) =
        (count(*pages as usize, "page"), last_fetched_at.split('T').next().unwrap_or_default());
    one_line(&format!("{url_prefix}{title}: {version}{pages}, fetched {day}"))
}

pub fn change(kind: ChangeKind) -> &'static str {
    match kind {
        ChangeKind::Added => "Added",
        ChangeKind::Changed => "Changed",
        ChangeKind::Removed => "Removed",
    }
}

pub fn finding(finding: &Finding) -> String {
    let label = match finding.outcome {
        Outcome::Holds => "HOLDS",
        Outcome::Unchecked => "UNCHECKED",
        Outcome::Unproved => "UNPROVED",
        Outcome::Unwitnessed => "UNWITNESSED",
        Outcome::Unattested => "UNATTESTED",
        Outcome::Changed => "CHANGED",
        Outcome::Revoked => "REVOKED",
        Outcome::Disagrees => "DISAGREES",
    };
    let details: String = finding.details.iter().map(|detail| format!("\n  {}", one_line(detail))).collect();
    format!("{label} {}{details}", one_line(&finding.url))
}

pub fn verdict(findings: &[Finding]) -> String {
    let holding = findings.iter().filter(|finding| finding.outcome == Outcome::Holds).count();
    format!("{holding} of {} passed.", count(findings.len(), "result"))
}
