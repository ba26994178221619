//! One call of a tool and its payment, which goes through the same gate and ledger as any other.

use std::cell::{Cell, OnceCell};

use actix_web::{HttpRequest, ResponseError};
use serde::{Serialize, de::DeserializeOwned};
use wuzzy_billing::Request;
use wuzzy_mcp::{Bought, CallToolResult, ToolCall, reply, x402};
use wuzzy_services::{Call, ErrorKind, Reply, ServiceError};
use wuzzy_x402::{Micros, Payment, Receipt, Wallet};

use super::PATH;
use crate::{Api, ApiError};

pub(super) struct Caller<'a> {
    pub api: &'a Api,
    pub http: &'a HttpRequest,
    /// The POST that carried the call.
    pub posted: &'a Call,
    request: Request,
    /// As a header would hold it.
    payment: Option<String>,
    /// Whether an operation has been given the payment, which serves only one.
    is_presented: Cell<bool>,
    proven: Cell<Option<Wallet>>,
    receipt: OnceCell<Receipt>,
}

impl<'a> Caller<'a> {
    /// Runs a tool. A failure is a result and no protocol error, so that the model reads it.
    pub async fn answer(
        api: &'a Api,
        http: &'a HttpRequest,
        posted: &'a Call,
        call: ToolCall,
    ) -> CallToolResult {
        let caller = Self {
            api,
            http,
            posted,
            request: Request::new(&api.public_url(http), "POST", PATH, PATH, &call.identity()),
            payment: call.payment.as_ref().map(Payment::header_value),
            is_presented: Cell::new(false),
            proven: Cell::new(None),
            receipt: OnceCell::new(),
        };
        let mut result = Box::pin(call.run(&caller)).await.unwrap_or_else(|error| caller.failure(&error));
        if caller.payment.is_some() && !caller.is_presented.get() {
            Box::pin(api.services.bind_payment(caller.paying(&()))).await;
        }
        if let Some(receipt) = caller.receipt.get() {
            x402::add_receipt(&mut result, receipt);
        }
        result
    }

    /// A request with the caller's payment and sign-in, unless an earlier one has had them.
    pub fn paying(&self, body: &impl Serialize) -> Call {
        let mut call = self.unpaid();
        call.body = Ok(serde_json::to_vec(body).expect("requests are plain JSON").into());
        if !self.is_presented.replace(true) {
            (call.payment, call.sign_in) = (self.payment.clone(), self.posted.sign_in.clone());
        }
        call
    }

    /// A request with no credential, but with the wallet that an earlier one has proved.
    pub fn unpaid(&self) -> Call {
        Call {
            request: self.request.clone(),
            body: Ok(Default::default()),
            payment: None,
            sign_in: None,
            proven: self.proven.get(),
            audience: self.posted.audience,
            listing: None,
            abandoned: self.posted.abandoned.clone(),
        }
    }

    /// Reads an operation's answer, and keeps its receipt and the wallet that it proved.
    pub fn take<T: DeserializeOwned>(&self, reply: Reply) -> anyhow::Result<Bought<T>> {
        self.proven.set(reply.proven.or(self.proven.get()));
        let value = serde_json::from_slice(&reply.json)?;
        let Some((receipt, payment)) = reply.receipt.zip(self.payment()) else {
            return Ok(Bought::free(value));
        };
        self.receipt.set(Receipt::decode(&receipt.value)?).ok();
        Ok(Bought { value, cost: format!("Paid {}.", Micros(payment.authorization.value)) })
    }

    pub fn payment(&self) -> Option<Payment> {
        Payment::decode(self.payment.as_ref()?).ok()
    }

    pub fn offers_payment(&self) -> bool {
        self.payment.is_some()
    }

    fn failure(&self, error: &anyhow::Error) -> CallToolResult {
        let Some(refusal) = error.downcast_ref::<ServiceError>() else {
            return reply::failed(reply::failure(error));
        };
        let status = ApiError::from(refusal.clone()).status_code().as_u16();
        let has_credentials = self.offers_payment() || self.posted.sign_in.is_some();
        let advice = match &refusal.kind {
            ErrorKind::PaymentRequired(terms) if has_credentials => {
                return x402::payment_required(terms, &refusal.message);
            }
            ErrorKind::PaymentRequired(terms) => return x402::payment_required(terms, "payment is required"),
            // A stock client would sign again, and so could pay twice.
            ErrorKind::Unavailable if self.offers_payment() => {
                "The payment may still settle. Send this call again with the same x402 payment, which cannot pay \
                 twice. If your client can only sign a new one, stop and tell the user."
            }
            _ => reply::after_refusal(status),
        };
        let mut result = reply::failed(reply::foreign_failure(&refusal.message, advice));
        x402::add_status(&mut result, status);
        result
    }
}
