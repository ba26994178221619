//! Cuts snapshots into chunks, counts their terms, and stores both.

use wuzzy_store::{Conn, StoreError, row, sql};
use wuzzy_text::{Analyser, Chunk, chunk, plain};

use super::segment::MOST_SLOTS;
use crate::grams;
use crate::keys::{key, name_key, title_key, wording};

/// With its title and headings, about the 256 tokens of prose that the local model reads at once.
const CHUNK_BYTES: usize = 1200;
/// The title is repeated on every chunk, so a runaway one is cut.
const LONGEST_TITLE: usize = 400;

row! {
    struct Snapshot {
        document_id: i64,
        snapshot_id: i64,
        title: Option<String>,
        markdown: Vec<u8>,
        content_hash: Vec<u8>,
    }
}

/// Rows for `chunked_pages`, column by column.
#[derive(Default)]
struct PageRows {
    document_id: Vec<i64>,
    snapshot_id: Vec<i64>,
    content_key: Vec<i64>,
    title_key: Vec<i64>,
    name_key: Vec<i64>,
    chunk_count: Vec<i32>,
    title: Vec<Option<String>>,
    wording: Vec<String>,
    grams: Vec<Vec<u8>>,
}

/// Rows for `chunks` and `chunk_terms`, column by column.
#[derive(Default)]
struct ChunkRows {
    document_id: Vec<i64>,
    ordinal: Vec<i32>,
    digest: Vec<i64>,
    start_byte: Vec<i32>,
    /// One to a line.
    headings: Vec<String>,
    markdown: Vec<Vec<u8>>,
    length: Vec<i32>,
    /// Arrays cannot be ragged, so all chunks' terms are in one, and this is how many came before each.
    terms_before: Vec<i32>,
    terms_until: Vec<i32>,
    terms: Vec<i64>,
    counts: Vec<i16>,
}

/// Drops the chunks of the `outdated` pages, cuts new ones for the `current`, and returns how many.
/// Only vectors whose chunk is no longer on the page are dropped.
pub(super) async fn replace(conn: &mut Conn, outdated: &[i64], current: &[i64]) -> Result<usize, StoreError> {
    if outdated.is_empty() {
        return Ok(0);
    }
    sql("WITH passages AS (DELETE FROM chunks WHERE document_id = ANY ($1)),
              terms AS (DELETE FROM chunk_terms WHERE document_id = ANY ($1))
         DELETE FROM chunked_pages WHERE document_id = ANY ($1)")
    .bind(outdated)
    .execute(conn)
    .await?;

    let snapshots = sql("SELECT d.id AS document_id, d.snapshot_id, s.title, s.markdown, s.content_hash
                         FROM documents d, LATERAL (SELECT * FROM snapshots WHERE id = d.snapshot_id OFFSET 0) s
                         WHERE d.id = ANY ($1) ORDER BY d.id");
    let snapshots = snapshots.bind(current).all(conn).await?;
    let (pages, chunks) = wuzzy_store::blocking::blocking(move || analyse(&snapshots)).await;
    insert(conn, &pages, &chunks).await?;

    sql("DELETE FROM chunk_vectors v WHERE document_id = ANY ($1)
         AND NOT EXISTS (SELECT FROM chunks c WHERE c.document_id = v.document_id AND c.digest = v.digest OFFSET 0)")
    .bind(outdated)
    .execute(conn)
    .await?;
    // A new analyser may cut an unchanged page in other places.
    sql("UPDATE documents SET embedded_at = NULL WHERE id = ANY ($1) AND embedded_at IS NOT NULL")
        .bind(current)
        .execute(conn)
        .await?;
    Ok(chunks.ordinal.len())
}

/// What the embedding model reads of a chunk.
pub(crate) fn model_input(title: Option<&str>, headings: &[String], markdown: &str) -> String {
    let body = plain(markdown);
    let mut lines: Vec<&str> = context(title, headings).collect();
    // The first chunk of a section opens with its heading already.
    lines.pop_if(|heading| markdown.starts_with('#') && body.starts_with(*heading));
    lines.push(&body);
    lines.join("\n")
}

/// The title, then the headings that do not just repeat it.
fn context<'a>(title: Option<&'a str>, headings: &'a [String]) -> impl Iterator<Item = &'a str> {
    let headings = headings.iter().map(String::as_str);
    title.into_iter().chain(headings.filter(move |heading| Some(*heading) != title))
}

fn analyse(snapshots: &[Snapshot]) -> (PageRows, ChunkRows) {
    let (mut pages, mut rows, mut analyser) =
        (PageRows::default(), ChunkRows::default(), Analyser::default());
    for snapshot in snapshots {
        let markdown = String::from_utf8_lossy(&snapshot.markdown);
        let chunks = chunks_of(&markdown);
        let title = title_of(snapshot, &chunks);
        for (ordinal, chunk) in (0..).zip(&chunks) {
            let text = &markdown[chunk.start..chunk.end];
            rows.document_id.push(snapshot.document_id);
            rows.ordinal.push(ordinal);
            rows.digest.push(key(&model_input(title.as_deref(), &chunk.headings, text)));
            rows.start_byte.push(chunk.start as i32);
            rows.headings.push(chunk.headings.join("\n"));
            rows.markdown.push(text.into());
            // A word of the title counts twice, as it says more about a page than any other.
            let context = context(title.as_deref(), &chunk.headings).chain(title.as_deref());
            rows.push_terms(&mut analyser, context.chain([text]));
        }
        let title_text = title.as_deref().unwrap_or_default();
        pages.document_id.push(snapshot.document_id);
        pages.snapshot_id.push(snapshot.snapshot_id);
        pages
            .content_key
            .push(i64::from_be_bytes(snapshot.content_hash.first_chunk().copied().unwrap_or_default()));
        pages.title_key.push(title_key(title_text));
        pages.name_key.push(name_key(title_text));
        pages.chunk_count.push(chunks.len() as i32);
        let wording = format!("{}\n{}", wording(title_text), wording(&markdown));
        pages.grams.push(grams::filter(&wording));
        pages.wording.push(wording);
        pages.title.push(title);
    }
    (pages, rows)
}

/// The chunks of a page. It must fit in a segment, so thousands of sections are joined with their neighbours.
pub fn chunks_of(markdown: &str) -> Vec<Chunk> {
    let chunks = chunk(markdown, CHUNK_BYTES);
    if chunks.len() <= MOST_SLOTS {
        return chunks;
    }
    let join = |group: &[Chunk]| Chunk { end: group[group.len() - 1].end, ..group[0].clone() };
    chunks.chunks(chunks.len().div_ceil(MOST_SLOTS)).map(join).collect()
}

/// Markdown pages have no title but their first heading.
fn title_of(snapshot: &Snapshot, chunks: &[Chunk]) -> Option<String> {
    let given = snapshot.title.as_deref().map(str::trim).filter(|title| !title.is_empty());
    let title =
        given.or_else(|| chunks.iter().find_map(|chunk| chunk.headings.first().map(String::as_str)))?;
    Some(title[..title.floor_char_boundary(LONGEST_TITLE)].to_owned())
}

impl ChunkRows {
    fn push_terms<'a>(&mut self, analyser: &mut Analyser, texts: impl Iterator<Item = &'a str>) {
        let mut occurrences = Vec::new();
        let length: u32 = texts.map(|text| analyser.terms(text, |term| occurrences.push(key(term)))).sum();
        occurrences.sort_unstable();
        self.length.push(length as i32);
        self.terms_before.push(self.terms.len() as i32);
        for same in occurrences.chunk_by(i64::eq) {
            self.terms.push(same[0]);
            self.counts.push(same.len().try_into().unwrap_or(i16::MAX));
        }
        self.terms_until.push(self.terms.len() as i32);
    }
}

async fn insert(conn: &mut Conn, pages: &PageRows, chunks: &ChunkRows) -> Result<(), StoreError> {
    sql("INSERT INTO chunked_pages (document_id, snapshot_id, content_key, title_key, name_key, chunk_count,
                                    title, wording, grams)
         SELECT * FROM unnest($1, $2, $3, $4, $5, $6, $7, $8, $9)")
    .bind(&pages.document_id)
    .bind(&pages.snapshot_id)
    .bind(&pages.content_key)
    .bind(&pages.title_key)
    .bind(&pages.name_key)
    .bind(&pages.chunk_count)
    .bind(&pages.title)
    .bind(&pages.wording)
    .bind(&pages.grams)
    .execute(conn)
    .await?;
    sql("INSERT INTO chunks (document_id, ordinal, digest, start_byte, end_byte, headings, markdown)
         SELECT document_id, ordinal, digest, start_byte, start_byte + length(markdown),
                string_to_array(headings, E'\\n'), markdown
         FROM unnest($1, $2, $3, $4, $5, $6) c (document_id, ordinal, digest, start_byte, headings, markdown)")
    .bind(&chunks.document_id)
    .bind(&chunks.ordinal)
    .bind(&chunks.digest)
    .bind(&chunks.start_byte)
    .bind(&chunks.headings)
    .bind(&chunks.markdown)
    .execute(conn)
    .await?;
    sql("INSERT INTO chunk_terms (document_id, ordinal, digest, length, terms, counts, content_key, title_key, name_key)
         SELECT c.document_id, ordinal, digest, length, $7[before + 1:until], $8[before + 1:until],
                content_key, title_key, name_key
         FROM unnest($1, $2, $3, $4, $5, $6) c (document_id, ordinal, digest, length, before, until),
              LATERAL (SELECT * FROM chunked_pages p WHERE p.document_id = c.document_id OFFSET 0) page")
    .bind(&chunks.document_id)
    .bind(&chunks.ordinal)
    .bind(&chunks.digest)
    .bind(&chunks.length)
    .bind(&chunks.terms_before)
    .bind(&chunks.terms_until)
    .bind(&chunks.terms)
    .bind(&chunks.counts)
    .execute(conn)
    .await?;
    Ok(())
}
