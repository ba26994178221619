//! Reaching one Postgres server. `sslmode` and `sslrootcert` mean what they mean to `psql`.

use std::{sync::Arc, time::Duration};

use rustls::{
    ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme,
    client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
    crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature},
    pki_types::{CertificateDer, ServerName, UnixTime, pem::PemObject},
};
use rustls_platform_verifier::BuilderVerifierExt;
use tokio_postgres::config::Host;
use tokio_postgres_rustls::MakeRustlsConnect;
use wuzzy_settings::SettingError;

use crate::{Conn, StoreError};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(4);
/// How long a server that has vanished from the network can keep a request waiting.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(20);

#[derive(Clone)]
pub(crate) struct Target {
    /// The setting that named the server, for messages.
    setting: &'static str,
    config: tokio_postgres::Config,
    tls: MakeRustlsConnect,
}

impl Target {
    /// The error never quotes `url`, which holds a password.
    pub fn parse(setting: &'static str, url: &str) -> Result<Self, SettingError> {
        let (address, query) = url.split_once('?').unwrap_or((url, ""));
        let (mut kept, mut verify, mut root_file) = (Vec::new(), false, None);
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            match pair.split_once('=') {
                Some(("sslmode", "verify-ca" | "verify-full")) => {
                    verify = true;
                    kept.push("sslmode=require");
                }
                Some(("sslrootcert", "system")) => verify = true,
                Some(("sslrootcert", path)) => {
                    root_file = Some(percent_encoding::percent_decode_str(path).decode_utf8_lossy());
                }
                _ => kept.push(pair),
            }
        }
        let url = if kept.is_empty() { address.to_owned() } else { format!("{address}?{}", kept.join("&")) };
        let parsed =
            url.parse::<tokio_postgres::Config>().ok().filter(|config| !config.get_hosts().is_empty());
        let mut config = parsed.ok_or_else(|| {
            let form = "postgres://user:password@host:5432/database";
            SettingError::new(setting, format!("not a Postgres URL that Wuzzy can read; write it as {form}"))
        })?;
        config.keepalives_idle(SILENCE_TIMEOUT).tcp_user_timeout(SILENCE_TIMEOUT);
        if config.get_application_name().is_none() {
            config.application_name("wuzzy");
        }
        let tls = tls_config(verify, root_file.as_deref()).map_err(|cause| {
            SettingError::new(
                setting,
                format!("cannot load certificates: {cause}; point sslrootcert at a PEM file"),
            )
        })?;
        Ok(Self { setting, config, tls: MakeRustlsConnect::new(tls) })
    }

    pub async fn connect(&self) -> Result<Conn, StoreError> {
        let attempt = async {
            let (client, driver) = self.config.connect(self.tls.clone()).await.map_err(|error| {
                let cause = std::error::Error::source(&error).map(ToString::to_string);
                cause.unwrap_or_else(|| error.to_string())
            })?;
            Conn::try_from_client_and_connection(client, driver).await.map_err(|error| error.to_string())
        };
        let outcome = tokio::time::timeout(CONNECT_TIMEOUT, attempt).await;
        outcome.unwrap_or_else(|_| Err("it did not answer".to_owned())).map_err(|cause| {
            let (place, setting) = (self.place(), self.setting);
            StoreError::Unavailable(format!(
                "cannot connect to Postgres at {place}: {cause}; start it, or check {setting}"
            ))
        })
    }

    fn place(&self) -> String {
        let port = self.config.get_ports().first().unwrap_or(&5432);
        match &self.config.get_hosts()[0] {
            Host::Tcp(name) => format!("{name}:{port}"),
            Host::Unix(folder) => folder.display().to_string(),
        }
    }
}

fn tls_config(verify: bool, root_file: Option<&str>) -> Result<ClientConfig, Box<dyn std::error::Error>> {
    let crypto = wuzzy_net::crypto();
    let any_certificate = Arc::new(AnyCertificate(crypto.signature_verification_algorithms));
    let builder = ClientConfig::builder_with_provider(crypto).with_safe_default_protocol_versions()?;
    let builder = match root_file {
        Some(path) => {
            let mut roots = RootCertStore::empty();
            for certificate in CertificateDer::pem_file_iter(path)? {
                roots.add(certificate?)?;
            }
            builder.with_root_certificates(roots)
        }
        None if verify => builder.with_platform_verifier()?,
        None => builder.dangerous().with_custom_certificate_verifier(any_certificate),
    };
    Ok(builder.with_no_client_auth())
}

/// Postgres defines `prefer` and `require` as encryption without a check of who answers, and most
/// servers have a certificate that they signed themselves.
#[derive(Debug)]
struct AnyCertificate(WebPkiSupportedAlgorithms);

impl ServerCertVerifier for AnyCertificate {
    fn verify_server_cert(
        &self,
        _: &CertificateDer,
        _: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, certificate, signature, &self.0)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, certificate, signature, &self.0)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.supported_schemes()
    }
}
