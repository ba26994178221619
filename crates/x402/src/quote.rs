//! The buyer's side: reading a 402 and signing for it.

use chrono::Utc;
use serde::Deserialize;
use serde_json::Value;

use crate::wire::{self, SCHEME, TICKET, decimal};
use crate::{
    Authorization, Header, Key, Malformed, Micros, Network, Payment, QuoteError, Version, Wallet, sign_in,
};

/// However long a seller asks for, a signature of ours is spendable for at most this long.
const LONGEST_LIFE_SECONDS: u64 = 600;

/// A seller's 402, in one version.
#[derive(Clone, Debug)]
pub struct Quote {
    version: Version,
    message: Value,
}

/// One way to pay a [`Quote`]: exactly `price` in the USDC of `network`.
#[derive(Clone, Debug)]
pub struct Offer<'a> {
    pub network: Network,
    pub price: Micros,
    pub pay_to: Wallet,
    timeout_seconds: u64,
    accepted: &'a Value,
    quote: &'a Quote,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Requirements {
    scheme: String,
    network: String,
    asset: Wallet,
    pay_to: Wallet,
    #[serde(alias = "maxAmountRequired", with = "decimal")]
    amount: u64,
    max_timeout_seconds: u64,
}

impl Quote {
    /// Reads a 402 from its `PAYMENT-REQUIRED` header if it has one, else from its body.
    pub fn read(header: Option<&str>, body: &[u8]) -> Result<Self, QuoteError> {
        let message: Value = match header {
            Some(header) => wire::decode(header)?,
            None => serde_json::from_slice(body).map_err(|_| Malformed("its body is not JSON".into()))?,
        };
        let version = message["x402Version"].as_u64().and_then(Version::from_number);
        Ok(Self { version: version.ok_or(Malformed("x402Version is not 1 or 2".into()))?, message })
    }

    /// The version that payments for this quote are made in.
    pub fn version(&self) -> Version {
        self.version
    }

    /// The seller's reason for the 402. It is untrusted text.
    pub fn error(&self) -> Option<&str> {
        self.message["error"].as_str()
    }

    /// A version 2 extension, such as `bazaar`.
    pub fn extension(&self, name: &str) -> Option<&Value> {
        self.message["extensions"].get(name)
    }

    /// The same terms for another request, with a secret of its own, so that no two payments share one. Wuzzy keeps
    /// no record of its tickets, and takes any. `None` for a quote that has no ticket, as another seller's.
    pub fn with_new_ticket(&self) -> Option<Self> {
        let mut quote = self.clone();
        for accepted in quote.message.get_mut("accepts")?.as_array_mut()? {
            *accepted.get_mut("extra")?.get_mut(TICKET)? = wire::new_ticket().into();
        }
        Some(quote)
    }

    /// The cheapest offer in the USDC of `network`. Other assets, networks and schemes are never chosen.
    pub fn offer(&self, network: Network) -> Result<Offer<'_>, QuoteError> {
        let offers = self.message["accepts"].as_array().into_iter().flatten().filter_map(|accepted| {
            let wanted = Requirements::deserialize(accepted).ok()?;
            let method = accepted["extra"]["assetTransferMethod"].as_str().unwrap_or("eip3009");
            let payable = wanted.scheme == SCHEME
                && method == "eip3009"
                && wanted.network.parse() == Ok(network)
                && wanted.asset == network.usdc();
            payable.then_some(Offer {
                network,
                price: Micros(wanted.amount),
                pay_to: wanted.pay_to,
                timeout_seconds: wanted.max_timeout_seconds.min(LONGEST_LIFE_SECONDS),
                accepted,
                quote: self,
            })
        });
        offers.min_by_key(|offer| offer.price).ok_or(QuoteError::NoOffer(network))
    }

    /// Answers the quote's sign-in challenge, if it is for the origin of `called`, the requested URL.
    pub fn sign_in(&self, key: &Key, called: &url::Url) -> Result<Header, QuoteError> {
        sign_in::answer(self.extension(sign_in::NAME).ok_or(QuoteError::NoSignIn)?, key, called)
    }
}

impl Offer<'_> {
    /// Signs a new payment. Each call can be charged, so after a 503 resend the header you have.
    pub fn sign(&self, key: &Key) -> Header {
        let authorization = self.authorization(key.wallet());
        self.sign_authorization(authorization, key)
    }

    /// An unsigned transfer of the price from `from`, with a fresh nonce.
    pub fn authorization(&self, from: Wallet) -> Authorization {
        Authorization {
            from,
            to: self.pay_to,
            value: self.price.0,
            valid_after: 0,
            valid_before: Utc::now().timestamp().unsigned_abs() + self.timeout_seconds,
            nonce: rand::random::<[u8; 32]>().into(),
        }
    }

    /// Signs `authorization` as it stands, such as one from a smart wallet that `key` owns.
    pub fn sign_authorization(&self, authorization: Authorization, key: &Key) -> Header {
        let Quote { version, message } = self.quote;
        let signature = key.sign(authorization.digest(self.network));
        let payment =
            Payment { version: *version, network: self.network, authorization, signature, ticket: None };
        let value = wire::encode(&payment.envelope(*version, self.accepted, message));
        Header { name: version.payment_header(), value }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::terms::tests::terms;

    #[test]
    fn either_version_is_signed_by_the_payer() {
        let (challenge, key) = (terms().challenge("pay"), Key::random());
        let body = challenge.body.to_string();
        for (header, name) in [(None, "x-payment"), (Some(&*challenge.header), "payment-signature")] {
            let quote = Quote::read(header, body.as_bytes()).unwrap();
            let signed = quote.offer(Network::Base).unwrap().sign(&key);
            assert_eq!(signed.name, name);
            let payment = Payment::decode(&signed.value).unwrap();
            assert_eq!(payment.signer(), Some(key.wallet()));
        }
    }

    fn changed(field: &str, value: Value) -> Quote {
        let mut body = terms().challenge("pay").body;
        body["accepts"][0][field] = value;
        Quote::read(None, body.to_string().as_bytes()).unwrap()
    }

    #[test]
    fn only_usdc_on_the_expected_network_is_offered() {
        for (field, value) in [
            ("asset", json!(Network::BaseSepolia.usdc())),
            ("network", json!("base-sepolia")),
            ("scheme", json!("upto")),
            ("extra", json!({"assetTransferMethod": "permit2"})),
        ] {
            let error = changed(field, value).offer(Network::Base).unwrap_err();
            assert_eq!(error, QuoteError::NoOffer(Network::Base), "{field}");
        }
    }

    #[test]
    fn a_seller_cannot_make_a_signature_last() {
        let quote = changed("maxTimeoutSeconds", json!(u64::MAX));
        let authorization = quote.offer(Network::Base).unwrap().authorization(Key::random().wallet());
        assert!(authorization.valid_before <= Utc::now().timestamp().unsigned_abs() + LONGEST_LIFE_SECONDS);
    }
}
