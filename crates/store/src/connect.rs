//! Reaching one Postgres server. `sslmode` and `sslrootcert` are those of `psql`, but whenever the certificate is
//! verified, so is the host's name, and a public address needs TLS unless `sslmode` says otherwise.

use std::{sync::Arc, time::Duration};

use diesel_async::AsyncPgConnection;
use rustls::{
    ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme,
    client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
    crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature},
    pki_types::{CertificateDer, ServerName, UnixTime, pem::PemObject},
};
use rustls_platform_verifier::BuilderVerifierExt;
use tokio_postgres::{
    Client, Connection, Socket,
    config::{Host, SslMode},
    tls::MakeTlsConnect,
};
use tokio_postgres_rustls::MakeRustlsConnect;
use wuzzy_settings::SettingError;

use crate::{Conn, StoreError};

const SYSTEM_ROOTS: &str = "system";
/// Enough for a server that is busy or waking up. A request gives up sooner, by the pool's limit.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// How long a server that has vanished from the network can keep a request waiting.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(20);

/// The future that carries a client's traffic.
type Driver = Connection<Socket, <MakeRustlsConnect as MakeTlsConnect<Socket>>::Stream>;

#[derive(Clone)]
pub(crate) struct Target {
    /// The setting that named the server, for messages.
    pub setting: &'static str,
    config: tokio_postgres::Config,
    names_ssl_mode: bool,
    tls: MakeRustlsConnect,
    /// The `sslrootcert` to verify the server by, if it is to be verified.
    #[cfg_attr(not(feature = "built-in-db"), expect(dead_code, reason = "only backups read it"))]
    roots: Option<String>,
}

impl Target {
    /// The error never quotes `url`, which holds a password.
    pub fn parse(setting: &'static str, url: &str) -> Result<Self, SettingError> {
        let (address, query) = url.split_once('?').unwrap_or((url, ""));
        let (mut kept, mut roots) = (Vec::new(), None);
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            match pair.split_once('=') {
                Some(("sslmode", "verify-ca" | "verify-full")) => {
                    roots.get_or_insert(SYSTEM_ROOTS.to_owned());
                }
                Some(("sslrootcert", path)) => {
                    roots = Some(percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned());
                }
                _ => kept.push(pair),
            }
        }
        kept.extend(roots.as_ref().map(|_| "sslmode=require"));
        let names_ssl_mode =
            kept.iter().any(|pair| pair.starts_with("sslmode=")) || address.contains("sslmode=");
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
        let tls = tls_config(roots.as_deref()).map_err(|cause| {
            SettingError::new(
                setting,
                format!("cannot load certificates: {cause}; point sslrootcert at a PEM file"),
            )
        })?;
        Ok(Self { setting, config, names_ssl_mode, tls: MakeRustlsConnect::new(tls), roots })
    }

    pub async fn connect(&self) -> Result<Conn, StoreError> {
        self.connect_as(async |client, driver| {
            let connected = AsyncPgConnection::try_from_client_and_connection(client, driver).await;
            connected.map(Conn::new).map_err(|error| error.to_string())
        })
        .await
    }

    /// A connection on which nothing has been set.
    pub async fn bare_client(&self) -> Result<Client, StoreError> {
        self.connect_as(async |client, driver| {
            tokio::spawn(driver);
            Ok(client)
        })
        .await
    }

    async fn connect_as<T>(
        &self,
        finish: impl AsyncFnOnce(Client, Driver) -> Result<T, String>,
    ) -> Result<T, StoreError> {
        let attempt = async {
            let (mut config, adds_tls) = (self.config.clone(), self.needs_tls_by_default().await);
            if adds_tls {
                config.ssl_mode(SslMode::Require);
            }
            let (client, driver) = config.connect(self.tls.clone()).await.map_err(|error| {
                let cause = std::error::Error::source(&error).map(ToString::to_string);
                match cause.unwrap_or_else(|| error.to_string()) {
                    cause if adds_tls && cause.contains("TLS") => {
                        format!("{cause}, which a public address needs unless its URL has sslmode=disable")
                    }
                    cause => cause,
                }
            })?;
            finish(client, driver).await
        };
        let outcome = tokio::time::timeout(CONNECT_TIMEOUT, attempt).await;
        outcome
            .unwrap_or_else(|_| Err("it did not answer".to_owned()))
            .map_err(|cause| self.unreachable(&cause))
    }

    /// Postgres's own default would send the password and every page in plain text to a server without TLS.
    async fn needs_tls_by_default(&self) -> bool {
        let (Host::Tcp(name), false) = (&self.config.get_hosts()[0], self.names_ssl_mode) else {
            return false;
        };
        let found = tokio::net::lookup_host((name.as_str(), 0)).await;
        found.is_ok_and(|mut found| found.any(|address| wuzzy_net::is_public(address.ip())))
    }

    pub fn unreachable(&self, cause: &str) -> StoreError {
        let ((host, port), setting) = (self.host_and_port(), self.setting);
        StoreError::Unavailable(format!(
            "cannot connect to Postgres at {host}:{port}: {cause}; start it, or check {setting}"
        ))
    }

    /// The same server as Postgres's own programs take it. An argument would show the password in `ps`.
    #[cfg(feature = "built-in-db")]
    pub fn libpq_environment(&self) -> impl Iterator<Item = (&'static str, String)> {
        let (config, (host, port)) = (&self.config, self.host_and_port());
        let unverified = format!("{:?}", config.get_ssl_mode()).to_lowercase();
        let settings = [
            ("PGHOST", Some(host)),
            ("PGPORT", Some(port.to_string())),
            ("PGUSER", config.get_user().map(Into::into)),
            ("PGPASSWORD", config.get_password().map(|password| String::from_utf8_lossy(password).into())),
            ("PGDATABASE", config.get_dbname().map(Into::into)),
            ("PGSSLMODE", Some(if self.roots.is_some() { "verify-full".to_owned() } else { unverified })),
            ("PGSSLROOTCERT", self.roots.clone()),
        ];
        settings.into_iter().filter_map(|(name, value)| Some((name, value?)))
    }

    fn host_and_port(&self) -> (String, u16) {
        let host = match &self.config.get_hosts()[0] {
            Host::Tcp(name) => name.clone(),
            Host::Unix(folder) => folder.display().to_string(),
        };
        (host, *self.config.get_ports().first().unwrap_or(&5432))
    }
}

fn tls_config(roots: Option<&str>) -> Result<ClientConfig, Box<dyn std::error::Error>> {
    let crypto = wuzzy_net::crypto();
    let any_certificate = Arc::new(AnyCertificate(crypto.signature_verification_algorithms));
    let builder = ClientConfig::builder_with_provider(crypto).with_safe_default_protocol_versions()?;
    let builder = match roots {
        Some(SYSTEM_ROOTS) => builder.with_platform_verifier()?,
        Some(path) => {
            let mut roots = RootCertStore::empty();
            for certificate in CertificateDer::pem_file_iter(path)? {
                roots.add(certificate?)?;
            }
            builder.with_root_certificates(roots)
        }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_public_address_needs_tls_unless_the_url_has_a_mode() {
        for (url, expected) in [
            ("postgres://app@11.0.0.1/app", true),
            ("postgres://app@[2a00::1]/app?application_name=a", true),
            ("postgres://app@11.0.0.1/app?sslmode=disable", false),
            ("host=11.0.0.1 sslmode=disable", false),
            ("postgres://app@10.0.0.1/app", false),
            ("postgres://app@localhost/app", false),
            ("postgres://app@%2Frun%2Fpostgresql/app", false),
        ] {
            let target = Target::parse("DATABASE_URL", url).unwrap();
            assert_eq!(target.needs_tls_by_default().await, expected, "{url}");
        }
    }
}
