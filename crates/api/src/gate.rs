//! Between HTTP and the services: a request becomes a [`Call`], and the reply becomes a response.

use std::rc::Rc;

use actix_web::{
    FromRequest, HttpRequest, HttpResponse, ResponseError,
    dev::Payload,
    http::{StatusCode, header},
    web,
};
use futures_util::future::LocalBoxFuture;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;
use wuzzy_billing::Request;
use wuzzy_services::{Call, Reply, ServiceError, Services};
use wuzzy_x402::{Version, sign_in};

use crate::{
    Api, ApiError, body, cors,
    discovery::Description,
    download, local,
    traffic::{self, InFlight},
};

/// The extractor of every route that charges or needs to know its caller.
pub(crate) struct Gate {
    api: web::Data<Api>,
    call: Call,
    slot: Option<Rc<InFlight>>,
}

impl FromRequest for Gate {
    type Error = actix_web::Error;
    type Future = LocalBoxFuture<'static, Result<Self, Self::Error>>;

    fn from_request(http: &HttpRequest, _: &mut Payload) -> Self::Future {
        let http = http.clone();
        Box::pin(async move {
            let (api, description) = <(web::Data<Api>, web::Data<Description>)>::extract(&http).await?;
            Ok(Self { call: call(&api, &description, &http), api, slot: traffic::hold_slot(&http) })
        })
    }
}

impl Gate {
    /// Runs one operation of the services, and makes the response.
    pub async fn run(
        self,
        operation: impl AsyncFnOnce(&Services, Call) -> Result<Reply, ServiceError> + 'static,
    ) -> HttpResponse {
        let Self { api, call, slot } = self;
        // This future is dropped when its client goes away. The operation is a task of its own, so that it is
        // only told of that, and can finish a settlement.
        let _tell_on_drop = call.abandoned.clone().drop_guard();
        let shared = api.clone();
        let task = async move {
            let _slot = slot;
            operation(&shared.services, call).await
        };
        let reply = actix_web::rt::spawn(task.in_current_span()).await;
        let mut response = match reply.unwrap_or_else(|panic| Err(ServiceError::internal(panic))) {
            Ok(reply) => respond(&api, reply),
            Err(error) => ApiError::from(error).error_response(),
        };
        response.headers_mut().insert(header::CACHE_CONTROL, header::HeaderValue::from_static("no-store"));
        if api.services.meter.is_some() {
            cors::allow(&mut response);
        }
        response
    }
}

fn call(api: &Api, description: &Description, http: &HttpRequest) -> Call {
    // A value that is not text reads as empty, which then fails to decode.
    let header =
        |name: &str| http.headers().get(name).map(|value| value.to_str().unwrap_or_default().to_owned());
    let (method, pattern) = (http.method().as_str(), http.match_pattern().unwrap_or_default());
    let (public_url, body) = (api.public_url(http), body::take(http));
    Call {
        request: Request::new(
            &public_url,
            method,
            &pattern,
            http.path(),
            body.as_deref().unwrap_or_default(),
        ),
        body,
        payment: Version::ALL.iter().find_map(|version| header(version.payment_header())),
        sign_in: header(sign_in::NAME),
        proven: None,
        audience: local::audience(&api.config, http),
        listing: description.listing(http, &public_url),
        abandoned: CancellationToken::new(),
    }
}

fn respond(api: &Api, Reply { status, json, receipt, .. }: Reply) -> HttpResponse {
    let status = StatusCode::from_u16(status).expect("it was stored from a status code");
    let mut response = HttpResponse::build(status);
    if let Some(receipt) = receipt {
        response.insert_header((receipt.name, receipt.value));
    }
    response.content_type(header::ContentType::json()).body(download::body(
        json,
        &api.services.answers,
        api.config.stall_limit,
    ))
}
