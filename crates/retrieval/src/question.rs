//! A query as the indexes understand it: its terms with their rarity, its spelling, and any version that it names.

use wuzzy_store::prelude::*;
use wuzzy_store::{Conn, StoreError};
use wuzzy_text::{Query, QueryTerm, Respelling, TermKind, respell, respellings};

use crate::keys::{key, title_key};
use crate::lexical::{self, Frequencies, WeighedQuery};
use crate::versions::{self, NamedVersion};
use crate::{Bm25, Filters};

/// A query with more unknown words than this is pasted output or another language, and not misspelt.
const MOST_CORRECTIONS: usize = 3;
/// A common slip is taken over another unless that one's word is this many times as frequent.
const LIKELY_SLIP_ODDS: i64 = 10;
/// The spelling of a term is looked for on the pages of this many chunks.
const SAMPLE_CHUNKS: usize = 30;

pub(crate) struct Question {
    /// As typed, but for corrections.
    pub text: String,
    pub query: Query,
    /// The key of each of the query's terms.
    pub keys: Vec<i64>,
    /// Equal to the key of a title that it spells. None if it has no letter.
    pub title_key: Option<i64>,
    pub frequencies: Frequencies,
}

impl Question {
    /// Reads `typed`, correcting any word that the indexes lack if they have one very like it.
    pub async fn read(conn: &mut Conn, indexes: &[i32], typed: &str, bm25: Bm25) -> Result<Self, StoreError> {
        let question = Self::as_typed(conn, indexes, typed).await?;
        let is_unknown = |(term, key): &(&QueryTerm, i64)| {
            term.kind == TermKind::Word && question.frequencies.holding(*key) == 0
        };
        let unknown: Vec<_> = question.terms().filter(is_unknown).map(|(term, _)| &term.word).collect();
        let mut text = typed.to_owned();
        if unknown.len() <= MOST_CORRECTIONS {
            for word in unknown {
                if let Some(meant) = correction(conn, indexes, word, bm25).await? {
                    text = respell(&text, word, &meant);
                }
            }
        }
        if text == typed { Ok(question) } else { Self::as_typed(conn, indexes, &text).await }
    }

    async fn as_typed(conn: &mut Conn, indexes: &[i32], text: &str) -> Result<Self, StoreError> {
        let unweighed = Self::new(text);
        Ok(Self { frequencies: Frequencies::of(conn, indexes, &unweighed.keys).await?, ..unweighed })
    }

    pub fn new(text: &str) -> Self {
        let query = Query::parse(text);
        Self {
            text: text.to_owned(),
            keys: query.terms().iter().map(|term| key(&term.text)).collect(),
            title_key: text.contains(char::is_alphanumeric).then(|| title_key(text)),
            query,
            frequencies: Frequencies::default(),
        }
    }

    /// Each term with its key.
    pub fn terms(&self) -> impl Iterator<Item = (&QueryTerm, i64)> {
        self.query.terms().iter().zip(self.keys.iter().copied())
    }

    /// The terms to rank by.
    pub fn weights(&self) -> WeighedQuery {
        self.frequencies.weigh(self.terms().map(|(term, key)| (key, term.weight)))
    }

    /// The first version that it names under which the indexes have pages.
    pub async fn version(
        &self,
        conn: &mut Conn,
        indexes: &[i32],
    ) -> Result<Option<NamedVersion>, StoreError> {
        for named in versions::named_in(&self.text) {
            // A stored version that agrees with this one starts with its first number.
            let is_held = sql!(
                "SELECT EXISTS (
                     SELECT FROM page_versions v
                     WHERE v.version BETWEEN $major AND $major || '/' AND versions_agree(v.version, $version)
                       AND EXISTS (SELECT FROM memberships m WHERE m.index_number = ANY ($indexes)
                                   AND m.document_id = v.document_id OFFSET 0)
                       AND (SELECT strpos(host, $product) FROM documents WHERE id = v.document_id) > 0)",
                major = named.label.split('.').next().unwrap_or_default(),
                version = &named.label,
                indexes,
                product = &named.product,
            );
            if is_held.returning::<Bool>().get_result(conn).await? {
                return Ok(Some(named));
            }
        }
        Ok(None)
    }
}

/// The likeliest word of the indexes that is one slip away from `word`.
///
/// Postings know only the hashes of stems. So they pick the stem, and pages that hold it confirm the spelling.
async fn correction(
    conn: &mut Conn,
    indexes: &[i32],
    word: &str,
    bm25: Bm25,
) -> Result<Option<String>, StoreError> {
    let mut spellings = respellings(word);
    if spellings.is_empty() {
        return Ok(None);
    }
    let terms: Vec<_> = spellings.iter().map(|spelling| key(&spelling.term)).collect();
    let frequencies = Frequencies::of(conn, indexes, &terms).await?;
    let odds = |spelling: &Respelling| {
        frequencies.holding(key(&spelling.term)) * if spelling.is_likely { LIKELY_SLIP_ODDS } else { 1 }
    };
    spellings.retain(|spelling| odds(spelling) > 0);
    spellings.sort_by(|a, b| odds(b).cmp(&odds(a)).then_with(|| a.term.cmp(&b.term)));
    for same_stem in spellings.chunk_by(|a, b| a.term == b.term && a.is_likely == b.is_likely).take(3) {
        let term = frequencies.weigh([(key(&same_stem[0].term), 1.0)]);
        let sample = lexical::rank(conn, indexes, &Filters::default(), &term, SAMPLE_CHUNKS, bm25).await?;
        let commonest = sql!(
            "SELECT word FROM chunked_pages, unnest($words::text[]) word
             WHERE document_id = ANY ($pages)
               AND CASE WHEN strpos(wording, word) > 0 THEN wording ~ ('(^|[^a-z])' || word || '(?![a-z])') END
             GROUP BY word ORDER BY count(*) DESC, word LIMIT 1",
            words = same_stem.iter().map(|spelling| spelling.word.as_str()).collect::<Vec<_>>(),
            pages = sample.iter().map(|chunk| chunk.document_id).collect::<Vec<_>>(),
        );
        if let Some(meant) = commonest.returning::<Text>().get_result(conn).await.optional()? {
            return Ok(Some(meant));
        }
    }
    Ok(None)
}
