//! How `up` differs from a deployment.

use std::net::TcpListener;

use url::Url;
use wuzzy_api_routes::Address;
use wuzzy_settings::{SettingError, Vars};

/// One person on one machine needs no limit, proxy or cache between them and the search page.
const DEFAULTS: [(&str, &str); 4] = [
    ("WEB_SEARCH_ENABLED", "true"),
    ("WEB_SEARCH_PROXY_HOPS", "0"),
    ("WEB_SEARCH_RATE_LIMIT", "100000"),
    ("WEB_SEARCH_CACHE_SECONDS", "0"),
];

/// The meter is always off, so a `HOST` that was meant for a metered deployment is not obeyed.
pub fn for_up(vars: &Vars, host: &str) -> Result<Vars, SettingError> {
    let mut vars = vars.clone().with("X402_ENABLED", "false").with("HOST", host).with("WUZZY_PUBLIC_URL", "");
    let admin_is_safe =
        Address::from_vars(&vars, "PORT", 0)?.is_loopback() || vars.text("ADMIN_TOKEN").is_some();
    for (name, value) in DEFAULTS.into_iter().chain(admin_is_safe.then_some(("ADMIN_ENABLED", "true"))) {
        if vars.text(name).is_none() {
            vars = vars.with(name, value);
        }
    }
    Ok(vars)
}

/// The ports of the public site and, unless it is off, of the admin site.
pub struct Listeners {
    pub public: TcpListener,
    pub url: Url,
    pub admin: Option<TcpListener>,
    pub admin_url: Option<Url>,
}

impl Listeners {
    pub fn bind(vars: &Vars) -> anyhow::Result<Self> {
        let public = Address::from_vars(vars, "PORT", 3000)?.listen()?;
        let admin_at = |port| anyhow::Ok(Address::from_vars(vars, "ADMIN_PORT", port)?.listen()?);
        let next_port = public.local_addr()?.port().wrapping_add(1);
        // Nobody asked for the next port, so it is no fault if it is taken.
        let admin = vars.flag("ADMIN_ENABLED", false)?.then(|| admin_at(next_port).or_else(|_| admin_at(0)));
        let admin = admin.transpose()?;
        Ok(Self { url: url_of(&public)?, admin_url: admin.as_ref().map(url_of).transpose()?, public, admin })
    }
}

fn url_of(listener: &TcpListener) -> anyhow::Result<Url> {
    let mut address = listener.local_addr()?;
    if address.ip().is_unspecified() {
        address.set_ip(std::net::Ipv4Addr::LOCALHOST.into());
    }
    Ok(format!("http://{address}/").parse()?)
}
