//! Every route, in one place.

use std::sync::LazyLock;

use actix_web::{App, middleware::from_fn, web};
use utoipa_actix_web::{AppExt, service_config::ServiceConfig};

use crate::{
    about, admin, bot_key, changes, contents, conventions, cors,
    discovery::{self, Description},
    health, indexes, local, mcp, search, sites, web_read, web_search,
};

static DESCRIPTION: LazyLock<web::Data<Description>> = LazyLock::new(|| {
    web::Data::new(Description::new(&App::new().into_utoipa_app().configure(documented).split_for_parts().1))
});

/// Mounts the API. The app must hold a `web::Data<Api>`.
pub fn configure(app: &mut web::ServiceConfig) {
    app.service(web::scope("").configure(admin::configure).configure(public).wrap(from_fn(local::guard)));
}

/// All but the admin routes.
pub(crate) fn public(app: &mut web::ServiceConfig) {
    conventions::apply(app);
    app.app_data(DESCRIPTION.clone());
    documented(&mut ServiceConfig::new(app));
    app.service(cors::preflight()).service(web_search::preflight);
    // For the public site's pages; agents have /llms.txt.
    app.service(about::describe).service(web_read::read);
    // For the sites that we crawl.
    app.service(bot_key::directory);
    // MCP clients ask it for its tools, so /openapi.json leaves it out.
    app.service(mcp::route());
    app.service(discovery::wrong_methods(&DESCRIPTION));
}

/// The routes that `/openapi.json` describes.
fn documented(app: &mut ServiceConfig) {
    // Open.
    app.service(health::live).service(health::ready);
    app.service(discovery::llms_txt).service(discovery::openapi_json);
    app.service(indexes::list_indexes).service(indexes::index_status).service(sites::list_sites);

    // Rate-limited, and off by default.
    app.service(web_search::web_search);

    // Paid over x402.
    app.service(search::search);
    app.service(contents::read_contents).service(changes::list_changes);
    app.service(indexes::commission_index).service(indexes::append_urls);

    // Free, for a wallet that proves itself.
    app.service(indexes::set_allowlist).service(indexes::delete_index);
}
