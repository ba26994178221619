//! The views of totals and of money.

use actix_web::{get, web};
use chrono::Duration;
use serde::Serialize;
use wuzzy_billing::report;
use wuzzy_store::admin::{payments, series, stats};

use super::{
    Reply,
    parameters::{MOST_ROWS, Parameters},
};
use crate::{Api, ApiError};

#[get("/stats")]
pub(super) async fn totals(api: web::Data<Api>) -> Reply<stats::Stats> {
    Ok(web::Json(stats::load(&mut *api.services.reads.conn().await?).await?))
}

#[get("/payments")]
pub(super) async fn ledger(api: web::Data<Api>, query: web::Query<Parameters>) -> Reply<report::Ledger> {
    let (filter, window) = (query.filter()?, query.window(50, MOST_ROWS)?);
    let conn = &mut *api.services.reads.conn().await?;
    let among = match query.index_number(conn).await? {
        Some(number) => Some(payments::of_index(conn, number).await?),
        None => None,
    };
    Ok(web::Json(report::list(conn, filter, among, window).await?))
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
