use wuzzy_client::{Hit, Query, Wanted};
use wuzzy_terminal::one_line;

use crate::{Context, input, words};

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
            format!("{hits}{}{more} {}", words::tally(found), words::cost(answer.paid))
        })?)
    }
}

fn describe((rank, hit): (u64, &Hit)) -> String {
    let lines = [one_line(&hit.url), one_line(&hit.snippet), words::receipt(hit.provenance.as_ref())];
    format!("{rank}. {}\n   {}\n\n", words::title(hit), lines.join("\n   "))
}

#[derive(clap::Args)]
pub struct Read {
    /// The page's URL, or a result's contentHash for exactly that snapshot
    #[arg(value_name = "URL", value_parser = input::wanted)]
    page: Wanted,
    /// An index's slug or id [default: the global index]
    #[arg(long)]
    index: Option<String>,
}

impl Read {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let answer = context.client()?.read(&self.page, self.index.as_deref())?;
        let page = &answer.value;
        context.report(&answer, || page.markdown.clone())?;
        if !context.output.json {
            // On stderr, so that stdout can be saved as the page.
            let (url, receipt) = (one_line(&page.url), words::receipt(Some(&page.provenance)));
            context.bars.note(&format!("\n{url}\n{receipt}\n{}", words::cost(answer.paid)));
        }
        Ok(())
    }
}
