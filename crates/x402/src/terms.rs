//! What a seller asks for, and whether a payment meets it.

use chrono::{DateTime, Utc};
use serde_json::{Map, Value, json};

use crate::wire::{self, SCHEME, TICKET};
use crate::{Micros, Network, Payment, Version, Wallet};

/// How long buyers are asked to make an authorization last.
pub const TIMEOUT_SECONDS: u64 = 60;

/// The longest life accepted: an hour, and slack for clocks. Facilitators set no limit, and a
/// settlement can stay in doubt for as long as its authorization lives.
pub const MAX_VALIDITY_SECONDS: u64 = 3900;

const MIME_TYPE: &str = "application/json";

/// The price of one request.
#[derive(Clone, Debug)]
pub struct Terms {
    pub network: Network,
    pub pay_to: Wallet,
    pub price: Micros,
    /// The absolute URL that buyers see.
    pub resource: String,
    pub description: String,
    /// Version 2 extensions by name, such as `bazaar` and `sign-in-with-x`.
    pub extensions: Map<String, Value>,
}

/// One 402 that serves both versions.
#[derive(Clone, Debug)]
pub struct Challenge {
    /// The response body, which version 1 clients read.
    pub body: Value,
    /// The value of [`PAYMENT_REQUIRED`](crate::PAYMENT_REQUIRED), which version 2 clients read.
    /// Its offer holds a new secret, which comes back as [`Payment::ticket`].
    pub header: String,
}

/// Why a payment does not meet the terms.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Mismatch {
    #[error("the payment is for another network; pay on {0}")]
    Network(Network),
    #[error("the payment is made out to another wallet; pay {0}")]
    Payee(Wallet),
    #[error("the payment is for {paid} and the price is {price}; sign for exactly the price")]
    Amount { paid: Micros, price: Micros },
    #[error("the payment has expired; check your clock and sign a new one")]
    Expired,
    #[error("the payment stays valid for over an hour; set validBefore {TIMEOUT_SECONDS} seconds ahead")]
    ValidTooLong,
}

impl Terms {
    /// The 402 for these terms. `error` tells the buyer why it was sent.
    pub fn challenge(&self, error: &str) -> Challenge {
        let mut body = self.quote(Version::V1);
        body["error"] = error.into();
        Challenge { body, header: wire::encode(&self.required(error)) }
    }

    /// The quote of version 2 alone, as JSON. Its offer holds a new secret.
    pub fn required(&self, error: &str) -> Value {
        let mut quote = self.quote(Version::V2);
        quote["error"] = error.into();
        quote["accepts"][0]["extra"][TICKET] = wire::new_ticket().into();
        quote
    }

    /// Checks all that needs no chain. The signature and the balance are the facilitator's to judge.
    pub fn check(&self, payment: &Payment, now: DateTime<Utc>) -> Result<(), Mismatch> {
        let authorization = &payment.authorization;
        let life = authorization.valid_before.saturating_sub(now.timestamp().unsigned_abs());
        if payment.network != self.network {
            Err(Mismatch::Network(self.network))
        } else if authorization.to != self.pay_to {
            Err(Mismatch::Payee(self.pay_to))
        } else if authorization.value != self.price.0 {
            Err(Mismatch::Amount { paid: Micros(authorization.value), price: self.price })
        } else if life == 0 {
            Err(Mismatch::Expired)
        } else if life > MAX_VALIDITY_SECONDS {
            Err(Mismatch::ValidTooLong)
        } else {
            Ok(())
        }
    }

    /// The body of a facilitator call, built from our terms and never from the buyer's copy of them.
    pub(crate) fn facilitator_request(&self, payment: &Payment, version: Version) -> Value {
        let quote = self.quote(version);
        let requirements = &quote["accepts"][0];
        json!({
            "x402Version": version as u8,
            "paymentPayload": payment.envelope(version, requirements, &quote),
            "paymentRequirements": requirements,
        })
    }

    fn quote(&self, version: Version) -> Value {
        let (name, domain_version) = self.network.usdc_domain();
        let mut accepts = json!({
            "scheme": SCHEME,
            "network": self.network.name(version),
            "payTo": self.pay_to,
            "maxTimeoutSeconds": TIMEOUT_SECONDS,
            "asset": self.network.usdc(),
            "extra": {"name": name, "version": domain_version},
        });
        let mut quote = json!({"x402Version": version as u8});
        match version {
            Version::V1 => {
                accepts["maxAmountRequired"] = self.price.0.to_string().into();
                accepts["resource"] = self.resource.as_str().into();
                accepts["description"] = self.description.as_str().into();
                accepts["mimeType"] = MIME_TYPE.into();
            }
            Version::V2 => {
                accepts["amount"] = self.price.0.to_string().into();
                quote["resource"] =
                    json!({"url": self.resource, "description": self.description, "mimeType": MIME_TYPE});
                if !self.extensions.is_empty() {
                    quote["extensions"] = self.extensions.clone().into();
                }
            }
        }
        quote["accepts"] = json!([accepts]);
        quote
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use crate::{Key, Quote};

    pub fn terms() -> Terms {
        Terms {
            network: Network::Base,
            pay_to: format!("0x{}", "22".repeat(20)).parse().unwrap(),
            price: Micros(10_000),
            resource: "https://api.example/search".into(),
            description: "One query".into(),
            extensions: Map::new(),
        }
    }

    pub fn payment() -> Payment {
        let quote = Quote::read(Some(&terms().challenge("pay").header), b"").unwrap();
        Payment::decode(&quote.offer(Network::Base).unwrap().sign(&Key::random()).value).unwrap()
    }

    #[test]
    fn the_body_is_version_1_and_the_header_version_2() {
        let Challenge { body, header } = terms().challenge("pay");
        let expected = json!({"x402Version": 1, "error": "pay", "accepts": [{
            "scheme": "exact", "network": "base", "maxAmountRequired": "10000",
            "resource": "https://api.example/search", "description": "One query",
            "mimeType": "application/json", "payTo": "0x2222222222222222222222222222222222222222",
            "maxTimeoutSeconds": 60, "asset": "0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913",
            "extra": {"name": "USD Coin", "version": "2"},
        }]});
        assert_eq!(body, expected);
        let header: Value = wire::decode(&header).unwrap();
        assert_eq!(header["x402Version"], 2);
        assert_eq!(header["accepts"][0]["network"], "eip155:8453");
        assert_eq!(header["accepts"][0]["amount"], "10000");
        assert_eq!(header["resource"]["url"], "https://api.example/search");
    }

    #[test]
    fn each_quote_has_its_own_ticket_which_the_facilitator_is_not_told() {
        let (one, other) = (payment(), payment());
        assert_ne!(one.ticket, other.ticket);
        let told = terms().facilitator_request(&one, Version::V2).to_string();
        assert!(!told.contains(&one.ticket.unwrap()));
    }

    #[test]
    fn a_payment_must_match_every_term() {
        let check = |change: fn(&mut Payment)| {
            let mut payment = payment();
            change(&mut payment);
            terms().check(&payment, Utc::now())
        };
        assert_eq!(check(|_| ()), Ok(()));
        assert_eq!(check(|p| p.network = Network::BaseSepolia), Err(Mismatch::Network(Network::Base)));
        assert!(matches!(check(|p| p.authorization.to = p.authorization.from), Err(Mismatch::Payee(_))));
        assert!(matches!(check(|p| p.authorization.value += 1), Err(Mismatch::Amount { .. })));
        assert_eq!(check(|p| p.authorization.valid_before = 1), Err(Mismatch::Expired));
        assert_eq!(check(|p| p.authorization.valid_before = u64::MAX), Err(Mismatch::ValidTooLong));
    }
}
