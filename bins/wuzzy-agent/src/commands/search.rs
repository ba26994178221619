use wuzzy_client::{Hit, Query};
use wuzzy_terminal::one_line;

use crate::{Context, words};

#[derive(clap::Args)]
pub struct Search {
    /// What to look for
    #[arg(required = true)]
    query: Vec<String>,
    #[command(flatten)]
    request: Query,
}

impl Search {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let request = Query { query: self.query.join(" "), ..self.request };
        let answer = context.client()?.search(&request)?;
        let (found, skipped) = (&answer.value, u64::from(request.offset.unwrap_or(0)));
        Ok(context.report(&answer, || {
            let hits: String = (skipped + 1..).zip(&found.results).map(describe).collect();
            let next = skipped + found.results.len() as u64;
            let more = if found.has_more { format!(" --offset {next} gives more.") } else { String::new() };
            let correction = words::correction(found).map(|line| line + "\n\n").unwrap_or_default();
            format!("{correction}{hits}{}{more} {}", words::tally(found), words::cost(answer.paid))
        })?)
    }
}

fn describe((rank, hit): (u64, &Hit)) -> String {
    let lines = [
        words::link(&hit.url, hit.passage.as_ref()),
        one_line(&hit.snippet),
        words::receipt(hit.provenance.as_ref()),
    ];
    format!("{rank}. {}\n   {}\n\n", words::title(hit), lines.join("\n   "))
}
