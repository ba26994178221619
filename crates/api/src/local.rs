//! Keeps web pages away from a server whose only protection is that it listens on loopback.
//!
//! A browser on the same machine reaches loopback for any page that it shows. That page can point its own
//! name at 127.0.0.1 and read the answers, which `Host` gives away, or post blindly, which `Origin` does.

use std::net::IpAddr;

use actix_web::{
    Error, HttpRequest,
    body::MessageBody,
    dev::{ServiceRequest, ServiceResponse},
    http::{StatusCode, header, uri::Authority},
    middleware::Next,
    web,
};
use url::Url;

use crate::{Api, ApiConfig, ApiError};

/// Refuses foreign pages while the meter is off and the server is on loopback.
pub(crate) async fn guard(
    api: web::Data<Api>,
    request: ServiceRequest,
    next: Next<impl MessageBody>,
) -> Result<ServiceResponse<impl MessageBody>, Error> {
    if api.config.services.meter.is_none() && request.app_config().local_addr().ip().is_loopback() {
        check(&api.config, request.request())?;
    }
    next.call(request).await
}

/// Whether the request names this machine in a way that nobody else's DNS can.
pub(crate) fn is_addressed_locally(config: &ApiConfig, request: &HttpRequest) -> bool {
    // Browsers always send a host.
    let Some(host) = request.headers().get(header::HOST) else { return true };
    Authority::try_from(host.as_bytes()).is_ok_and(|authority| {
        let name = authority.host().trim_matches(['[', ']']).trim_end_matches('.').to_ascii_lowercase();
        name.parse::<IpAddr>().is_ok()
            || name.rsplit('.').next() == Some("localhost")
            || name.eq_ignore_ascii_case(&config.address.host)
    })
}

fn check(config: &ApiConfig, request: &HttpRequest) -> Result<(), ApiError> {
    let text = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
    let host = text(header::HOST).unwrap_or_default();
    let is_public = |authority: &str| {
        let public_name = config.public_url.as_ref().and_then(Url::host_str);
        let authority = Authority::try_from(authority).ok();
        authority.zip(public_name).is_some_and(|(found, name)| found.host().eq_ignore_ascii_case(name))
    };
    if !is_addressed_locally(config, request) && !is_public(host) {
        return Err(ApiError::new(
            StatusCode::FORBIDDEN,
            "this unmetered server answers only to localhost; set WUZZY_PUBLIC_URL to reach it by another name",
        ));
    }
    // /web-search changes nothing, and has its own list of origins.
    let origin =
        text(header::ORIGIN).filter(|_| !matches!(request.path(), "/web-search" | "/api/web-search"));
    match origin.map(|origin| origin.split_once("://").unwrap_or_default().1) {
        Some(page) if !page.eq_ignore_ascii_case(host) && !is_public(page) => Err(ApiError::new(
            StatusCode::FORBIDDEN,
            "this unmetered server takes no requests from other sites' pages; call it from a program",
        )),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use actix_web::test::TestRequest;
    use wuzzy_settings::Vars;

    use super::*;

    fn allows(host: &str, origin: Option<&str>) -> bool {
        let settings = [
            ("X402_ENABLED", "false"),
            ("HOST", "devbox"),
            ("WUZZY_PUBLIC_URL", "https://search.example/api"),
        ];
        let config = ApiConfig::from_vars(&Vars::from_iter(settings)).unwrap();
        let mut request = TestRequest::post().uri("/indexes").insert_header((header::HOST, host));
        if let Some(origin) = origin {
            request = request.insert_header((header::ORIGIN, origin));
        }
        check(&config, &request.to_http_request()).is_ok()
    }

    #[test]
    fn only_names_that_no_stranger_controls_are_answered() {
        for host in
            ["127.0.0.1:3000", "[::1]:80", "LocalHost.", "app.localhost:1", "devbox", "search.example"]
        {
            assert!(allows(host, None), "{host}");
        }
        for host in ["other.example", "localhost.other.example", "127.0.0.1.other.example", "xlocalhost", ""]
        {
            assert!(!allows(host, None), "{host}");
        }
    }

    #[test]
    fn only_the_servers_own_pages_may_call_it() {
        for origin in ["http://127.0.0.1:3000", "https://search.example"] {
            assert!(allows("127.0.0.1:3000", Some(origin)), "{origin}");
        }
        for origin in ["https://other.example", "http://192.0.2.1", "http://127.0.0.1:8000", "null"] {
            assert!(!allows("127.0.0.1:3000", Some(origin)), "{origin}");
        }
    }
}
