//! Second looks at the best of the fused chunks. Each looks at a fixed number, so paging stays stable.

use wuzzy_embed::Embedder;
use wuzzy_store::prelude::*;
use wuzzy_store::{Conn, Db, StoreError};

use crate::fusion::{self, Fused, RERANKER_WEIGHT, share};
use crate::indexing::model_input;
use crate::products::named_hosts;
use crate::question::Question;
use crate::{SearchError, stored};

const CHUNKS_TO_CHECK: usize = 50;
const CHUNKS_TO_RERANK: usize = 20;

/// Folders and pages that repeat a manual's words without being where it explains them.
const APPENDICES: [&str; 12] = [
    "releases",
    "release-notes",
    "release_notes",
    "relnotes",
    "changelog",
    "changes",
    "whatsnew",
    "announce",
    "_modules",
    "_sources",
    "genindex",
    "index-all",
];
/// A query that has one of these may be after such a page.
const APPENDIX_WORDS: [&str; 11] = [
    "release",
    "changelog",
    "changes",
    "changed",
    "deprecat",
    "removed",
    "new in",
    "what's new",
    "upgrad",
    "version",
    "source",
];
const APPENDIX_WEIGHT: f64 = 0.5;
const NAMED_SITE_WEIGHT: f64 = 1.5;

#[derive(Queryable)]
struct Page {
    id: i64,
    url: String,
    host: String,
    title: String,
}

/// Marks up the sites that the query names. Marks down release notes, source listings and lists of names, unless it
/// asks for them.
pub(crate) async fn weigh_by_page(
    conn: &mut Conn,
    question: &Question,
    chunks: &mut [Fused],
) -> Result<(), StoreError> {
    if chunks.is_empty() {
        return Ok(());
    }
    let pages: Vec<Page> = sql!(
        "SELECT id, shown_url, host, coalesce((SELECT title FROM chunked_pages WHERE document_id = id), '')
         FROM documents WHERE id = ANY ($best)",
        best = Vec::from_iter(chunks.iter().take(CHUNKS_TO_CHECK).map(|chunk| chunk.document_id)),
    )
    .returning::<(BigInt, Text, Text, Text)>()
    .load(conn)
    .await?;
    let named = named_hosts(&question.query, pages.iter().map(|page| (&*page.host, &*page.title)));
    let query = question.text.to_lowercase();
    let wants_appendix = APPENDIX_WORDS.iter().any(|word| query.contains(word));
    for page in &pages {
        let by_site = if named.contains(&*page.host) { NAMED_SITE_WEIGHT } else { 1.0 };
        let by_kind = if !wants_appendix && is_appendix(&page.url) { APPENDIX_WEIGHT } else { 1.0 };
        for chunk in chunks.iter_mut().filter(|chunk| chunk.document_id == page.id) {
            chunk.score *= by_site * by_kind;
        }
    }
    fusion::sort(chunks);
    Ok(())
}

fn is_appendix(url: &str) -> bool {
    let path = url.to_ascii_lowercase();
    let mut names = path.split('/').skip(3).filter_map(|segment| segment.split(['.', '?']).next());
    let is_numbered_release = |name: &str| {
        name.strip_prefix("release-").is_some_and(|rest| rest.starts_with(|it: char| it.is_ascii_digit()))
    };
    names.any(|name| APPENDICES.contains(&name) || is_numbered_release(name))
}

/// Adds the cross-encoder's order of the best chunks as one more ranking.
pub(crate) async fn rerank(
    db: &Db,
    embedder: &Embedder,
    query: &str,
    chunks: &mut [Fused],
    rrf_k: f64,
) -> Result<(), SearchError> {
    let best: Vec<_> = chunks.iter().take(CHUNKS_TO_RERANK).collect();
    let stored = stored::chunks(&mut *db.conn().await?, &best).await?;
    let input = |chunk: &&Fused| {
        let text = |it: &stored::StoredChunk| {
            model_input(it.title.as_deref(), &it.headings, &String::from_utf8_lossy(&it.markdown))
        };
        stored.iter().find(|it| it.is(chunk)).map(text).unwrap_or_default()
    };
    let (embedder, query, inputs) =
        (embedder.clone(), query.to_owned(), best.iter().map(input).collect::<Vec<_>>());
    let scoring =
        move || embedder.reranker().score(&query, &inputs.iter().map(String::as_str).collect::<Vec<_>>());
    let scores = wuzzy_store::blocking::blocking(scoring).await?;
    let mut order: Vec<_> = (0..scores.len()).collect();
    order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    for (rank, place) in (1..).zip(order) {
        chunks[place].score += RERANKER_WEIGHT * share(rank, rrf_k);
    }
    fusion::sort(chunks);
    Ok(())
}
