//! A crawl's report, for people.

use std::cmp::Reverse;

use wuzzy_pipeline::crawl::{Reason, ReasonKind, Report};

const MAX_CAUSES: usize = 3;

/// The counts, then each reason for what gave no page.
pub fn summary(report: &Report) -> String {
    let Report { created, changed, unchanged, skipped, failed, fresh, .. } = report;
    let counts = format!(
        "created {created}  changed {changed}  unchanged {unchanged}  skipped {skipped}  failed {failed}  fresh {fresh}"
    );
    with_details(counts, report)
}

/// Why the run stored nothing, on one line, if it did not.
pub fn why_empty(report: &Report) -> Option<String> {
    let cause = |reason: &Reason| format!("{}: {}", reason.example, reason.reason);
    let causes: Vec<String> = report.reasons.iter().take(MAX_CAUSES).map(cause).collect();
    (report.pages() == 0).then(|| match causes.is_empty() {
        true if report.remaining > 0 => "nothing was stored yet; the site has asked us to wait".to_owned(),
        true => "nothing was stored; the seeds led to no page".to_owned(),
        false => format!("nothing was stored. {}", causes.join(". ")),
    })
}

pub(super) fn with_details(counts: String, report: &Report) -> String {
    let mut reasons: Vec<&Reason> = report.reasons.iter().collect();
    reasons.sort_by_key(|reason| (label(reason.kind), Reverse(reason.count)));
    let mut lines = vec![counts];
    for Reason { kind, reason, count, example } in reasons {
        let more = if *count > 1 { ", …" } else { "" };
        lines.push(format!("{count:>7} {:<7}  {reason}  ({example}{more})", label(*kind)));
    }
    if report.held_back > 0 {
        let count = report.held_back;
        lines.push(format!(
            "{count} page(s) were held back; any stored text is kept, and they are asked for again."
        ));
    }
    if report.derived > 0 {
        let count = report.derived;
        lines
            .push(format!("{count} stored page(s) were read again from their captures, by WUZZY_PROCEDURE."));
    }
    if report.withdrawn > 0 {
        lines.push(format!("{} stored page(s) left search; their history is kept.", report.withdrawn));
    }
    if report.remaining > 0 {
        lines.push(format!("{} URL(s) are still queued; run the same command to go on.", report.remaining));
    }
    lines.join("\n")
}

fn label(kind: ReasonKind) -> &'static str {
    match kind {
        ReasonKind::Failed => "failed",
        ReasonKind::Note => "note",
        ReasonKind::Skipped => "skipped",
    }
}
