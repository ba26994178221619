//! The bearer tokens that Coinbase's hosted facilitator asks for on every call.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use chrono::Utc;
use ring::rand::SystemRandom;
use ring::signature::{ECDSA_P256_SHA256_FIXED_SIGNING as ES256, EcdsaKeyPair, Ed25519KeyPair};
use serde_json::{Value, json};
use url::{Position, Url};

const TOKEN_SECONDS: i64 = 120;

/// How a SEC 1 P-256 key begins. The secret follows, and the public point comes last.
const SEC1_PREFIX: &[u8] = &[0x30, 0x77, 0x02, 0x01, 0x01, 0x04, 0x20];

/// A Coinbase Developer Platform API key.
#[derive(Clone)]
pub struct CdpKey {
    id: String,
    pair: Arc<Pair>,
}

enum Pair {
    Ed25519(Ed25519KeyPair),
    P256(EcdsaKeyPair),
}

/// A secret in neither of the forms that Coinbase issues.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("not a CDP API secret; paste the whole base64 Ed25519 secret or the whole PEM EC private key")]
pub struct InvalidCdpKey;

impl CdpKey {
    /// Reads a base64 Ed25519 secret, or a PEM P-256 key whose line breaks may be written `\n`.
    pub fn new(id: &str, secret: &str) -> Result<Self, InvalidCdpKey> {
        // Between a PEM's two labels, or the whole of a bare secret.
        let encoded = secret.split("-----").nth(2).unwrap_or(secret).replace("\\n", "");
        let bytes = STANDARD.decode(encoded.split_whitespace().collect::<String>()).or(Err(InvalidCdpKey))?;
        let random = SystemRandom::new();
        let pair = match (bytes.len(), bytes.strip_prefix(SEC1_PREFIX)) {
            (64, _) => {
                Ed25519KeyPair::from_seed_and_public_key(&bytes[..32], &bytes[32..]).map(Pair::Ed25519)
            }
            (121, Some(key)) => {
                EcdsaKeyPair::from_private_key_and_public_key(&ES256, &key[..32], &bytes[56..], &random)
                    .map(Pair::P256)
            }
            _ => EcdsaKeyPair::from_pkcs8(&ES256, &bytes, &random).map(Pair::P256),
        };
        Ok(Self { id: id.into(), pair: Arc::new(pair.or(Err(InvalidCdpKey))?) })
    }

    /// A JWT that is good for one method and URL, for two minutes.
    pub(crate) fn token(&self, method: &str, url: &Url) -> String {
        let now = Utc::now().timestamp();
        let algorithm = if matches!(*self.pair, Pair::Ed25519(_)) { "EdDSA" } else { "ES256" };
        let nonce = hex::encode(rand::random::<[u8; 16]>());
        let header = json!({"alg": algorithm, "kid": self.id, "typ": "JWT", "nonce": nonce});
        let claims = json!({
            "sub": self.id, "iss": "cdp", "aud": ["cdp_service"],
            "iat": now, "nbf": now, "exp": now + TOKEN_SECONDS,
            "uris": [format!("{method} {}", &url[Position::BeforeHost..Position::AfterPath])],
        });
        let part = |value: Value| URL_SAFE_NO_PAD.encode(value.to_string());
        let signed = format!("{}.{}", part(header), part(claims));
        let signature = match &*self.pair {
            Pair::Ed25519(pair) => pair.sign(signed.as_bytes()),
            Pair::P256(pair) => {
                pair.sign(&SystemRandom::new(), signed.as_bytes()).expect("system randomness")
            }
        };
        format!("{signed}.{}", URL_SAFE_NO_PAD.encode(signature))
    }
}

impl std::fmt::Debug for CdpKey {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "CdpKey({})", self.id)
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use ring::signature::{ECDSA_P256_SHA256_FIXED, ED25519, KeyPair, UnparsedPublicKey};

    use super::*;

    pub fn ed25519_secret() -> (String, Vec<u8>) {
        let seed = rand::random::<[u8; 32]>();
        let public = Ed25519KeyPair::from_seed_unchecked(&seed).unwrap().public_key().as_ref().to_vec();
        (STANDARD.encode([&seed[..], &public].concat()), public)
    }

    fn check(secret: &str, algorithm: &str, public: UnparsedPublicKey<&[u8]>) {
        let url = Url::parse("https://facilitator.example/platform/v2/x402/verify").unwrap();
        let token = CdpKey::new("key-1", secret).unwrap().token("POST", &url);
        let (signed, signature) = token.rsplit_once('.').unwrap();
        public.verify(signed.as_bytes(), &URL_SAFE_NO_PAD.decode(signature).unwrap()).unwrap();
        let read = |part| serde_json::from_slice(&URL_SAFE_NO_PAD.decode(part).unwrap()).unwrap();
        let parts: Vec<Value> = signed.split('.').map(read).collect();
        assert_eq!([&parts[0]["alg"], &parts[0]["kid"], &parts[1]["sub"]], [algorithm, "key-1", "key-1"]);
        assert_eq!(parts[1]["uris"], json!(["POST facilitator.example/platform/v2/x402/verify"]));
        assert_eq!(parts[1]["exp"].as_i64().unwrap() - parts[1]["nbf"].as_i64().unwrap(), 120);
    }

    #[test]
    fn an_ed25519_secret_signs_tokens() {
        let (secret, public) = ed25519_secret();
        check(&secret, "EdDSA", UnparsedPublicKey::new(&ED25519, &public));
    }

    #[test]
    fn a_p256_key_signs_tokens_in_either_pem_form() {
        let pkcs8 = EcdsaKeyPair::generate_pkcs8(&ES256, &SystemRandom::new()).unwrap();
        let pkcs8 = pkcs8.as_ref();
        let (secret, public) = (&pkcs8[36..68], &pkcs8[pkcs8.len() - 65..]);
        let curve_and_point_tags = hex::decode("a00a06082a8648ce3d030107a144034200").unwrap();
        let sec1 = [SEC1_PREFIX, secret, &curve_and_point_tags, public].concat();
        for (label, der, newline) in [("PRIVATE KEY", pkcs8, "\r\n"), ("EC PRIVATE KEY", &sec1, "\\n")] {
            let body = STANDARD.encode(der);
            let lines = [
                &format!("-----BEGIN {label}-----"),
                &body[..64],
                &body[64..],
                &format!("-----END {label}-----"),
            ];
            check(&lines.join(newline), "ES256", UnparsedPublicKey::new(&ECDSA_P256_SHA256_FIXED, public));
        }
    }

    #[test]
    fn a_cut_secret_is_refused() {
        for secret in ["", "not base64!", &ed25519_secret().0[..44]] {
            assert_eq!(CdpKey::new("key-1", secret).unwrap_err(), InvalidCdpKey);
        }
    }
}
