//! Starting the meter, and taking a payment as far as a proven payer.

use std::{sync::Arc, time::Duration};

use chrono::Utc;
use ring::hmac;
use serde_json::Map;
use tokio::time::Instant;
use wuzzy_eas::Rpc;
use wuzzy_settings::SettingError;
use wuzzy_store::{Db, blocking::blocking};
use wuzzy_x402::{Facilitator, FacilitatorError, Micros, Payment, Terms, Verdict, Wallet};

use crate::{
    BillingError, Claim, Delivery, Fulfil, MeterConfig, Request, StartError, VerifiedPayment,
    chain::{Chain, ChainError},
    ledger::{self, Standing},
    sign_in,
};

/// How long a copy of a request waits for the original. It outlasts the lease of a dead process.
const PATIENCE: Duration = Duration::from_secs(ledger::LEASE.num_seconds() as u64 + 2);
const LOOK_EVERY: Duration = Duration::from_millis(100);

/// Takes payments. Clones share everything.
#[derive(Clone)]
pub struct Meter {
    pub config: Arc<MeterConfig>,
    pub(crate) db: Db,
    pub(crate) facilitator: Arc<Facilitator>,
    pub(crate) chain: Chain,
    pub(crate) fulfil: Fulfil,
    pub(crate) sign_in_key: hmac::Key,
}

/// What to do with a request that carries a payment.
pub enum Presented {
    /// Nothing has been charged: verify, work, settle.
    Fresh(Claim),
    /// It has been paid for before: send this.
    Paid(Delivery),
}

impl Meter {
    /// Checks the facilitator, and the node if the operator named one.
    pub async fn start(config: MeterConfig, db: Db, fulfil: Fulfil) -> Result<Self, StartError> {
        let sign_in_key = sign_in::key(&mut *db.conn().await?).await?;
        blocking(move || {
            let (facilitator, chain) = (Arc::new(connect_facilitator(&config)?), connect_chain(&config)?);
            Ok(Self { config: Arc::new(config), db, facilitator, chain, fulfil, sign_in_key })
        })
        .await
    }

    /// Our terms for `request`.
    pub fn terms(&self, request: &Request, price: Micros, description: &str) -> Terms {
        Terms {
            network: self.config.network,
            pay_to: self.config.pay_to,
            price,
            resource: request.resource.to_string(),
            description: description.to_owned(),
            extensions: Map::new(),
        }
    }

    /// Binds a payment to its request, before anything else is done with either. If it has been seen
    /// before, the earlier attempt is awaited or finished. `sign_in` is read only if the payment is contested.
    pub async fn present(
        &self,
        payment: &Payment,
        request: &Request,
        sign_in: Option<&str>,
    ) -> Result<Presented, BillingError> {
        let (deadline, mut signed_in) = (Instant::now() + PATIENCE, false);
        loop {
            let standing = ledger::present(&mut *self.db.conn().await?, payment, request).await?;
            if let Some(lease) = standing.first_lease() {
                return Ok(Presented::Fresh(Claim::hold(&self.db, lease, payment, request)));
            }
            // Before the request is looked at, so that a right guess and a wrong one are answered alike.
            if standing.is_contested() && !signed_in {
                self.check_payer(sign_in, payment, request).await?;
                signed_in = true;
            }
            if let Some(presented) = self.carry_on(standing, payment, request).await? {
                return Ok(presented);
            }
            if Instant::now() >= deadline {
                return Err(BillingError::InDoubt);
            }
            tokio::time::sleep(LOOK_EVERY).await;
        }
    }

    /// Proves the payer, for a request that will be charged.
    pub async fn verify(&self, claim: &Claim, terms: &Terms) -> Result<VerifiedPayment, BillingError> {
        let verified = self.ask_facilitator(claim, terms).await?;
        let (mut conn, limit) = (self.db.conn().await?, self.config.max_unsettled);
        match ledger::mark_verified(&mut conn, claim.lease, verified.payer(), &terms.description, limit)
            .await?
        {
            Some(true) => Ok(verified),
            Some(false) => Err(BillingError::TooManyUnsettled(limit)),
            None => Err(BillingError::InDoubt),
        }
    }

    /// Proves the payer, for a request that is free. The payment is used up, and never settled.
    pub async fn identify(&self, claim: &Claim, terms: &Terms) -> Result<Wallet, BillingError> {
        let payer = self.ask_facilitator(claim, terms).await?.payer();
        let ours = ledger::mark_identified(&mut *self.db.conn().await?, claim.lease).await?;
        ours.then_some(payer).ok_or(BillingError::Unverifiable)
    }

    async fn ask_facilitator(&self, claim: &Claim, terms: &Terms) -> Result<VerifiedPayment, BillingError> {
        terms.check(&claim.payment, Utc::now()).map_err(|cause| BillingError::Rejected(cause.to_string()))?;
        let terms = Terms { resource: claim.generic_resource.clone(), ..terms.clone() };
        let asked = VerifiedPayment { lease: claim.lease, payment: claim.payment.clone(), terms };
        let facilitator = self.facilitator.clone();
        let (verdict, asked) =
            blocking(move || (facilitator.verify(&asked.payment, &asked.terms), asked)).await;
        match verdict {
            Ok(Verdict::Valid) => Ok(asked),
            Ok(Verdict::Invalid(reason)) => {
                Err(BillingError::Rejected(format!("the payment is not valid: {reason}")))
            }
            Err(error) => {
                tracing::warn!(payment = asked.lease.id, "a payment could not be verified: {error}");
                Err(BillingError::Unverifiable)
            }
        }
    }

    /// Takes up what an earlier attempt left, or gives `None` while that is under way.
    async fn carry_on(
        &self,
        standing: Standing,
        payment: &Payment,
        request: &Request,
    ) -> Result<Option<Presented>, BillingError> {
        let rejected = |reason: &str| Err(BillingError::Rejected(reason.to_owned()));
        match (standing.is_same, standing.state.as_str()) {
            (false, "settled") => Err(BillingError::spent()),
            (false, _) => {
                rejected("this payment was presented with another request; sign a new one for this request")
            }
            (_, "settled") => Ok(Some(Presented::Paid(self.collect(standing.id, payment).await?))),
            (_, "identified") => rejected("this signature has been used; sign a new one"),
            (_, "refused") => Err(BillingError::refused(&standing.reason.unwrap_or_default())),
            (_, "expired") => Err(BillingError::void()),
            _ => {
                let taken = ledger::take_over(&mut *self.db.conn().await?, &standing, payment).await?;
                let Some((lease, sent)) = taken else { return Ok(None) };
                let claim = Claim::hold(&self.db, lease, payment, request);
                Ok(Some(if sent {
                    Presented::Paid(self.resume(claim).await?)
                } else {
                    Presented::Fresh(claim)
                }))
            }
        }
    }
}

fn connect_facilitator(config: &MeterConfig) -> Result<Facilitator, SettingError> {
    let url = &config.facilitator_url;
    Facilitator::connect(url.clone(), config.cdp_key.clone(), config.network, config.timeout).map_err(
        |error| {
            let (setting, cure) = match error {
                FacilitatorError::Unauthorized => {
                    ("X402_CDP_API_KEY_ID", "check it and X402_CDP_API_KEY_SECRET")
                }
                FacilitatorError::Unsupported(_) => {
                    ("X402_FACILITATOR_URL", "choose another, or change X402_NETWORK")
                }
                _ => ("X402_FACILITATOR_URL", "check the address, and that it serves /supported"),
            };
            SettingError::new(setting, format!("{error} (at {}); {cure}", url.origin().ascii_serialization()))
        },
    )
}

fn connect_chain(config: &MeterConfig) -> Result<Chain, SettingError> {
    let network = config.network;
    let node = |url| Chain {
        rpc: Rpc::with_timeout(url, config.timeout),
        network,
        confirmations: config.confirmations,
    };
    let Some((setting, url)) = config.rpc.clone() else {
        return Ok(node(network.public_rpc_url()));
    };
    let chain = node(url);
    match chain.check_network() {
        Err(error @ ChainError::WrongChain { .. }) => {
            return Err(SettingError::new(setting, error.to_string()));
        }
        // Only payments in doubt need the node, so its absence stops nothing else.
        Err(error) => tracing::warn!("payments in doubt will wait for the node: {error}"),
        Ok(()) => {}
    }
    Ok(chain)
}
