//! The handlers. Each reads its query string and returns what the store says.

use std::collections::HashMap;

use actix_web::{get, http::StatusCode, web};
use chrono::Duration;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use wuzzy_api_types::StatusReport;
use wuzzy_billing::report;
use wuzzy_services::indexes::{self, Detail};
use wuzzy_store::admin::{self, Window, activity, document, documents, series, stats};

use crate::{Api, ApiError};

type Reply<T> = Result<web::Json<T>, ApiError>;

const MOST_ROWS: i64 = 200;
const MOST_INDEXES: i64 = 1000;

/// A query string. As a form sends them, blank values count as absent.
#[derive(Deserialize)]
#[serde(transparent)]
struct Parameters(HashMap<String, String>);

impl Parameters {
    fn text(&self, name: &str) -> Result<Option<&str>, ApiError> {
        match self.0.get(name).map(|value| value.trim()).filter(|value| !value.is_empty()) {
            Some(value) if value.contains('\0') => {
                Err(ApiError::bad_request(format!("{name} holds a NUL; remove it")))
            }
            value => Ok(value),
        }
    }

    fn number(&self, name: &str, default: i64) -> Result<i64, ApiError> {
        let number = self.text(name)?.map_or(Ok(default), str::parse);
        number.map_err(|_| ApiError::bad_request(format!("{name} must be a whole number")))
    }

    fn filter(&self) -> Result<String, ApiError> {
        Ok(self.text("filter")?.unwrap_or_default().to_ascii_lowercase())
    }

    /// An unknown filter lists everything.
    fn filter_as<T: DeserializeOwned + Default>(&self) -> Result<T, ApiError> {
        Ok(serde_json::from_value(self.filter()?.into()).unwrap_or_default())
    }

    fn window(&self, usual: i64, most: i64) -> Result<Window, ApiError> {
        let offset = self.number("offset", 0)?.clamp(0, i32::MAX.into());
        Ok(Window { limit: self.number("limit", usual)?.clamp(1, most), offset })
    }
}

#[get("/stats")]
pub(super) async fn totals(api: web::Data<Api>) -> Reply<stats::Stats> {
    Ok(web::Json(stats::load(&mut *api.services.reads.conn().await?).await?))
}

#[derive(Serialize)]
struct IndexRow {
    #[serde(flatten)]
    report: StatusReport,
    attested: i64,
    /// Wallets on its allowlist.
    readers: usize,
}

#[get("/indexes")]
pub(super) async fn all_indexes(api: web::Data<Api>, query: web::Query<Parameters>) -> Reply<Vec<IndexRow>> {
    let window = query.window(MOST_INDEXES, MOST_INDEXES)?;
    let conn = &mut api.services.reads.conn().await?;
    let mut rows = Vec::new();
    for index in admin::indexes(conn, window).await? {
        let report = indexes::report(conn, &api.config.services.indexes, &index, Detail::Counts, 0).await?;
        rows.push(IndexRow { attested: report.attestations, readers: index.allowlist.len(), report });
    }
    Ok(web::Json(rows))
}

#[get("/documents")]
pub(super) async fn list_documents(
    api: web::Data<Api>,
    query: web::Query<Parameters>,
) -> Reply<documents::Listing> {
    let (filter, window) = (query.filter_as()?, query.window(25, MOST_ROWS)?);
    let conn = &mut api.services.reads.conn().await?;
    let index_number = match query.text("index")? {
        Some(reference) => Some(indexes::resolve(conn, Some(reference)).await?.number),
        None => None,
    };
    let selection =
        documents::Selection { text: query.text("q")?, host: query.text("host")?, index_number, filter };
    Ok(web::Json(documents::list(conn, &selection, window).await?))
}

#[get("/documents/{id}")]
pub(super) async fn one_document(api: web::Data<Api>, id: web::Path<String>) -> Reply<document::Document> {
    let missing = || ApiError::new(StatusCode::NOT_FOUND, "no such document");
    let id = id.parse().map_err(|_| missing())?;
    document::find(&mut *api.services.reads.conn().await?, id).await?.map(web::Json).ok_or_else(missing)
}

#[get("/activity")]
pub(super) async fn fetches(
    api: web::Data<Api>,
    query: web::Query<Parameters>,
) -> Reply<Vec<activity::Fetch>> {
    let (before, limit) = (query.number("before", i64::MAX)?, query.window(50, MOST_ROWS)?.limit);
    Ok(web::Json(
        activity::list(&mut *api.services.reads.conn().await?, query.filter_as()?, before, limit).await?,
    ))
}

#[get("/payments")]
pub(super) async fn ledger(api: web::Data<Api>, query: web::Query<Parameters>) -> Reply<report::Ledger> {
    let (filter, window) = (query.filter_as()?, query.window(50, MOST_ROWS)?);
    Ok(web::Json(report::list(&mut *api.services.reads.conn().await?, filter, window).await?))
}

#[derive(Serialize)]
struct Point {
    #[serde(flatten)]
    crawled: series::Point,
    #[serde(flatten)]
    earned: report::PeriodRevenue,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Series {
    step_seconds: i64,
    points: Vec<Point>,
}

#[get("/series")]
pub(super) async fn over_time(api: web::Data<Api>, query: web::Query<Parameters>) -> Reply<Series> {
    let (step, points) = match query.text("range")?.unwrap_or("month").to_ascii_lowercase().as_str() {
        "hour" => (Duration::minutes(1), 60),
        "day" => (Duration::hours(1), 24),
        "month" => (Duration::days(1), 30),
        "year" => (Duration::weeks(1), 52),
        _ => return Err(ApiError::bad_request("range must be hour, day, month or year")),
    };
    let conn = &mut *api.services.reads.conn().await?;
    let crawled = series::load(conn, step, points).await?;
    let earned =
        report::revenue_by_period(conn, &Vec::from_iter(crawled.iter().map(|point| point.at)), step).await?;
    let points = crawled.into_iter().zip(earned).map(|(crawled, earned)| Point { crawled, earned }).collect();
    Ok(web::Json(Series { step_seconds: step.num_seconds(), points }))
}
