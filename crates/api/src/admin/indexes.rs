//! The views of indexes and their sources.

use actix_web::{get, web};
use serde::Serialize;
use wuzzy_api_types::{Failure, StatusReport};
use wuzzy_services::indexes::{self, Detail};
use wuzzy_store::{
    Conn,
    admin::{self, Window, failures, sources},
    indexes::Index,
};

use super::{
    Reply,
    parameters::{MOST_ROWS, Parameters},
};
use crate::{Api, ApiError};

const MOST_INDEXES: i64 = 1000;

#[derive(Serialize)]
struct IndexRow {
    #[serde(flatten)]
    report: StatusReport,
    attested: i64,
    /// Wallets on its allowlist.
    readers: usize,
}

async fn row(api: &Api, conn: &mut Conn, index: &Index, failed: Window) -> Result<IndexRow, ApiError> {
    let mut report = indexes::report(conn, &api.config.services.indexes, index, Detail::Counts, 0).await?;
    let (total, failures) = failures::list(conn, index.number, failed).await?;
    report.failed = total;
    report.failures = failures.into_iter().map(|(url, reason)| Failure { url, reason }).collect();
    Ok(IndexRow { attested: report.attestations, readers: index.allowlist.len(), report })
}

#[get("/indexes")]
pub(super) async fn all_indexes(api: web::Data<Api>, query: web::Query<Parameters>) -> Reply<Vec<IndexRow>> {
    let window = query.window(MOST_INDEXES, MOST_INDEXES)?;
    let conn = &mut *api.services.reads.conn().await?;
    let mut rows = Vec::new();
    for index in admin::indexes(conn, window).await? {
        rows.push(row(&api, conn, &index, Window { limit: 0, offset: 0 }).await?);
    }
    Ok(web::Json(rows))
}

#[get("/indexes/{reference}")]
pub(super) async fn one_index(
    api: web::Data<Api>,
    reference: web::Path<String>,
    query: web::Query<Parameters>,
) -> Reply<IndexRow> {
    let window = query.window(50, MOST_ROWS)?;
    let conn = &mut *api.services.reads.conn().await?;
    let index = indexes::resolve(conn, Some(&reference)).await?;
    Ok(web::Json(row(&api, conn, &index, window).await?))
}

#[get("/sources")]
pub(super) async fn list_sources(
    api: web::Data<Api>,
    query: web::Query<Parameters>,
) -> Reply<Vec<sources::Source>> {
    let window = query.window(50, MOST_ROWS)?;
    let conn = &mut *api.services.reads.conn().await?;
    let index_number = query.index_number(conn).await?;
    Ok(web::Json(sources::list(conn, index_number, window).await?))
}
