//! Keeps web pages away from a server whose only protection is that it listens on loopback.
//!
//! A browser on the same machine reaches loopback for any page that it shows. That page can point its own
//! name at 127.0.0.1 and read the answers, which `Host` gives away, or post blindly, which `Origin` does.

use std::net::IpAddr;

use actix_web::{
    Error, HttpRequest,
    body::MessageBody,
    dev::{ServiceRequest, ServiceResponse},
    http::{StatusCode, Version, header, uri::Authority},
    middleware::Next,
    web,
};
use url::Url;
use wuzzy_services::Audience;

use crate::{Api, ApiConfig, ApiError};

const FORWARDED_FOR: &str = "x-forwarded-for";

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

/// Who a request is taken to come from. A proxy or a tunnel connects from loopback too, so the operator's own
/// request is one with no trace of either, and not from another site's page.
pub(crate) fn audience(config: &ApiConfig, request: &HttpRequest) -> Audience {
    let headers = request.headers();
    let host = headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    let is_operator = config.shows_private
        && request.peer_addr().is_some_and(|peer| peer.ip().to_canonical().is_loopback())
        && name_in(host).is_some_and(|name| is_loopback(&name) || is_localhost(&name))
        && headers.get(header::ORIGIN).is_none_or(|origin| *origin == format!("http://{host}"))
        && !headers.contains_key(FORWARDED_FOR)
        && !is_relayed(request);
    if is_operator { Audience::Operator } else { Audience::Public }
}

/// Whether a proxy passed the request on, and does not say that it came from this machine.
pub(crate) fn is_relayed(request: &HttpRequest) -> bool {
    let headers = request.headers();
    if headers.contains_key(FORWARDED_FOR) {
        let lists = headers.get_all(FORWARDED_FOR).map(|list| list.to_str().unwrap_or_default());
        return !lists.flat_map(|list| list.split(',')).all(is_loopback);
    }
    let is_of_a_proxy = |name: &str| name == "via" || name.contains("forwarded") || name.ends_with("-ip");
    // A bare `proxy_pass` of nginx adds no header, but speaks HTTP/1.0, as no browser or MCP client does.
    request.version() < Version::HTTP_11 || headers.keys().any(|name| is_of_a_proxy(name.as_str()))
}

/// Whether the request names this machine in a way that nobody else's DNS can.
pub(crate) fn is_addressed_locally(config: &ApiConfig, request: &HttpRequest) -> bool {
    // Browsers always send a host.
    let Some(host) = request.headers().get(header::HOST) else { return true };
    host.to_str().ok().and_then(name_in).is_some_and(|name| {
        name.parse::<IpAddr>().is_ok()
            || is_localhost(&name)
            || name.eq_ignore_ascii_case(&config.address.host)
    })
}

fn name_in(host: &str) -> Option<String> {
    Some(
        Authority::try_from(host)
            .ok()?
            .host()
            .trim_matches(['[', ']'])
            .trim_end_matches('.')
            .to_ascii_lowercase(),
    )
}

fn is_localhost(name: &str) -> bool {
    name.rsplit('.').next() == Some("localhost")
}

fn is_loopback(address: &str) -> bool {
    address.trim().parse::<IpAddr>().is_ok_and(|ip| ip.to_canonical().is_loopback())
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
    fn only_a_direct_request_from_this_machine_is_the_operators() {
        let config = ApiConfig::from_vars(&Vars::from_iter([("X402_ENABLED", "false")])).unwrap();
        let config = ApiConfig { shows_private: true, ..config };
        let of = |request: TestRequest| audience(&config, &request.to_http_request());
        let direct = || {
            TestRequest::get()
                .peer_addr("127.0.0.1:9".parse().unwrap())
                .insert_header(("host", "localhost:3000"))
        };
        for header in [("origin", "http://localhost:3000"), ("host", "127.0.0.1:3000"), ("host", "[::1]:80")]
        {
            assert_eq!(of(direct().insert_header(header)), Audience::Operator, "{header:?}");
        }
        for header in [
            ("host", "192.0.2.1:3000"),
            ("host", "other.example"),
            ("origin", "https://other.example"),
            ("x-forwarded-for", "127.0.0.1"),
            ("x-forwarded-proto", "https"),
            ("forwarded", "for=192.0.2.1"),
            ("x-real-ip", "192.0.2.1"),
            ("cf-connecting-ip", "192.0.2.1"),
            ("via", "1.1 proxy"),
        ] {
            assert_eq!(of(direct().insert_header(header)), Audience::Public, "{header:?}");
        }
        assert_eq!(of(direct().version(Version::HTTP_10)), Audience::Public);
        assert_eq!(of(direct().peer_addr("192.0.2.1:9".parse().unwrap())), Audience::Public);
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
