use std::time::Duration;

use url::Url;
use wuzzy_eas::{Depth, EasConfig};
use wuzzy_settings::{SettingError, Vars};
use wuzzy_x402::{CdpKey, Micros, Network, Wallet};

const CDP_FACILITATOR: &str = "https://api.cdp.coinbase.com/platform/v2/x402";
const CDP_HOST: &str = "api.cdp.coinbase.com";
const TESTNET_FACILITATOR: &str = "https://x402.org/facilitator";
/// Coinbase's facilitator rejects payments whose description is longer.
const LONGEST_DESCRIPTION: usize = 500;
const HIGHEST_PRICE: Micros = Micros(1_000_000_000);

/// What to charge, and through whom. It has no `Debug`, because its URLs may hold keys.
#[derive(Clone)]
pub struct MeterConfig {
    pub network: Network,
    pub pay_to: Wallet,
    /// The price of one search.
    pub price: Micros,
    /// The price of one URL in a commission or an append.
    pub page_price: Micros,
    /// How a 402 describes a search.
    pub description: String,
    pub(crate) facilitator_url: Url,
    pub(crate) cdp_key: Option<CdpKey>,
    /// The node that the operator chose, and the setting that names it.
    pub(crate) rpc: Option<(&'static str, Url)>,
    pub(crate) depth: Depth,
    /// For one call to the node, and one to the facilitator other than settling.
    pub(crate) timeout: Duration,
    /// How long a buyer's request waits for the outcome of its settlement.
    pub(crate) settle_timeout: Duration,
    /// For one wallet.
    pub(crate) max_unsettled: i64,
    /// Unsent payments that the ledger holds before it records only those that the facilitator vouches for.
    pub(crate) max_unverified: i64,
}

impl MeterConfig {
    /// `None` when `X402_ENABLED` turns the meter off.
    pub fn from_vars(vars: &Vars) -> Result<Option<Self>, SettingError> {
        if !vars.flag("X402_ENABLED", true)? {
            return Ok(None);
        }
        let pay_to = pay_to(vars)?;
        let network = vars.parse("X402_NETWORK")?.unwrap_or(Network::Base);
        let facilitator_url = vars.url("X402_FACILITATOR_URL")?.unwrap_or_else(|| {
            let url = if network == Network::Base { CDP_FACILITATOR } else { TESTNET_FACILITATOR };
            url.parse().expect("a constant URL")
        });
        let node = |name| Ok::<_, SettingError>(vars.url(name)?.map(|url| (name, url)));
        Ok(Some(Self {
            network,
            pay_to,
            price: price(vars, "X402_PRICE", Micros(10_000))?,
            page_price: price(vars, "WUZZY_INDEX_PRICE_PER_PAGE", Micros(20_000))?,
            description: description(vars)?,
            cdp_key: cdp_key(vars, &facilitator_url)?,
            facilitator_url,
            rpc: node("X402_RPC_URL")?.or(node("BASE_RPC_URL")?),
            depth: EasConfig::from_vars(vars)?.depth,
            timeout: Duration::from_millis(vars.number("X402_TIMEOUT_MS", 10_000, 100..=120_000)?),
            settle_timeout: Duration::from_millis(vars.number(
                "X402_SETTLE_TIMEOUT_MS",
                90_000,
                100..=120_000,
            )?),
            max_unverified: vars.number("X402_MAX_UNVERIFIED", 1000, 0..=1_000_000)?,
            max_unsettled: vars.number("X402_MAX_UNSETTLED", 64, 1..=100_000)?,
        }))
    }

    /// Whether any request costs exactly this.
    pub(crate) fn is_a_price(&self, amount: Micros) -> bool {
        let is_for_pages = amount.0 > 0 && amount.0.is_multiple_of(self.page_price.0);
        amount == self.price || is_for_pages && i64::try_from(amount.0).is_ok()
    }
}

fn pay_to(vars: &Vars) -> Result<Wallet, SettingError> {
    let fault = |problem| Err(SettingError::new("X402_PAY_TO", problem));
    let (Some(wallet), Some(text)) = (vars.parse::<Wallet>("X402_PAY_TO")?, vars.text("X402_PAY_TO")) else {
        return fault("not set; set it to the wallet that receives payments, or set X402_ENABLED=false");
    };
    let digits = &text[2..];
    let mixed_case = digits != digits.to_ascii_lowercase() && digits != digits.to_ascii_uppercase();
    if wallet.0.is_zero() || Network::ALL.map(Network::usdc).contains(&wallet) {
        fault("money sent to this address is lost; set it to a wallet that you control")
    } else if mixed_case && digits != &wallet.checksummed()[2..] {
        fault("the address fails its checksum, so it has a typo; copy it again from your wallet")
    } else {
        Ok(wallet)
    }
}

fn price(vars: &Vars, name: &str, default: Micros) -> Result<Micros, SettingError> {
    let price = vars.parse(name)?.unwrap_or(default);
    if price == Micros(0) || price > HIGHEST_PRICE {
        let cure = format!("use a price above $0 and up to {HIGHEST_PRICE}, or set X402_ENABLED=false");
        return Err(SettingError::new(name, cure));
    }
    Ok(price)
}

fn description(vars: &Vars) -> Result<String, SettingError> {
    let text = vars.text("X402_DESCRIPTION").unwrap_or("One Wuzzy search query with onchain provenance");
    if text.chars().count() > LONGEST_DESCRIPTION {
        let cure = format!("too long; keep it to {LONGEST_DESCRIPTION} characters");
        return Err(SettingError::new("X402_DESCRIPTION", cure));
    }
    Ok(text.to_owned())
}

fn cdp_key(vars: &Vars, facilitator: &Url) -> Result<Option<CdpKey>, SettingError> {
    const ID: &str = "X402_CDP_API_KEY_ID";
    const SECRET: &str = "X402_CDP_API_KEY_SECRET";
    match (vars.text(ID), vars.text(SECRET)) {
        (Some(id), Some(secret)) => {
            CdpKey::new(id, secret).map(Some).map_err(|error| SettingError::new(SECRET, error.to_string()))
        }
        (Some(_), None) => Err(SettingError::new(SECRET, format!("not set; {ID} needs its secret"))),
        (None, Some(_)) => Err(SettingError::new(ID, format!("not set; {SECRET} needs its id"))),
        (None, None) if facilitator.host_str() == Some(CDP_HOST) => Err(SettingError::new(
            ID,
            format!("Coinbase's facilitator needs a key; set this and {SECRET}, or set X402_FACILITATOR_URL"),
        )),
        (None, None) => Ok(None),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PAYEE: &str = "0x90F79bf6EB2c4f870365E785982E1f101E93b906";

    fn read(more: &[(&str, &str)]) -> Result<Option<MeterConfig>, SettingError> {
        let base = [("X402_PAY_TO", PAYEE), ("X402_FACILITATOR_URL", "http://127.0.0.1:1")];
        MeterConfig::from_vars(&base.iter().chain(more).copied().collect())
    }

    #[test]
    fn the_defaults_are_mainnet_at_one_and_two_cents() {
        let config = read(&[]).unwrap().unwrap();
        assert_eq!((config.network, config.price.0, config.page_price.0), (Network::Base, 10_000, 20_000));
        assert!(read(&[("X402_ENABLED", "false"), ("X402_PAY_TO", "")]).unwrap().is_none());
    }

    #[test]
    fn a_setting_that_would_lose_money_is_refused_by_name() {
        let (zero, typo) = (format!("0x{}", "0".repeat(40)), PAYEE.replace("906", "907"));
        for (name, value, expected) in [
            ("X402_PAY_TO", "", "X402_PAY_TO: not set"),
            ("X402_PAY_TO", &zero, "X402_PAY_TO: money sent"),
            ("X402_PAY_TO", &typo, "X402_PAY_TO: the address fails its checksum"),
            ("X402_PRICE", "0", "X402_PRICE: use a price above"),
            ("WUZZY_INDEX_PRICE_PER_PAGE", "0.0200001", "WUZZY_INDEX_PRICE_PER_PAGE: USDC has six"),
            ("X402_NETWORK", "mainnet", "X402_NETWORK: unknown network"),
            ("X402_FACILITATOR_URL", "", "X402_CDP_API_KEY_ID: Coinbase's"),
            ("X402_CDP_API_KEY_ID", "id", "X402_CDP_API_KEY_SECRET: not set"),
            ("X402_DESCRIPTION", &"x".repeat(501), "X402_DESCRIPTION: too long"),
        ] {
            let message = read(&[(name, value)]).err().unwrap().to_string();
            assert!(message.starts_with(expected), "{message}");
        }
    }
}
