//! A known path with another method is told which methods it has.

use actix_web::{Resource, http::StatusCode, web};

use super::{description::Description, openapi::is_served};
use crate::{Api, ApiError};

/// A 405 for each documented path. Mount these after every real route.
pub(crate) fn wrong_methods(description: &'static Description) -> Vec<Resource> {
    let refusal = |(path, item): (&'static String, &'static serde_json::Value)| {
        web::resource(path).to(async move |api: web::Data<Api>| {
            if !is_served(&api.config, path) {
                return Err::<String, _>(ApiError::no_such_route());
            }
            let methods = item.as_object().into_iter().flatten().map(|(method, _)| method.to_uppercase());
            let methods: Vec<_> = methods.collect();
            let cure = format!("wrong method for this route; use {}", methods.join(" or "));
            Err(ApiError::new(StatusCode::METHOD_NOT_ALLOWED, cure).with_header("allow", methods.join(", ")))
        })
    };
    description.routes["paths"].as_object().into_iter().flatten().map(refusal).collect()
}
