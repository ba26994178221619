//! Web Bot Auth: HTTP message signatures (RFC 9421) by which a site can tell this crawler from an impostor.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use ring::digest::{SHA256, digest};
use ring::rand::SystemRandom;
use ring::signature::{Ed25519KeyPair, KeyPair};
use url::Url;
use wuzzy_settings::{SettingError, Vars};

use crate::refuse_private;

const SETTING: &str = "WUZZY_BOT_KEY";
/// A request's signature can be replayed against the same host for this long.
const REQUEST_SECONDS: i64 = 60;
const DIRECTORY_SECONDS: i64 = 24 * 60 * 60;

type Header = (&'static str, String);

/// The operator's Ed25519 key, and the origin that publishes its public half.
#[derive(Debug, Clone)]
pub struct BotKey {
    pair: Arc<Ed25519KeyPair>,
    /// In the one spelling that RFC 7638 hashes.
    public_jwk: String,
    home: Url,
}

impl BotKey {
    /// Reads `WUZZY_BOT_KEY` and, if that is set, `WUZZY_PUBLIC_URL`.
    pub fn if_set(vars: &Vars) -> Result<Option<Self>, SettingError> {
        let Some(text) = vars.text(SETTING) else { return Ok(None) };
        let pair = hex::decode(text).ok().and_then(|seed| Ed25519KeyPair::from_seed_unchecked(&seed).ok());
        let pair = pair.ok_or_else(|| {
            SettingError::new(SETTING, "is not 64 hex digits; make a key with `openssl rand -hex 32`")
        })?;
        let home = vars
            .url("WUZZY_PUBLIC_URL")?
            .filter(|url| url.scheme() == "https" || refuse_private(url).is_err());
        let home = home.ok_or_else(|| {
            SettingError::new(
                SETTING,
                "needs WUZZY_PUBLIC_URL, the https address where sites can look the key up",
            )
        })?;
        let public_jwk =
            format!(r#"{{"crv":"Ed25519","kty":"OKP","x":"{}"}}"#, URL_SAFE_NO_PAD.encode(pair.public_key()));
        Ok(Some(Self { pair: Arc::new(pair), public_jwk, home }))
    }

    /// The headers that sign a request for `url`.
    pub(crate) fn sign_request(&self, url: &Url) -> [Header; 3] {
        let agent = format!("\"{}\"", self.home.origin().ascii_serialization());
        let covered = [("\"@authority\"", url.authority()), ("\"signature-agent\"", &agent)];
        let [input, signature] = self.sign(&covered, "web-bot-auth", REQUEST_SECONDS);
        [("signature-agent", agent), input, signature]
    }

    /// The key directory, and the headers to serve it with. It is signed for our own host, whichever a caller
    /// names, so nobody else can pass it off as theirs.
    pub fn directory(&self) -> (String, [Header; 3]) {
        let covered = [("\"@authority\";req", self.home.authority())];
        let [input, signature] = self.sign(&covered, "http-message-signatures-directory", DIRECTORY_SECONDS);
        let content_type = ("content-type", "application/http-message-signatures-directory+json".to_owned());
        (format!(r#"{{"keys":[{}]}}"#, self.public_jwk), [content_type, input, signature])
    }

    fn sign(&self, covered: &[(&str, &str)], tag: &str, seconds: i64) -> [Header; 2] {
        let names = covered.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(" ");
        let key_id = URL_SAFE_NO_PAD.encode(digest(&SHA256, self.public_jwk.as_bytes()));
        let nonce =
            ring::rand::generate::<[u8; 64]>(&SystemRandom::new()).expect("the system has randomness");
        let (nonce, created) = (STANDARD.encode(nonce.expose()), chrono::Utc::now().timestamp());
        let parameters = format!(
            r#"({names});created={created};expires={};keyid="{key_id}";alg="ed25519";nonce="{nonce}";tag="{tag}""#,
            created + seconds
        );
        let lines: String = covered.iter().map(|(name, value)| format!("{name}: {value}\n")).collect();
        let signature = self.pair.sign(format!("{lines}\"@signature-params\": {parameters}").as_bytes());
        [
            ("signature-input", format!("sig1={parameters}")),
            ("signature", format!("sig1=:{}:", STANDARD.encode(signature))),
        ]
    }
}
