//! The operator's read-only views.

mod gate;
mod metrics;
mod views;

use actix_web::{middleware::from_fn, web};

/// Mounts `/admin`. Whatever is added here is behind the gate.
pub(crate) fn configure(app: &mut web::ServiceConfig) {
    let views = web::scope("/admin")
        .configure(crate::conventions::apply)
        .service(views::totals)
        .service(views::over_time)
        .service(views::all_indexes)
        .service(views::list_documents)
        .service(views::one_document)
        .service(views::fetches)
        .service(views::ledger)
        .service(metrics::metrics);
    app.service(views.wrap(from_fn(gate::guard)));
}
