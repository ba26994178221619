//! The operator's read-only views.

mod gate;

use actix_web::{middleware::from_fn, web};

pub(crate) use gate::AdminGate;

/// Mounts `/admin`. Whatever is added here is behind the gate.
pub(crate) fn configure(app: &mut web::ServiceConfig) {
    let views = web::scope("/admin");
    app.service(views.wrap(from_fn(gate::guard)));
}
