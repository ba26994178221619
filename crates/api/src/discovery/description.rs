use std::collections::HashMap;

use actix_web::{HttpRequest, http::Method};
use serde_json::{Value, json};
use url::Url;
use utoipa::openapi::OpenApi;

use super::{bazaar, openapi::drop_integer_formats};

/// What the handlers say of themselves, whatever the settings.
pub(crate) struct Description {
    /// An OpenAPI document.
    pub(super) routes: Value,
    /// The Bazaar extension of each path that takes a POST.
    listings: HashMap<String, Value>,
}

impl Description {
    pub fn new(routes: &OpenApi) -> Self {
        let paths = routes.paths.paths.keys();
        let mut routes = json!(routes);
        drop_integer_formats(&mut routes);
        let listings =
            paths.filter_map(|path| Some((path.clone(), bazaar::extension(&routes, path)?))).collect();
        Self { routes, listings }
    }

    /// The Bazaar extension of the route that `request` has matched.
    pub fn listing(&self, request: &HttpRequest, public_url: &Url) -> Option<Value> {
        let pattern = request.match_pattern().filter(|_| request.method() == Method::POST)?;
        let mut listing = self.listings.get(pattern.trim_start_matches("/api"))?.clone();
        if pattern.contains("{reference}") {
            // A catalog lists the route as its origin and this path, in place of the URL that names one index.
            let base = public_url.path().trim_end_matches('/');
            listing["routeTemplate"] =
                format!("{base}{}", pattern.replace("{reference}", ":reference")).into();
        }
        Some(listing)
    }
}
