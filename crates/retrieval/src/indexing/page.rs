//! Stores the chunks of pages, and their terms.

use wuzzy_store::prelude::*;
use wuzzy_store::{Conn, StoreError};
use wuzzy_text::{Analyser, name_of};

use super::analysis::{AnalysedChunk, AnalysedPage, Snapshot, analyse};
use crate::grams;
use crate::keys::title_key;
use crate::schema::{chunk_terms, chunked_pages, chunks, page_versions};
use crate::vectors::FormerChunks;

/// Keeps a statement under Postgres's limit of 65,535 parameters.
const ROWS_AT_ONCE: usize = 1000;

/// Drops the chunks of the `outdated` pages, cuts new ones for the `current`, and returns how many.
pub(super) async fn replace(conn: &mut Conn, outdated: &[i64], current: &[i64]) -> Result<usize, StoreError> {
    if outdated.is_empty() {
        return Ok(0);
    }
    let former = FormerChunks::read(conn, outdated).await?;
    sql!(
        "WITH passages AS (DELETE FROM chunks WHERE document_id = ANY ($outdated)),
              terms AS (DELETE FROM chunk_terms WHERE document_id = ANY ($outdated)),
              versions AS (DELETE FROM page_versions WHERE document_id = ANY ($outdated))
         DELETE FROM chunked_pages WHERE document_id = ANY ($outdated)",
        outdated,
    )
    .execute(conn)
    .await?;

    let snapshots: Vec<Snapshot> = sql!(
        "SELECT d.id, s.id, d.shown_url, d.canonical_url, s.title, s.markdown, s.content_hash, s.anchor_offsets, s.anchor_names
         FROM documents d, LATERAL (SELECT * FROM snapshots WHERE id = d.snapshot_id OFFSET 0) s
         WHERE d.id = ANY ($current) ORDER BY d.id",
        current,
    )
    .returning::<(BigInt, BigInt, Text, Nullable<Text>, Nullable<Text>, Binary, Binary, Array<Integer>, Array<Text>)>()
    .load(conn)
    .await?;
    let pages: Vec<_> = wuzzy_store::blocking::blocking(move || {
        let mut analyser = Analyser::default();
        snapshots.into_iter().map(|snapshot| analyse(snapshot, &mut analyser)).collect()
    })
    .await;
    for some in pages.chunks(ROWS_AT_ONCE) {
        insert_pages(conn, some).await?;
    }
    let chunks: Vec<_> = pages
        .iter()
        .flat_map(|page| (0..).zip(&page.chunks).map(move |(ordinal, it)| (page, ordinal, it)))
        .collect();
    for some in chunks.chunks(ROWS_AT_ONCE) {
        insert_chunks(conn, some).await?;
    }

    former.hand_over_vectors(conn).await?;
    Ok(chunks.len())
}

/// If the page stored under `url` was too large to index whole: how many bytes searches can find, and of how many.
pub async fn searchable_part(conn: &mut Conn, url: &str) -> Result<Option<(i32, i32)>, StoreError> {
    let part = sql!(
        r"SELECT indexed, octet_length(s.markdown)
          FROM documents d JOIN chunked_pages p ON p.document_id = d.id JOIN snapshots s ON s.id = p.snapshot_id,
               LATERAL (SELECT coalesce(max(end_byte), 0) AS indexed FROM chunks WHERE document_id = d.id) c
          WHERE d.url = $url AND indexed < octet_length(rtrim(s.markdown, '\x20090d0a'::bytea))",
        url,
    );
    Ok(part.returning::<(Integer, Integer)>().get_result(conn).await.optional()?)
}

async fn insert_pages(conn: &mut Conn, pages: &[AnalysedPage]) -> Result<(), StoreError> {
    let (mut rows, mut versions) = (Vec::new(), Vec::new());
    for page in pages {
        rows.push((
            chunked_pages::document_id.eq(page.document_id),
            chunked_pages::snapshot_id.eq(page.snapshot_id),
            chunked_pages::content_key.eq(page.content_key),
            chunked_pages::chunk_count.eq(page.chunks.len() as i32),
            chunked_pages::title.eq(&page.title),
            chunked_pages::canonical_url.eq(&page.canonical_url),
            chunked_pages::wording.eq(&page.wording),
            chunked_pages::grams.eq(grams::filter(&page.wording)),
        ));
        versions
            .extend(page.version.as_ref().map(|it| (page_versions::document_id.eq(page.document_id), it)));
    }
    diesel::insert_into(chunked_pages::table).values(rows).execute(conn).await?;
    diesel::insert_into(page_versions::table).values(versions).execute(conn).await?;
    Ok(())
}

async fn insert_chunks(
    conn: &mut Conn,
    new: &[(&AnalysedPage, i32, &AnalysedChunk)],
) -> Result<(), StoreError> {
    let (mut texts, mut terms) = (Vec::new(), Vec::new());
    for &(page, ordinal, analysed) in new {
        let (chunk, title) = (&analysed.chunk, page.title.as_deref().unwrap_or_default());
        texts.push((
            chunks::document_id.eq(page.document_id),
            chunks::ordinal.eq(ordinal),
            chunks::digest.eq(analysed.digest),
            chunks::start_byte.eq(chunk.start as i32),
            chunks::end_byte.eq(chunk.end as i32),
            chunks::headings.eq(&chunk.headings),
            chunks::anchor.eq(&chunk.anchor),
            chunks::continues.eq(chunk.continues),
            chunks::markdown.eq(&analysed.markdown),
        ));
        terms.push((
            chunk_terms::document_id.eq(page.document_id),
            chunk_terms::ordinal.eq(ordinal),
            chunk_terms::digest.eq(analysed.digest),
            chunk_terms::length.eq(analysed.length),
            chunk_terms::terms.eq(&analysed.terms),
            chunk_terms::counts.eq(&analysed.counts),
            chunk_terms::content_key.eq(page.content_key),
            chunk_terms::title_key.eq(title_key(title)),
            chunk_terms::name_key.eq(title_key(name_of(title))),
        ));
    }
    diesel::insert_into(chunks::table).values(texts).execute(conn).await?;
    diesel::insert_into(chunk_terms::table).values(terms).execute(conn).await?;
    Ok(())
}
