//! Times the admin routes that read the fetch log, the ledger or every index, on a generated history.

use wuzzy_testkit::Wuzzy;

use crate::measure::{milliseconds, percentile, rounded, table};

const ROUNDS: usize = 20;
const ROUTES: &[&str] = &[
    "stats",
    "series?range=hour",
    "series?range=month",
    "series?range=year",
    "indexes?limit=50",
    "activity",
    "activity?filter=failed",
    "payments",
];

/// Fills a store of `:pages` pages. The sizes are in docs/benchmarks/admin.md.
const ROWS: &str = "
    INSERT INTO documents (url, host, checked_at)
    SELECT format('https://host%s.example/%s', n % 40, md5(n::text)), format('host%s.example', n % 40),
           now() - random() * interval '14 days'
    FROM generate_series(1, :pages) n;
    INSERT INTO snapshots (document_id, number, title, markdown, format, content_hash, raw_hash, protocol,
                           protocol_version, fetched_at)
    SELECT id, 1, 'Page ' || id, (SELECT string_agg(md5(id || ' ' || n), ' ') FROM generate_series(1, 240) n)::bytea,
           'html', sha256(url::bytea), sha256(url::bytea), 'wuzzy/crawl-experimental', 1, checked_at
    FROM documents;
    UPDATE documents d SET snapshot_id = s.id FROM snapshots s WHERE s.document_id = d.id;
    INSERT INTO chunked_pages (document_id, snapshot_id, content_key, title_key, name_key, chunk_count, title, wording)
    SELECT document_id, id, id, id, id, 8, title, encode(markdown, 'escape') FROM snapshots;
    INSERT INTO chunks (document_id, ordinal, start_byte, end_byte, digest, headings, markdown)
    SELECT document_id, n, n * 990, n * 990 + 990, n, '{}', substr(markdown, n * 990 + 1, 990)
    FROM snapshots, generate_series(0, 7) n;

    INSERT INTO indexes (slug, name, owner, visibility, read_policy)
    SELECT 'index-' || n, 'Index', owner, 'listed', 'open' FROM indexes, generate_series(1, 100) n;
    INSERT INTO memberships SELECT number, d.id, false FROM indexes, documents d WHERE is_global OR d.id % 100 = number % 100;

    INSERT INTO chain_batches (purpose, chain_id, attester, nonce, state)
    VALUES ('pages', 8453, substr(sha256(''), 1, 20), 0, 'confirmed');
    INSERT INTO attestations (snapshot_id, batch_id, position, state, uid)
    SELECT id, 1, id, 'confirmed', content_hash FROM snapshots WHERE id % 10 > 0;

    INSERT INTO fetch_log (url, document_id, http_status, raw_hash, content_hash, content_changed, error, fetched_at)
    SELECT url, id, 200, sha256(''), sha256(''), n = 20, CASE WHEN n < 20 AND (id + n) % 50 = 0 THEN 'HTTP 500' END,
           checked_at - (n - 1) * interval '14 days' AS at
    FROM documents, generate_series(1, 20) n ORDER BY at;
    INSERT INTO payments (payer, pay_to, asset, chain_id, nonce, amount, valid_before, binding, route, state,
                          transaction_hash, settled_at)
    SELECT '0x' || md5((n % 500)::text), '0x', '0x', 8453, sha256(n::text::bytea), 10000, now(), sha256(''),
           'POST /search', 'settled', sha256(''), now() - (1 - n / (8.0 * :pages)) * interval '280 days'
    FROM generate_series(1, 8 * :pages) n";

pub fn run() -> anyhow::Result<()> {
    let mut rows: Vec<_> = ROUTES.iter().map(|route| vec![format!("`{route}`")]).collect();
    for pages in [125, 12_500] {
        let mut wuzzy = Wuzzy::new();
        let api = wuzzy.set("ADMIN_ENABLED", "true").api();
        wuzzy.db().execute(&ROWS.replace(":pages", &pages.to_string()));
        wuzzy.db().execute("VACUUM ANALYZE");

        let mut times = vec![Vec::new(); ROUTES.len()];
        for _ in 0..ROUNDS {
            for (route, times) in ROUTES.iter().zip(&mut times) {
                times.push(milliseconds(|| api.get(&format!("/admin/{route}")).expect(200)));
            }
        }
        for (row, times) in rows.iter_mut().zip(times) {
            row.extend([50, 95].map(|percent| rounded(percentile(&times, percent))));
        }
    }
    let header = ["GET /admin/…", "1,000 chunks, p50", "p95", "100,000 chunks, p50", "p95"];
    table("Milliseconds", &header, &rows);
    Ok(())
}
