//! HTTP clients and checked downloads, set up one way for all of Wuzzy.

mod address;
mod download;

use std::{
    sync::{Arc, LazyLock},
    time::Duration,
};

pub use address::is_public;
pub use download::{DownloadError, download};
use rustls::crypto::CryptoProvider;
use ureq::tls::{RootCerts, TlsConfig};

/// Told of long work as it goes: what is being done, how much is done, and the total (0 if unknown).
pub type Progress<'a> = &'a (dyn Fn(&str, u64, u64) + Sync);

/// The start of what a server said, made fit to quote in a one-line message.
pub fn quote(text: &str) -> String {
    const LONGEST: usize = 300;
    text.chars().filter(|character| !character.is_control()).take(LONGEST).collect()
}

/// The one TLS provider, also installed as the process default for libraries that look there.
pub fn crypto() -> Arc<CryptoProvider> {
    static RING: LazyLock<Arc<CryptoProvider>> = LazyLock::new(|| {
        #[allow(deprecated, reason = "ring builds with a C compiler alone")]
        let ring = rustls::crypto::ring::default_provider();
        // An error only means that the host program has chosen a default already.
        let _ = ring.clone().install_default();
        Arc::new(ring)
    });
    Arc::clone(&RING)
}

/// TLS that trusts the system's certificate store.
pub fn tls() -> TlsConfig {
    TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(crypto())
        .build()
}

/// A client for services that the operator configured, never for crawling: it has no address guard.
///
/// `timeout` spans a whole request. A 4xx or 5xx comes back as a response, so its body can be read.
pub fn agent(timeout: Duration) -> ureq::Agent {
    ureq::Agent::config_builder()
        .tls_config(tls())
        .timeout_global(Some(timeout))
        .http_status_as_error(false)
        // The default of three would cost a TLS handshake for most of a burst of payments.
        .max_idle_connections(64)
        .max_idle_connections_per_host(64)
        // A new connection takes two more round trips. This stays under the minute after which many proxies hang up.
        .max_idle_age(Duration::from_secs(50))
        .user_agent(concat!("wuzzy/", env!("CARGO_PKG_VERSION")))
        .build()
        .into()
}
