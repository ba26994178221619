//! The two sites, each beside its part of the API, as `deploy/nginx` lays them out in production.

mod pages;

use std::collections::BTreeMap;

use actix_web::{middleware::from_fn, web};

use crate::{Api, admin, conventions, local, routes};
use pages::Pages;

/// The public site's `files`, with the API under `/api` and at the root. No admin route is mounted, so no
/// spelling of a path can reach one.
pub fn public(
    api: web::Data<Api>,
    files: BTreeMap<String, Vec<u8>>,
) -> impl Fn(&mut web::ServiceConfig) + Clone + Send + 'static {
    origin(api, files, |app| {
        app.service(web::scope("/api").configure(routes::public)).configure(routes::public);
    })
}

/// The admin site's `files`, with `/api/admin` and no other part of the API.
pub fn admin(
    api: web::Data<Api>,
    files: BTreeMap<String, Vec<u8>>,
) -> impl Fn(&mut web::ServiceConfig) + Clone + Send + 'static {
    origin(api, files, |app| {
        app.service(web::scope("/api").configure(conventions::apply).configure(admin::configure));
    })
}

fn origin(
    api: web::Data<Api>,
    files: BTreeMap<String, Vec<u8>>,
    mount: fn(&mut web::ServiceConfig),
) -> impl Fn(&mut web::ServiceConfig) + Clone + Send + 'static {
    let pages = web::Data::new(Pages::new(files));
    move |app| {
        let all = web::scope("").configure(mount).default_service(web::to(pages::serve));
        app.app_data(api.clone()).app_data(pages.clone()).service(all.wrap(from_fn(local::guard)));
    }
}
