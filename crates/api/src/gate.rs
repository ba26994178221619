//! Between HTTP and the services: a request becomes a [`Call`], and the reply becomes a response.

use actix_web::{
    FromRequest, HttpRequest, HttpResponse, ResponseError,
    dev::Payload,
    http::{StatusCode, header},
    web,
};
use futures_util::future::LocalBoxFuture;
use wuzzy_billing::Request;
use wuzzy_services::{Call, Reply, ServiceError, Services};
use wuzzy_x402::{Version, sign_in};

use crate::{Api, ApiError, body, cors, discovery::Description};

/// The extractor of every route that charges or needs to know its caller.
pub(crate) struct Gate {
    api: web::Data<Api>,
    call: Result<Call, ApiError>,
}

impl FromRequest for Gate {
    type Error = actix_web::Error;
    type Future = LocalBoxFuture<'static, Result<Self, Self::Error>>;

    fn from_request(http: &HttpRequest, payload: &mut Payload) -> Self::Future {
        let (http, mut payload) = (http.clone(), payload.take());
        Box::pin(async move {
            let (api, description) = <(web::Data<Api>, web::Data<Description>)>::extract(&http).await?;
            let call =
                body::read(&http, &mut payload).await.map(|body| call(&api, &description, &http, body));
            Ok(Self { api, call })
        })
    }
}

impl Gate {
    /// Runs one operation of the services, and makes the response.
    pub async fn run(
        self,
        operation: impl AsyncFnOnce(&Services, Call) -> Result<Reply, ServiceError>,
    ) -> HttpResponse {
        let Self { api, call } = self;
        let reply = async { Ok::<_, ApiError>(operation(&api.services, call?).await?) };
        let mut response = reply.await.map_or_else(|error| error.error_response(), respond);
        response.headers_mut().insert(header::CACHE_CONTROL, header::HeaderValue::from_static("no-store"));
        if api.services.meter.is_some() {
            cors::allow(&mut response);
        }
        response
    }
}

fn call(
    api: &Api,
    description: &Description,
    http: &HttpRequest,
    body: Result<web::Bytes, ServiceError>,
) -> Call {
    // A value that is not text reads as empty, which then fails to decode.
    let header =
        |name: &str| http.headers().get(name).map(|value| value.to_str().unwrap_or_default().to_owned());
    let (method, pattern) = (http.method().as_str(), http.match_pattern().unwrap_or_default());
    Call {
        request: Request::new(
            &api.public_url(http),
            method,
            &pattern,
            http.path(),
            body.as_deref().unwrap_or_default(),
        ),
        body,
        payment: Version::ALL.iter().find_map(|version| header(version.payment_header())),
        sign_in: header(sign_in::NAME),
        listing: description.listing(http),
    }
}

fn respond(Reply { answer, receipt }: Reply) -> HttpResponse {
    let status = StatusCode::from_u16(answer.status).expect("it was stored from a status code");
    let mut response = HttpResponse::build(status);
    if let Some(receipt) = receipt {
        response.insert_header((receipt.name, receipt.value));
    }
    response.content_type(header::ContentType::json()).body(answer.json)
}
