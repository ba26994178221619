//! The part of an order that is about sites: what may be asked for, and whether an index can take it.

use std::time::Duration;

use wuzzy_api_types::AppendRequest;
use wuzzy_store::{
    Conn, balances,
    indexes::{
        Index,
        orders::Order,
        site_orders::{Schedule, SiteOrder},
    },
    removals, sources,
};

use super::{IndexError, IndexesConfig, error::invalid, request::public_url};

const SHORTEST_INTERVAL: Duration = Duration::from_secs(24 * 60 * 60);
const MOST_SITES: usize = 100;

/// Checks the fields. `None` if the request is only about the `urls` that it lists.
pub(super) fn site_order(
    request: &AppendRequest,
    config: &IndexesConfig,
    page_cap: Option<i32>,
) -> Result<Option<SiteOrder>, IndexError> {
    let AppendRequest { urls, site, max_pages, refresh_every, refresh, .. } = request;
    let changes_only = request.changes_only.unwrap_or(false);
    if changes_only && (max_pages.is_none() || site.is_some()) {
        return Err(invalid("changesOnly is for a top-up; give it with maxPages and without site"));
    }
    let is_about_sites = site.is_some() || max_pages.is_some() || refresh_every.is_some();
    if is_about_sites && urls.as_ref().is_some_and(|urls| !urls.is_empty()) {
        return Err(invalid(
            "urls lists exact pages, and site, maxPages and refreshEvery are for a site; give one or the other",
        ));
    }
    // A list that has come out empty must not buy a refresh of everything.
    let refreshes_all = urls.is_none() && *refresh == Some(true);
    if !is_about_sites && !refreshes_all {
        return Ok(None);
    }
    Ok(Some(SiteOrder {
        site: site.as_deref().map(|site| public_url("site", site, config)).transpose()?,
        pages: max_pages.map_or(Ok(0), |asked| pages(asked, page_cap.unwrap_or(config.page_cap)))?,
        changes_only,
        schedule: refresh_every.as_deref().map(schedule).transpose()?,
    }))
}

/// Refuses an order that could do nothing for this index, before it is paid for. Returns the pages that it
/// buys for a site that is new to the index.
pub(super) async fn check_against(conn: &mut Conn, index: &Index, order: &Order) -> Result<i32, IndexError> {
    let Some(SiteOrder { pages, site, schedule, .. }) = &order.sites else { return Ok(0) };
    let only_refreshes = site.is_none() && *pages == 0 && schedule.is_none();
    if only_refreshes && !order.urls.is_empty() {
        return Ok(0);
    }
    if index.is_operators {
        return Err(invalid("this index is the operator's; crawl its sites with `wuzzy-cli crawl`"));
    }
    let saved = sources::of_index(conn, index.number).await?;
    if saved.is_empty() && site.is_none() {
        return Err(invalid(match only_refreshes {
            true => {
                "this index has no page to refresh that is not being fetched already; list urls, or give site"
            }
            false => "this index has no site, so a balance or a schedule would do nothing; give site too",
        }));
    }
    let sites =
        Vec::from_iter(saved.iter().map(|source| source.landed_url.as_deref().unwrap_or(&source.url)));
    if site.is_none() && *pages > 0 && removals::among(conn, &sites).await?.len() == sites.len() {
        return Err(invalid(
            "this index's sites were removed by the operator, so a balance would do nothing",
        ));
    }
    if *pages == 0 && (site.is_some() || order.refresh) && balances::lock(conn, index.number).await? == 0 {
        return Err(invalid("this index has no balance to pay for that; give maxPages to top it up"));
    }
    let is_new = site.as_ref().is_some_and(|site| saved.iter().all(|source| source.url != site.as_str()));
    if is_new && saved.len() >= MOST_SITES {
        return Err(invalid(format!("an index has at most {MOST_SITES} sites; commission another")));
    }
    Ok(if is_new { *pages } else { 0 })
}

fn pages(asked: u32, page_cap: i32) -> Result<i32, IndexError> {
    match i32::try_from(asked) {
        Ok(0) => Err(invalid("maxPages is 0; pay for at least one page")),
        Ok(pages) if pages <= page_cap => Ok(pages),
        _ => Err(IndexError::OverCap { requested: asked.into(), page_cap }),
    }
}

fn schedule(text: &str) -> Result<Schedule, IndexError> {
    if text.trim().eq_ignore_ascii_case("never") {
        return Ok(Schedule::Never);
    }
    match wuzzy_settings::parse_interval(text) {
        Ok(every) if every >= SHORTEST_INTERVAL => {
            Ok(Schedule::Every { seconds: every.as_secs().cast_signed() })
        }
        _ => Err(invalid(format!(
            "refreshEvery {:?} is not a time from a day to ten years; write it like 1d or 2w, or never",
            wuzzy_net::quote(text)
        ))),
    }
}
