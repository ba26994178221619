//! The operator's read-only views.

mod gate;
mod indexes;
mod metrics;
mod pages;
mod parameters;
mod totals;

use actix_web::{middleware::from_fn, web};

type Reply<T> = Result<web::Json<T>, crate::ApiError>;

/// Mounts `/admin`. Whatever is added here is behind the gate.
pub(crate) fn configure(app: &mut web::ServiceConfig) {
    let views = web::scope("/admin")
        .configure(crate::conventions::apply)
        .service((totals::totals, totals::over_time, totals::ledger))
        .service((indexes::all_indexes, indexes::one_index, indexes::list_sources))
        .service((pages::list_documents, pages::one_document, pages::list_snapshots, pages::one_snapshot))
        .service((pages::fetches, pages::look_up))
        .service(metrics::metrics);
    app.service(views.wrap(from_fn(gate::guard)));
}
