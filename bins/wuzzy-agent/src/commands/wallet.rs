use anyhow::Context as _;
use serde_json::json;
use wuzzy_client::{ClientConfig, wallet};
use wuzzy_settings::Folders;

use crate::Context;

pub fn run(context: &Context) -> anyhow::Result<()> {
    let vars = &context.vars;
    let (mut config, node) = (ClientConfig::from_vars(vars)?, vars.url("BASE_RPC_URL")?);
    let file = wallet::path(&Folders::from_vars(vars)?.home);
    let created = config.key.is_none() && wallet::create(&file)?;
    if config.key.is_none() {
        config.key = wallet::load(&file)?;
    }
    let address =
        config.key.with_context(|| format!("{} is a broken link; remove it", file.display()))?.wallet();
    let file = vars.text("WUZZY_WALLET_KEY").is_none().then(|| file.display().to_string());
    let network = config.network;
    let balance = wallet::balance(address, network, node);

    let value = json!({
        "address": address,
        "network": network.to_string(),
        "keyFile": file,
        "created": created,
        "balance": balance.as_ref().ok().map(ToString::to_string),
        "balanceError": balance.as_ref().err().map(ToString::to_string),
    });
    Ok(context.report(&value, || {
        let mut lines = vec![
            format!("address  {}", address.checksummed()),
            match &balance {
                Ok(balance) => format!("balance  {balance} in USDC on {network}"),
                Err(error) => format!("balance  unknown on {network}: {error}"),
            },
            format!("key      {}", file.as_deref().unwrap_or("WUZZY_WALLET_KEY")),
        ];
        if created {
            lines.push("\nThis key is new, and the file is its only copy. Back it up.".into());
        }
        if created || balance.as_ref().is_ok_and(|balance| balance.0 == 0) {
            lines
                .push(format!("To pay for calls, send USDC on {network} to the address. It needs no ether."));
        }
        lines.join("\n")
    })?)
}
