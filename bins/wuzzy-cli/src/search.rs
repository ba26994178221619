use std::process::ExitCode;

use anyhow::bail;
use wuzzy_api_types::{SearchRequest, SearchResponse, SearchResult};
use wuzzy_retrieval::{Searcher, ValidSearch};
use wuzzy_store::{manual, private};
use wuzzy_terminal::one_line;

use crate::Context;

#[derive(clap::Args)]
pub struct Arguments {
    /// Keywords, a question, or pasted text
    #[arg(required = true)]
    query: Vec<String>,
    #[command(flatten)]
    request: SearchRequest,
}

pub async fn run(context: &Context, arguments: Arguments) -> anyhow::Result<ExitCode> {
    let request = SearchRequest { query: arguments.query.join(" "), ..arguments.request };
    let search = ValidSearch::of(&request)?;
    let (mut config, embedder) = crate::embed::settings(&context.vars)?;
    config.mode = search.mode().unwrap_or(config.mode);

    let db = context.db().await?;
    let mut searched = Vec::new();
    for reference in request.references() {
        let conn = &mut db.conn().await?;
        match &private::owners_view(conn, reference).await?[..] {
            [] => bail!(
                "no index has the id or slug {:?}; leave --index out for the global one",
                reference.unwrap_or_default()
            ),
            [index] => searched.push(manual::stand_in(conn, index.clone()).await?),
            halves => searched.extend_from_slice(halves),
        }
    }
    if config.mode.uses_vectors() {
        wuzzy_retrieval::vectors::query_embedder(&mut *db.conn().await?, &embedder)
            .await?
            .prepare(&context.bars.progress())?;
    }
    let response = Searcher::new(db, config, embedder).search(&searched, &search).await?;
    context.report(&response, || describe(&response))?;
    Ok(ExitCode::SUCCESS)
}

fn describe(response: &SearchResponse) -> String {
    if response.total == 0 {
        return format!("No results in {}. `wuzzy-cli status` shows what is indexed.", response.index);
    }
    let results =
        (response.offset + 1..).zip(&response.results).map(|(place, result)| describe_result(place, result));
    let correction =
        response.corrected_query.as_ref().map(|query| format!("Searched for: {}\n\n", one_line(query)));
    format!(
        "{}{}{} of {}{} results{}",
        correction.unwrap_or_default(),
        results.collect::<String>(),
        response.results.len(),
        response.total,
        if response.exhaustive { "" } else { "+" },
        if response.weak { ", all of them weak matches" } else { "" },
    )
}

fn describe_result(place: usize, result: &SearchResult) -> String {
    let SearchResult { url, snippet, provenance, .. } = result;
    let section = result.passage.headings.last().filter(|heading| !result.title.starts_with(*heading));
    let title = one_line(
        &section.map_or_else(|| result.title.clone(), |section| format!("{} › {section}", result.title)),
    );
    let url = one_line(
        &result.passage.anchor.as_ref().map_or_else(|| url.clone(), |anchor| format!("{url}#{anchor}")),
    );
    let weak = if result.weak { " (weak match)" } else { "" };
    let proof = provenance.attestation_url.as_deref().unwrap_or("not attested yet");
    let fetched = provenance.fetched_at.format("%Y-%m-%d");
    format!("{place:>2}. {title}{weak}\n    {url}\n    {snippet}\n    fetched {fetched}, {proof}\n\n")
}
