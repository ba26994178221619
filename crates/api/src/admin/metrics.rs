//! `GET /admin/metrics`, for Prometheus.

use actix_web::{HttpResponse, get, web};
use prometheus_client::{encoding::text::encode, metrics::gauge::ConstGauge, registry::Registry};
use wuzzy_store::status;

use crate::{Api, ApiError, traffic};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// This process's requests, and the work that the whole store owes. It answers while the database is down.
#[get("/metrics")]
pub(super) async fn metrics(api: web::Data<Api>) -> Result<HttpResponse, ApiError> {
    let mut registry = Registry::with_prefix("wuzzy");
    traffic::register(&mut registry);
    let pending = async {
        let conn = &mut *api.services.db.conn().await?;
        let settlements = wuzzy_billing::report::count_settling(conn).await?;
        status::pending(conn, settlements).await
    }
    .await;
    let mut gauge = |name, help, value: i64| registry.register(name, help, ConstGauge::new(value));
    gauge("database_up", "Whether the database answered", pending.is_ok().into());
    if let Ok(pending) = pending {
        gauge("owed_paid_urls", "Paid URLs to fetch", pending.paid_urls);
        gauge("owed_indexing", "Pages to index", pending.indexing);
        gauge("owed_embedding", "Pages to embed", pending.embedding);
        gauge("owed_attestations", "Snapshots to attest", pending.attestations);
        gauge("owed_settlements", "Payments whose settlement is in doubt", pending.settlements);
    }
    let mut text = String::new();
    encode(&mut text, &registry).map_err(wuzzy_services::ServiceError::internal)?;
    Ok(HttpResponse::Ok().content_type(OPEN_METRICS).body(text))
}
