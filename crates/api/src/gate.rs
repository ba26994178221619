//! The payment gate, which every route that charges or needs to know its caller goes through.
//!
//! A handler takes a [`Gate`] and gives [`Gate::run`] its work. The work reads the body, calls
//! [`Gate::charge`] or [`Gate::identify`], checks access, and returns a [`Sale`]. An error at any
//! point costs the buyer nothing, since only a returned sale is settled. A payment that is already
//! on its way to the chain is finished without running the work again.

pub(crate) mod body;
mod cors;
mod sale;

use actix_web::{
    FromRequest, HttpRequest, HttpResponse, ResponseError,
    dev::Payload,
    http::{StatusCode, header},
    web,
};
pub(crate) use cors::preflight;
use futures_util::future::LocalBoxFuture;
pub(crate) use sale::{Buyer, Sale, answer};
use serde::de::DeserializeOwned;
use serde_json::Value;
use wuzzy_billing::{BillingError, Claim, Delivery, Meter, Presented, Request};
use wuzzy_x402::{Micros, PAYMENT_REQUIRED, Payment, Terms, Version, Wallet, sign_in};

use crate::{ApiError, Service};

const NO_PAYMENT: &str = "X-PAYMENT header is required";

/// What a request costs.
pub(crate) enum Price {
    /// One search.
    Query,
    /// This many pages of an index.
    Pages(usize),
}

/// What a route sells.
pub(crate) struct Offer {
    pub price: Price,
    /// Shown to the buyer and the facilitator, so it names no index. `None` describes a search.
    pub description: Option<String>,
    /// The Bazaar extension, by which catalogs of paid services learn how to call the route.
    pub discovery: Option<&'static Value>,
}

/// A request, with whatever payment or sign-in came with it.
pub(crate) struct Gate {
    pub service: web::Data<Service>,
    http: HttpRequest,
    request: Request,
    body: Result<web::Bytes, body::Unreadable>,
    /// The claimed payment, or why a 402 is due.
    claim: Result<Claim, String>,
}

impl FromRequest for Gate {
    type Error = ApiError;
    type Future = LocalBoxFuture<'static, Result<Self, ApiError>>;

    fn from_request(http: &HttpRequest, payload: &mut Payload) -> Self::Future {
        let (http, mut payload) = (http.clone(), payload.take());
        Box::pin(async move {
            let service = web::Data::<Service>::extract(&http).await.map_err(ApiError::internal)?;
            let body = body::read(&http, &mut payload).await;
            let request = Request::new(
                &service.public_url(&http),
                http.method().as_str(),
                &http.match_pattern().unwrap_or_default(),
                http.path(),
                body.as_deref().unwrap_or_default(),
            );
            Ok(Self { service, http, request, body, claim: Err(NO_PAYMENT.to_owned()) })
        })
    }
}

impl Gate {
    /// Runs a route's work, settles what it sold, and makes the response.
    pub async fn run(mut self, work: impl AsyncFnOnce(&Gate) -> Result<Sale, ApiError>) -> HttpResponse {
        let mut response = self.pass(work).await.unwrap_or_else(|error| error.error_response());
        response.headers_mut().insert(header::CACHE_CONTROL, header::HeaderValue::from_static("no-store"));
        if self.meter().is_some() {
            cors::allow(&mut response);
        }
        response
    }

    /// The request's body.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T, ApiError> {
        body::parse(self.body.as_ref()?)
    }

    /// Answers 402 unless the request carries a valid payment for `offer`. Call it once the request
    /// is known to be well formed, and before checking access.
    pub async fn charge(&self, offer: Offer) -> Result<Buyer, ApiError> {
        let Some(meter) = self.meter() else { return Ok(Buyer(None)) };
        let price = match offer.price {
            Price::Query => meter.config.price,
            Price::Pages(pages) => meter.config.page_price.times(pages).unwrap_or(Micros(u64::MAX)),
        };
        let description = offer.description.as_ref().unwrap_or(&meter.config.description);
        let mut terms = meter.terms(&self.request, price, description);
        terms.extensions.extend(offer.discovery.map(|discovery| ("bazaar".to_owned(), discovery.clone())));
        let claim = self.claim.as_ref().map_err(|reason| payment_required(&terms, reason))?;
        let payment = meter.verify(claim, &terms).await.map_err(|error| refusal(error, Some(&terms)))?;
        Ok(Buyer(Some(Box::new(sale::Bill { meter: meter.clone(), payment, terms }))))
    }

    /// Answers 402 unless the caller proves a wallet, by a sign-in or by a payment that is never settled.
    /// `purpose` is shown to the signer. With the meter off there is no wallet.
    pub async fn identify(&self, purpose: &str) -> Result<Option<Wallet>, ApiError> {
        let Some(meter) = self.meter() else { return Ok(None) };
        let description = format!("{purpose}. The payment only proves your wallet and is never settled");
        let mut terms = meter.terms(&self.request, meter.config.price, &description);
        let proven = match (&self.claim, self.header(sign_in::NAME)) {
            (Ok(claim), _) => meter.identify(claim, &terms).await,
            (_, Some(proof)) => meter.sign_in(proof, &self.request, purpose).await,
            (Err(reason), None) => Err(BillingError::Rejected(reason.clone())),
        };
        proven.map(Some).map_err(|error| {
            terms
                .extensions
                .insert(sign_in::NAME.to_owned(), meter.sign_in_challenge(&self.request, purpose));
            refusal(error, Some(&terms))
        })
    }

    /// Whether the request carries a payment or a sign-in, valid or not.
    pub fn has_credentials(&self) -> bool {
        self.payment_header().or(self.header(sign_in::NAME)).is_some()
    }

    async fn pass(
        &mut self,
        work: impl AsyncFnOnce(&Gate) -> Result<Sale, ApiError>,
    ) -> Result<HttpResponse, ApiError> {
        // What the request would have been is unknown, and the buyer will send it again with this payment.
        if let Err(fault @ body::Unreadable::CutShort) = &self.body {
            return Err(fault.into());
        }
        // The payment is bound to this request even if the request turns out to be bad, so that a
        // header that has been seen once can never serve another.
        match (self.meter(), self.payment_header().map(Payment::decode)) {
            (None, _) | (_, None) => {}
            (_, Some(Err(cause))) => self.claim = Err(format!("the payment header is malformed: {cause}")),
            (Some(meter), Some(Ok(payment))) => match meter
                .present(&payment, &self.request, self.header(sign_in::NAME))
                .await
            {
                Ok(Presented::Paid(delivery)) => return Ok(deliver(delivery)),
                Ok(Presented::Fresh(claim)) => self.claim = Ok(claim),
                Err(BillingError::Rejected(reason)) => self.claim = Err(reason),
                Err(BillingError::Contested(reason)) => {
                    return Err(payment_required(&meter.contested_terms(&payment, &self.request), &reason));
                }
                Err(error) => return Err(refusal(error, None)),
            },
        }
        let outcome = match work(self).await {
            Ok(Sale::Due(bill, goods)) => match bill.meter.settle(bill.payment, goods).await {
                Ok(delivery) => return Ok(deliver(delivery)),
                Err(error) => Err(refusal(error, Some(&bill.terms))),
            },
            Ok(Sale::Free(answer)) => Ok(respond(answer)),
            Err(error) => Err(error),
        };
        if let Ok(claim) = &self.claim {
            claim.release().await;
        }
        outcome
    }

    fn meter(&self) -> Option<&Meter> {
        self.service.meter.as_ref()
    }

    fn payment_header(&self) -> Option<&str> {
        Version::ALL.iter().find_map(|version| self.header(version.payment_header()))
    }

    /// A value that is not text reads as empty, which then fails to decode.
    fn header(&self, name: &str) -> Option<&str> {
        self.http.headers().get(name).map(|value| value.to_str().unwrap_or_default())
    }
}

fn respond(answer: wuzzy_billing::Answer) -> HttpResponse {
    let status = StatusCode::from_u16(answer.status).expect("it was stored from a status code");
    HttpResponse::build(status).content_type(header::ContentType::json()).body(answer.json)
}

fn deliver(Delivery { answer, receipt }: Delivery) -> HttpResponse {
    let mut response = respond(answer);
    let value = receipt.value.try_into().expect("base64 is a valid header value");
    response.headers_mut().insert(header::HeaderName::from_static(receipt.name), value);
    response
}

fn payment_required(terms: &Terms, reason: &str) -> ApiError {
    let mut challenge = terms.challenge(reason);
    ApiError::new(StatusCode::PAYMENT_REQUIRED, reason)
        .with("x402Version", challenge.body["x402Version"].take())
        .with("accepts", challenge.body["accepts"].take())
        .with_header(PAYMENT_REQUIRED, challenge.header)
}

/// Only a rejection is a 402, because a 402 makes clients sign again.
fn refusal(error: BillingError, terms: Option<&Terms>) -> ApiError {
    match (error, terms) {
        (BillingError::Rejected(reason), Some(terms)) => payment_required(terms, &reason),
        (BillingError::Store(error), _) => error.into(),
        (error @ BillingError::TooManyUnsettled(_), _) => {
            ApiError::new(StatusCode::TOO_MANY_REQUESTS, error).with_header("retry-after", "2")
        }
        (error, _) => ApiError::new(StatusCode::SERVICE_UNAVAILABLE, error),
    }
}
