//! Cuts a snapshot into chunks and counts their terms, within limits on what one page may cost the database.

use rustc_hash::FxHashSet;
use url::Url;
use wuzzy_store::prelude::Queryable;
use wuzzy_text::{Analyser, Anchor, Chunk, chunk, plain};

use crate::keys::{key, wording};
use crate::versions::PageVersion;

/// With its title and headings, about 256 tokens of prose.
const CHUNK_BYTES: usize = 1200;
/// The title is repeated on every chunk, so a runaway one is cut.
const LONGEST_TITLE: usize = 400;
/// More white space than this between two chunks is not kept, and they are then never joined.
const LONGEST_GAP: usize = 16;

// A page is indexed from its start until it reaches one of these limits. A whole manual on one page is within them.
const MOST_BYTES: usize = 4 << 20;
/// Each distinct term is a row of `postings` in every index that holds the page.
const MOST_TERMS: usize = 75_000;
/// Counts the distinct terms of each chunk.
const MOST_POSTINGS: usize = 600_000;
/// Each has a vector. Past this many, neighbours are joined.
const MOST_CHUNKS: usize = 8000;

#[derive(Queryable)]
pub(super) struct Snapshot {
    document_id: i64,
    snapshot_id: i64,
    url: String,
    canonical_url: Option<String>,
    title: Option<String>,
    markdown: Vec<u8>,
    content_hash: Vec<u8>,
    anchor_offsets: Vec<i32>,
    anchor_names: Vec<String>,
}

pub(super) struct AnalysedPage {
    pub document_id: i64,
    pub snapshot_id: i64,
    pub content_key: i64,
    pub title: Option<String>,
    pub wording: String,
    pub canonical_url: Option<String>,
    pub version: Option<PageVersion>,
    pub chunks: Vec<AnalysedChunk>,
}

pub(super) struct AnalysedChunk {
    pub chunk: Chunk,
    pub digest: i64,
    /// Its bytes, and the white space up to the next chunk.
    pub markdown: Vec<u8>,
    pub length: i32,
    /// The keys of its terms, ascending, and how often each occurs.
    pub terms: Vec<i64>,
    pub counts: Vec<i16>,
}

pub(super) fn analyse(snapshot: Snapshot, analyser: &mut Analyser) -> AnalysedPage {
    let whole = String::from_utf8_lossy(&snapshot.markdown);
    let markdown = &whole[..whole.floor_char_boundary(MOST_BYTES)];
    let anchors: Vec<_> = (snapshot.anchor_offsets.into_iter().zip(snapshot.anchor_names))
        .map(|(offset, name)| Anchor { offset: offset as usize, name })
        .collect();
    let cut = chunks_of(markdown, &anchors);
    let title = title_of(snapshot.title.as_deref(), &cut);

    let (mut chunks, mut terms, mut postings) = (Vec::new(), FxHashSet::default(), 0);
    for chunk in cut {
        let analysed = analyse_chunk(chunk, markdown, title.as_deref(), analyser);
        terms.extend(analysed.terms.iter().copied());
        postings += analysed.terms.len();
        if terms.len() > MOST_TERMS || postings > MOST_POSTINGS {
            break;
        }
        chunks.push(analysed);
    }
    let indexed = &markdown[..chunks.last().map_or(0, |last| last.chunk.end)];
    if indexed.len() < whole.trim_end().len() {
        let (url, bytes) = (&snapshot.url, indexed.len());
        tracing::warn!(
            url,
            "{url} is too large to index whole, so only its first {bytes} bytes can be found"
        );
    }

    let title_text = title.as_deref().unwrap_or_default();
    let canonical = snapshot.canonical_url.as_ref().and_then(|url| Url::parse(url).ok());
    AnalysedPage {
        document_id: snapshot.document_id,
        snapshot_id: snapshot.snapshot_id,
        content_key: i64::from_be_bytes(snapshot.content_hash.first_chunk().copied().unwrap_or_default()),
        wording: format!("{}\n{}", wording(title_text), wording(indexed)),
        version: Url::parse(&snapshot.url)
            .ok()
            .map(|url| PageVersion::of(&url, canonical.as_ref(), title_text)),
        canonical_url: snapshot.canonical_url,
        title,
        chunks,
    }
}

fn analyse_chunk(chunk: Chunk, page: &str, title: Option<&str>, analyser: &mut Analyser) -> AnalysedChunk {
    let mut occurrences = Vec::new();
    let length = chunk.terms(page, title, analyser, |term| occurrences.push(key(term)));
    occurrences.sort_unstable();
    let counted =
        occurrences.chunk_by(i64::eq).map(|same| (same[0], same.len().try_into().unwrap_or(i16::MAX)));
    let (terms, counts) = counted.unzip();
    let gap = page[chunk.end..].bytes().take(LONGEST_GAP).take_while(u8::is_ascii_whitespace).count();
    AnalysedChunk {
        digest: key(&model_input(title, &chunk.headings, &page[chunk.start..chunk.end])),
        markdown: page[chunk.start..chunk.end + gap].into(),
        length: length as i32,
        terms,
        counts,
        chunk,
    }
}

/// The chunks of a page.
pub fn chunks_of(markdown: &str, anchors: &[Anchor]) -> Vec<Chunk> {
    let chunks = chunk(markdown, anchors, CHUNK_BYTES);
    if chunks.len() <= MOST_CHUNKS {
        return chunks;
    }
    let join = |group: &[Chunk]| {
        let mut joined = group[0].clone();
        joined.end = group[group.len() - 1].end;
        joined
    };
    chunks.chunks(chunks.len().div_ceil(MOST_CHUNKS)).map(join).collect()
}

/// What the embedding model and the reranker read of a chunk: the title, the headings, and its plain text.
pub(crate) fn model_input(title: Option<&str>, headings: &[String], markdown: &str) -> String {
    let body = plain(markdown);
    let headings = headings.iter().map(String::as_str).filter(|heading| Some(*heading) != title);
    let mut lines: Vec<&str> = title.into_iter().chain(headings).collect();
    // The first chunk of a section opens with its name already.
    lines.pop_if(|name| markdown.starts_with(['#', '`', '*']) && body.starts_with(*name));
    lines.push(&body);
    lines.join("\n")
}

/// Some pages have no title but their first heading.
fn title_of(given: Option<&str>, chunks: &[Chunk]) -> Option<String> {
    let given = given.map(str::trim).filter(|title| !title.is_empty());
    let title =
        given.or_else(|| chunks.iter().find_map(|chunk| chunk.headings.first().map(String::as_str)))?;
    Some(title[..title.floor_char_boundary(LONGEST_TITLE)].to_owned())
}
