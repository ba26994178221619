//! Starting the meter.

use std::sync::{Arc, atomic::AtomicBool};

use ring::hmac;
use serde_json::Map;
use wuzzy_eas::Rpc;
use wuzzy_settings::SettingError;
use wuzzy_store::{Db, blocking::blocking};
use wuzzy_x402::{Facilitator, FacilitatorError, Micros, Terms};

use crate::{
    chain::{Chain, ChainError},
    config::MeterConfig,
    error::StartError,
    goods::Fulfil,
    ledger::sign_ins,
    regulars::Regulars,
    request::Request,
};

/// Takes payments. Clones share everything.
#[derive(Clone)]
pub struct Meter {
    pub config: Arc<MeterConfig>,
    pub(crate) db: Db,
    pub(crate) facilitator: Arc<Facilitator>,
    pub(crate) chain: Chain,
    pub(crate) fulfil: Fulfil,
    pub(crate) sign_in_key: hmac::Key,
    /// The ledger held `X402_MAX_UNVERIFIED` unsent payments when it was last counted.
    pub(crate) is_flooded: Arc<AtomicBool>,
    pub(crate) regulars: Arc<Regulars>,
}

impl Meter {
    /// Checks the facilitator, and the node if the operator named one.
    pub async fn start(config: MeterConfig, db: Db, fulfil: Fulfil) -> Result<Self, StartError> {
        let sign_in_key = hmac::Key::new(hmac::HMAC_SHA256, &sign_ins::secret(&mut *db.conn().await?).await?);
        blocking(move || {
            let (facilitator, chain) = (Arc::new(connect_facilitator(&config)?), connect_chain(&config)?);
            let (config, is_flooded, regulars) = (Arc::new(config), Arc::default(), Arc::default());
            Ok(Self { config, db, facilitator, chain, fulfil, sign_in_key, is_flooded, regulars })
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
}

fn connect_facilitator(config: &MeterConfig) -> Result<Facilitator, SettingError> {
    let url = &config.facilitator_url;
    Facilitator::connect(url.clone(), config.cdp_key.clone(), config.network, config.timeout).map_err(
        |error| {
            let (setting, cure) = match error {
                FacilitatorError::Unauthorized(_) | FacilitatorError::SellerRefused(_) => {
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
    let node = |url| Chain { rpc: Rpc::with_timeout(url, config.timeout), network, depth: config.depth };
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
