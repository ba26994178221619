//! Which sites and versions an index can answer from.

use chrono::{DateTime, Utc};
use wuzzy_api_types::CoveredSite;
use wuzzy_eas::timestamp;
use wuzzy_store::prelude::*;
use wuzzy_store::{Conn, StoreError, private::IN_HALVES};

#[derive(Queryable)]
struct Group {
    host: String,
    version: Option<String>,
    least_url: String,
    greatest_url: String,
    title: Option<String>,
    pages: i64,
    first_fetched_at: DateTime<Utc>,
    last_fetched_at: DateTime<Utc>,
}

/// The index's searchable pages, grouped by host and version.
///
/// `halves` is one index, or an index and its private half, which then speaks for the pages that both hold.
pub async fn sites(
    conn: &mut Conn,
    halves: &[i32],
    offset: i64,
    limit: i64,
) -> Result<Vec<CoveredSite>, StoreError> {
    let groups = sql!(
        "SELECT host, version, least_url, greatest_url, (SELECT title FROM chunked_pages WHERE document_id = shortest[2]),
                pages, first_fetched_at, last_fetched_at
         FROM (SELECT d.host, v.version, min(d.shown_url) AS least_url, max(d.shown_url) AS greatest_url, count(*) AS pages,
                      min(ARRAY[octet_length(replace(d.shown_url, 'index.html', '')), d.id]) AS shortest,
                      min(d.checked_at) AS first_fetched_at, max(d.checked_at) AS last_fetched_at
               FROM memberships m
               JOIN documents d ON d.id = m.document_id AND d.withdrawn_at IS NULL
               JOIN page_versions v ON v.document_id = d.id
               WHERE {IN_HALVES}
               GROUP BY d.host, v.version ORDER BY d.host, max(v.currency) DESC, v.version OFFSET $offset LIMIT $limit) site",
        halves,
        offset,
        limit
    )
    .returning::<(Text, Nullable<Text>, Text, Text, Nullable<Text>, BigInt, Timestamptz, Timestamptz)>();
    let site = |group: Group| CoveredSite {
        url_prefix: common_folder(&group.least_url, &group.greatest_url).to_owned(),
        host: group.host,
        version: group.version,
        title: group.title,
        pages: group.pages,
        first_fetched_at: timestamp(group.first_fetched_at),
        last_fetched_at: timestamp(group.last_fetched_at),
    };
    Ok(groups.load(conn).await?.into_iter().map(site).collect())
}

/// The deepest folder that holds both URLs, and so all that sort between them. If their schemes differ, the origin.
fn common_folder<'a>(least: &str, greatest: &'a str) -> &'a str {
    let path = greatest.split('?').next().unwrap_or(greatest);
    let mut folders = path.match_indices('/').skip(2).map(|(end, _)| &path[..=end]);
    let origin = folders.next().unwrap_or(path);
    folders.take_while(|folder| least.starts_with(folder)).last().unwrap_or(origin)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_common_folder_ends_at_a_slash_of_the_path() {
        for (least, greatest, folder) in [
            ("https://a.test/en/3/api", "https://a.test/en/3/apps/x", "https://a.test/en/3/"),
            ("https://a.test/docs/?p=a/b", "https://a.test/docs/?p=a/c", "https://a.test/docs/"),
            ("http://a.test/docs/a", "https://a.test/docs/b", "https://a.test/"),
        ] {
            assert_eq!(common_folder(least, greatest), folder);
        }
    }
}
