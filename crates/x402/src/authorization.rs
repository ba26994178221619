//! The EIP-3009 transfer that a buyer signs.

use ethers_core::abi::{self, Token};
use ethers_core::types::H256;
use ethers_core::types::transaction::eip712::EIP712Domain;
use ethers_core::utils::keccak256;
use serde::{Deserialize, Serialize};

use crate::wire::decimal;
use crate::{Network, Wallet};

const TYPE: &str = "TransferWithAuthorization(address from,address to,uint256 value,\
                    uint256 validAfter,uint256 validBefore,bytes32 nonce)";

/// Permission for anyone to move `value` once, between two Unix times. It names no request.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Authorization {
    pub from: Wallet,
    pub to: Wallet,
    /// In atomic units, as [`Micros`](crate::Micros) counts them.
    #[serde(with = "decimal")]
    pub value: u64,
    #[serde(with = "decimal")]
    pub valid_after: u64,
    #[serde(with = "decimal")]
    pub valid_before: u64,
    pub nonce: H256,
}

impl Authorization {
    /// The EIP-712 digest that the wallet signs, under the domain of the network's USDC.
    pub fn digest(&self, network: Network) -> H256 {
        let fields = abi::encode(&[
            Token::FixedBytes(keccak256(TYPE).into()),
            Token::Address(self.from.0),
            Token::Address(self.to.0),
            Token::Uint(self.value.into()),
            Token::Uint(self.valid_after.into()),
            Token::Uint(self.valid_before.into()),
            Token::FixedBytes(self.nonce.0.into()),
        ]);
        keccak256([&[0x19, 0x01][..], &domain_separator(network), &keccak256(fields)].concat()).into()
    }
}

fn domain_separator(network: Network) -> [u8; 32] {
    let (name, version) = network.usdc_domain();
    let domain = EIP712Domain {
        name: Some(name.into()),
        version: Some(version.into()),
        chain_id: Some(network.chain_id().into()),
        verifying_contract: Some(network.usdc().0),
        salt: None,
    };
    domain.separator()
}

#[cfg(test)]
mod tests {
    use ethers_core::types::transaction::eip712::{Eip712, TypedData};
    use serde_json::json;

    use super::*;

    #[test]
    fn the_digest_on_base_is_that_of_a_general_eip712_encoder() {
        let message = json!({
            "from": "0x1111111111111111111111111111111111111111",
            "to": "0x2222222222222222222222222222222222222222",
            "value": "10000", "validAfter": "5", "validBefore": "1700000000",
            "nonce": format!("0x{}", "ab".repeat(32)),
        });
        let fields = |list: &[(&str, &str)]| -> Vec<_> {
            list.iter().map(|(name, kind)| json!({"name": name, "type": kind})).collect()
        };
        let typed: TypedData = serde_json::from_value(json!({
            "domain": {
                "name": "USD Coin", "version": "2", "chainId": 8453,
                "verifyingContract": "0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913",
            },
            "types": {"TransferWithAuthorization": fields(&[
                ("from", "address"), ("to", "address"), ("value", "uint256"),
                ("validAfter", "uint256"), ("validBefore", "uint256"), ("nonce", "bytes32"),
            ])},
            "primaryType": "TransferWithAuthorization",
            "message": message,
        }))
        .unwrap();
        let authorization: Authorization = serde_json::from_value(message).unwrap();
        assert_eq!(authorization.digest(Network::Base).0, typed.encode_eip712().unwrap());
    }
}
