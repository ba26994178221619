//! Loads what is shown of the pages that won.

use wuzzy_eas::Provenance;
use wuzzy_store::{Conn, FromRow, Row, StoreError, sql};
use wuzzy_text::{Query, snippet};

use crate::fusion::Fused;
use crate::{Passage, SearchResult};

const SNIPPET_BYTES: usize = 300;

struct Stored {
    place: usize,
    url: String,
    title: String,
    passage: Passage,
    provenance: Provenance,
}

impl FromRow for Stored {
    fn from_row(row: &Row) -> Result<Self, StoreError> {
        let number = |column| row.get::<i32, _>(column).map(|number| number as usize);
        Ok(Self {
            place: number("place")?,
            url: row.get("page_url")?,
            title: row.get("page_title")?,
            passage: Passage {
                text: String::from_utf8_lossy(&row.get::<Vec<u8>, _>("passage")?).into_owned(),
                start: number("start_byte")?,
                end: number("end_byte")?,
                headings: row.get("headings")?,
            },
            provenance: Provenance::from_row(row)?,
        })
    }
}

/// The results for `pages`, in order, less any whose chunk has gone since it was ranked.
///
/// One statement reads both passage and provenance, so they are always of the same snapshot.
pub(crate) async fn load(
    conn: &mut Conn,
    pages: &[Fused],
    query: &str,
) -> Result<Vec<SearchResult>, StoreError> {
    let stored: Vec<Stored> = sql("SELECT (wanted.place - 1)::integer AS place, found.*
         FROM unnest($1, $2) WITH ORDINALITY wanted (document_id, digest, place), LATERAL (
             SELECT d.url AS page_url, coalesce(p.title, d.url) AS page_title,
                    c.markdown AS passage, c.start_byte, c.end_byte, c.headings, proof.*
             FROM chunks c
             JOIN chunked_pages p ON p.document_id = c.document_id
             JOIN documents d ON d.id = c.document_id
             JOIN snapshot_proofs proof ON proof.snapshot_id = p.snapshot_id
             WHERE c.document_id = wanted.document_id AND c.digest = wanted.digest
             ORDER BY c.ordinal LIMIT 1) found
         ORDER BY place")
    .bind(pages.iter().map(|page| page.hit.document_id).collect::<Vec<_>>())
    .bind(pages.iter().map(|page| page.hit.digest).collect::<Vec<_>>())
    .all(conn)
    .await?;
    let query = Query::parse(query);
    let result = |Stored { place, url, title, passage, provenance }| {
        let &Fused { score, ranks, is_weak, .. } = &pages[place];
        let snippet = snippet(&passage.text, &query, SNIPPET_BYTES);
        SearchResult { url, title, snippet, score, ranks, weak: is_weak, passage, provenance }
    };
    Ok(stored.into_iter().map(result).collect())
}
