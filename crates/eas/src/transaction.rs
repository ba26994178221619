//! EIP-1559 transactions: their fees, their signed bytes, and handing them to a node.

use ethers_core::{
    abi::{AbiDecode, Token},
    types::{Eip1559TransactionRequest, H256, U256, transaction::eip2718::TypedTransaction},
    utils::{keccak256, rlp::Rlp},
};

use crate::{Call, Rpc, RpcError, contract::predeploy};

/// What a transaction offers for each unit of gas, in wei.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Fees {
    pub max: u64,
    pub tip: u64,
}

/// What a unit of gas costs now, in wei, by the node's own account.
#[derive(Debug, Clone, Copy)]
pub struct Market {
    pub base_fee: u64,
    pub tip: u64,
}

impl Market {
    /// Asks the node. ethers' estimator would tip 3 gwei, hundreds of times the price on Base.
    pub fn read(rpc: &Rpc) -> Result<Self, RpcError> {
        Ok(Self { base_fee: rpc.latest_block()?.base_fee_per_gas, tip: rpc.priority_fee()? })
    }

    /// What a transaction mined now would pay.
    pub fn price(self) -> u64 {
        self.base_fee.saturating_add(self.tip)
    }

    /// Fees that outlast a doubling of the base fee as far as the ceiling allows. None if the price is over it.
    pub fn offer(self, ceiling: u64) -> Option<Fees> {
        let max = self.price().saturating_add(self.base_fee).min(ceiling);
        (self.price() <= ceiling).then_some(Fees { max, tip: self.tip })
    }

    /// Fees that displace a waiting transaction: nodes want both raised by a tenth. None if the ceiling forbids it.
    pub fn outbid(self, waiting: Fees, ceiling: u64) -> Option<Fees> {
        let raised = |fee: u64| fee.saturating_add(fee / 8 + 1);
        let offer = self.offer(ceiling)?;
        let fees = Fees { max: offer.max.max(raised(waiting.max)), tip: offer.tip.max(raised(waiting.tip)) };
        (fees.max <= ceiling).then_some(fees)
    }

    /// The most that Base adds, in wei, for publishing this many bytes on Ethereum. Zero where there is no such fee.
    pub fn data_fee(rpc: &Rpc, bytes: usize) -> Result<U256, RpcError> {
        let oracle = Call::new(predeploy(0x0f), "getL1FeeUpperBound(uint256)", &[Token::Uint(bytes.into())]);
        Ok(U256::decode(rpc.call(oracle.to, &oracle.data)?).unwrap_or_default())
    }
}

/// Everything that a signature covers.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Transaction {
    pub chain_id: u64,
    pub nonce: u64,
    pub call: Call,
    pub gas_limit: u64,
    pub fees: Fees,
}

impl Transaction {
    /// What the sender must hold, in wei, for a node to take the transaction.
    pub fn highest_cost(&self, rpc: &Rpc) -> Result<U256, RpcError> {
        let execution = U256::from(self.gas_limit) * self.fees.max;
        Ok(execution.saturating_add(Market::data_fee(rpc, self.call.data.len())?))
    }

    pub(crate) fn request(&self) -> TypedTransaction {
        Eip1559TransactionRequest::new()
            .chain_id(self.chain_id)
            .nonce(self.nonce)
            .to(self.call.to)
            .data(self.call.data.clone())
            .gas(self.gas_limit)
            .max_fee_per_gas(self.fees.max)
            .max_priority_fee_per_gas(self.fees.tip)
            .into()
    }

    fn from_request(request: &Eip1559TransactionRequest) -> Option<Self> {
        let small = |number: Option<U256>| u64::try_from(number?).ok();
        Some(Self {
            chain_id: request.chain_id?.as_u64(),
            nonce: small(request.nonce)?,
            call: Call { to: *request.to.as_ref()?.as_address()?, data: request.data.as_ref()?.to_vec() },
            gas_limit: small(request.gas)?,
            fees: Fees {
                max: small(request.max_fee_per_gas)?,
                tip: small(request.max_priority_fee_per_gas)?,
            },
        })
    }
}

/// A transaction with its bytes. Sending them any number of times runs it at most once.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SignedTransaction {
    pub transaction: Transaction,
    pub raw: Vec<u8>,
    pub hash: H256,
}

/// What a node made of a transaction.
#[derive(Debug)]
pub enum Delivery {
    /// Taken, known already, mined already, or priced too low for now. Only the chain can tell which.
    Watch,
    /// Over the node's limit on gas or size, so a smaller one must take its nonce.
    TooLarge(RpcError),
}

impl SignedTransaction {
    pub(crate) fn new(transaction: Transaction, raw: Vec<u8>) -> Self {
        Self { transaction, hash: keccak256(&raw).into(), raw }
    }

    /// Reads stored bytes back.
    pub fn decode(raw: Vec<u8>) -> Option<Self> {
        let (request, _) = TypedTransaction::decode_signed(&Rlp::new(&raw)).ok()?;
        Some(Self::new(Transaction::from_request(request.as_eip1559_ref()?)?, raw))
    }

    /// Sends the bytes. Clients share no error codes for refusals, so those are told apart by their words.
    pub fn send(&self, rpc: &Rpc) -> Result<Delivery, RpcError> {
        let Err(error) = rpc.send_raw(&self.raw) else { return Ok(Delivery::Watch) };
        let RpcError::Refused { message, .. } = &error else { return Err(error) };
        let message = message.to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| message.contains(phrase));
        if says(&["already", "known transaction", "nonce too low", "underpriced", "base fee"]) {
            Ok(Delivery::Watch)
        } else if says(&["gas limit", "gas too high", "oversized"]) {
            Ok(Delivery::TooLarge(error))
        } else {
            Err(error)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{AttesterKey, EAS_ADDRESS};

    const MARKET: Market = Market { base_fee: 5_000, tip: 1_000 };

    #[test]
    fn an_offer_tips_what_the_node_says_and_stays_under_the_ceiling() {
        assert_eq!(MARKET.offer(50_000), Some(Fees { max: 11_000, tip: 1_000 }));
        assert_eq!(MARKET.offer(6_000), Some(Fees { max: 6_000, tip: 1_000 }));
        assert_eq!(MARKET.offer(5_999), None);
    }

    #[test]
    fn a_replacement_raises_both_fees_or_is_not_made() {
        let waiting = Fees { max: 11_000, tip: 1_000 };
        assert_eq!(MARKET.outbid(waiting, 50_000), Some(Fees { max: 12_376, tip: 1_126 }));
        assert_eq!(MARKET.outbid(waiting, 12_000), None);
        let dearer = Market { base_fee: 20_000, tip: 3_000 };
        assert_eq!(dearer.outbid(waiting, 50_000), Some(Fees { max: 43_000, tip: 3_000 }));
    }

    #[test]
    fn stored_bytes_read_back_as_what_was_signed() {
        let call = Call { to: EAS_ADDRESS, data: vec![1, 2, 3] };
        let fees = Fees { max: 9, tip: 0 };
        let transaction = Transaction { chain_id: 84532, nonce: 0, call, gas_limit: 21_000, fees };
        let signed = AttesterKey::from_hex(&"5a".repeat(32)).unwrap().sign(transaction);
        assert_eq!(SignedTransaction::decode(signed.raw.clone()), Some(signed));
    }
}
