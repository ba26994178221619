//! The speed corpus in a store of release 0.2.0, which that release's own programs index.

use std::path::Path;

use anyhow::{Context, ensure};
use wuzzy_embed::Model;
use wuzzy_store::HalfVector;
use wuzzy_store::prelude::*;
use wuzzy_testkit::Wuzzy;
use wuzzy_text::plain;

use super::stores::{Store, Workbench};
use super::{corpus, stand_in};

/// The store, and the release's programs set to use it.
pub fn documentation<'a>(bench: &'a Workbench, programs: &Path) -> anyhow::Result<(Store<'a>, Wuzzy)> {
    let store = bench.unmigrated_store("earlier")?;
    let mut wuzzy = store.programs();
    wuzzy.use_programs_in(&std::path::absolute(programs)?).set("RUST_LOG", "warn");
    let run = |command: &str| {
        let status = wuzzy.command("wuzzy-cli").arg(command).env("SEARCH_MODE", "lexical").status()?;
        ensure!(status.success(), "release 0.2.0 failed to {command}");
        Ok(())
    };
    store.once("loaded", || {
        run("migrate")?;
        bench.runtime.block_on(save_pages(&store))?;
        run("embed")
    })?;
    if !bench.arguments.quick {
        store.once("vectors", || bench.runtime.block_on(save_vectors(&store)))?;
    }
    Ok((store, wuzzy))
}

async fn save_pages(store: &Store<'_>) -> anyhow::Result<()> {
    let (conn, pages) = (&mut *store.db.conn().await?, corpus::documents(store.bench)?);
    sql!(
        "WITH page AS (SELECT * FROM unnest($urls::text[], $titles::text[], $texts::bytea[]) given (url, title, markdown)),
              document AS (INSERT INTO documents (url, host, checked_at)
                           SELECT url, split_part(url, '/', 3), now() FROM page RETURNING id, url)
         INSERT INTO snapshots (document_id, number, title, markdown, format, content_hash, raw_hash, protocol,
                                protocol_version, fetched_at)
         SELECT id, 1, title, markdown, 'markdown', sha256(markdown), sha256(markdown), 'wuzzy/crawl-experimental', 1, now()
         FROM document JOIN page USING (url)",
        urls = pages.iter().map(|page| page.url.as_str()).collect::<Vec<_>>(),
        titles = pages.iter().map(|page| page.title.as_deref()).collect::<Vec<_>>(),
        texts = pages.iter().map(|page| page.markdown.as_bytes()).collect::<Vec<_>>(),
    )
    .execute(conn)
    .await?;
    let joining = "UPDATE documents d SET snapshot_id = s.id FROM snapshots s WHERE s.document_id = d.id;
                   INSERT INTO memberships SELECT number, d.id FROM indexes, documents d";
    Ok(conn.batch_execute(joining).await?)
}

/// That release's model runs in today's code, which takes less than half as long.
async fn save_vectors(store: &Store<'_>) -> anyhow::Result<()> {
    let model = Model { name: "all-MiniLM-L6-v2".to_owned(), width: 384, ..Model::default() };
    let embedder = store.bench.embedder.for_model(&model).context("that release's model is not built in")?;
    let conn = &mut *store.db.conn().await?;
    let chunks: Vec<(i64, i64, String)> = sql!(
        "SELECT DISTINCT ON (document_id, digest) document_id, digest,
                concat_ws(' ', title, array_to_string(headings, ' '), convert_from(markdown, 'UTF8'))
         FROM chunks JOIN chunked_pages USING (document_id)"
    )
    .returning::<(BigInt, BigInt, Text)>()
    .load(conn)
    .await?;
    let texts: Vec<_> = chunks.iter().map(|(_, _, markdown)| plain(markdown)).collect();
    let texts = Vec::from_iter(texts.iter().map(String::as_str));
    let vectors = if store.bench.arguments.real_vectors {
        embedder.embed(&texts)?
    } else {
        stand_in::vectors_for(&embedder, &texts)?
    };
    conn.batch_execute("ALTER TABLE chunk_vectors ALTER embedding TYPE halfvec(384)").await?;
    sql!(
        "WITH recorded AS (UPDATE search_build SET model = $name, width = 384)
         INSERT INTO chunk_vectors SELECT * FROM unnest($pages::bigint[], $digests::bigint[], $vectors::halfvec[])",
        name = &model.name,
        pages = chunks.iter().map(|(page, _, _)| *page).collect::<Vec<_>>(),
        digests = chunks.iter().map(|(_, digest, _)| *digest).collect::<Vec<_>>(),
        vectors = vectors.iter().map(|vector| HalfVector::new(vector)).collect::<Vec<_>>(),
    )
    .execute(conn)
    .await?;
    let graph =
        "CREATE INDEX chunk_vectors_by_nearness ON chunk_vectors USING hnsw (embedding halfvec_ip_ops)";
    Ok(conn.batch_execute(graph).await?)
}
