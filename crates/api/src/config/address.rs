use std::{
    io::{self, ErrorKind},
    net::{TcpListener, ToSocketAddrs},
};

use wuzzy_settings::{SettingError, Vars};

/// An address that cannot be listened on.
#[derive(Debug, thiserror::Error)]
#[error("cannot listen on {address}: {cause}; {cure}")]
pub struct ListenError {
    address: String,
    cause: io::Error,
    cure: String,
}

/// Where a server listens: `HOST`, and a port of its own.
#[derive(Debug, Clone)]
pub struct Address {
    pub host: String,
    pub port: u16,
    port_setting: &'static str,
}

impl Address {
    /// Reads `HOST`, loopback by default, and the port named `port_setting`. Port 0 picks a free one.
    pub fn from_vars(
        vars: &Vars,
        port_setting: &'static str,
        default_port: u16,
    ) -> Result<Self, SettingError> {
        let host = vars.text("HOST").unwrap_or("127.0.0.1").trim_matches(['[', ']']).to_owned();
        Ok(Self { host, port: vars.number(port_setting, default_port, 0..=u16::MAX)?, port_setting })
    }

    /// Whether only this machine can reach it.
    pub fn is_loopback(&self) -> bool {
        let addresses = (self.host.as_str(), self.port).to_socket_addrs();
        addresses.is_ok_and(|mut addresses| addresses.all(|address| address.ip().is_loopback()))
    }

    /// Takes the port. Do so early: a port in use should be reported before any slow work.
    pub fn listen(&self) -> Result<TcpListener, ListenError> {
        TcpListener::bind((self.host.as_str(), self.port)).map_err(|cause| {
            let cure = match cause.kind() {
                ErrorKind::AddrInUse => {
                    format!("stop what is using it, or set {} to another", self.port_setting)
                }
                ErrorKind::PermissionDenied => format!("set {} to 1024 or above", self.port_setting),
                _ => "set HOST to an address of this machine".to_owned(),
            };
            ListenError { address: format!("{}:{}", self.host, self.port), cause, cure }
        })
    }
}
