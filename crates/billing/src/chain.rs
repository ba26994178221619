//! What the chain says of an authorization or a signature. All calls block.

use std::ops::RangeInclusive;

use ethers_core::{
    abi::{self, Token},
    types::{Address, H256, U256},
    utils::{id as selector, keccak256},
};
use wuzzy_eas::{
    Call, Rpc,
    rpc::{Filter, Log, RpcError},
};
use wuzzy_x402::{Network, Wallet};

use crate::ledger::Sent;

/// Blocks in one `eth_getLogs`, since providers refuse wide ranges.
const WINDOW: u64 = 500;
/// How far our clock may be from the chain's.
const CLOCK_SLACK_SECONDS: u64 = 300;

/// What became of an authorization.
#[derive(Debug, PartialEq, Eq)]
pub enum Fate {
    /// This transaction paid us the price with it.
    Paid(H256),
    /// It never will pay us: it has expired, was cancelled, or its nonce paid for something else.
    Void,
    /// It has been used, in a block that a reorg could still replace.
    Shallow,
    /// It can still be used.
    Open,
}

#[derive(Debug, thiserror::Error)]
pub enum ChainError {
    #[error(transparent)]
    Rpc(#[from] RpcError),
    #[error("the node serves chain {found}, not {expected}; set X402_RPC_URL to a node of that network")]
    WrongChain { found: u64, expected: Network },
    #[error("the node lacks {0}; if that lasts, set X402_RPC_URL to another")]
    Missing(&'static str),
}

/// The network's USDC contract, as one node sees it.
#[derive(Clone)]
pub struct Chain {
    pub rpc: Rpc,
    pub network: Network,
    /// Blocks that must follow the one that a verdict rests on.
    pub confirmations: u64,
}

impl Chain {
    /// Another chain's node would call every payment unused, and so unpaid.
    pub fn check_network(&self) -> Result<(), ChainError> {
        match self.rpc.chain_id()? {
            found if found == self.network.chain_id() => Ok(()),
            found => Err(ChainError::WrongChain { found, expected: self.network }),
        }
    }

    pub fn fate(&self, sent: &Sent) -> Result<Fate, ChainError> {
        self.check_network()?;
        let (payer, nonce) = (address(&sent.payer), H256::from_slice(&sent.nonce));
        let expiry = sent.valid_before.timestamp().unsigned_abs();
        let head = self.rpc.latest_block()?;
        let arguments = [Token::Address(payer), Token::FixedBytes(sent.nonce.clone())];
        let question = Call::new(self.network.usdc().0, "authorizationState(address,bytes32)", &arguments);
        let state = self.rpc.call_at(question.to, &question.data, head.number)?;
        if state.len() != 32 {
            return Err(ChainError::Missing("the USDC contract"));
        }
        if U256::from_big_endian(&state).is_zero() {
            // Until a deep block is past the expiry, a reorg could still make room for it.
            let lapsed = head.timestamp >= expiry
                && self.timestamp(head.number.saturating_sub(self.confirmations))? >= expiry;
            return Ok(if lapsed { Fate::Void } else { Fate::Open });
        }

        // The nonce is spent, which is also true of a cancelled authorization. The logs tell which.
        let since = sent.claimed_at.timestamp().unsigned_abs() - CLOCK_SLACK_SECONDS;
        let mut first = block_before(since, head.number, |number| self.timestamp(number))?;
        while first <= head.number {
            let last = head.number.min(first + WINDOW - 1);
            if let Some(log) = self.spending(payer, nonce, first..=last)? {
                return self.outcome(&log, sent, head.number);
            }
            if self.timestamp(last)? >= expiry {
                break;
            }
            first = last + 1;
        }
        // A node's logs can trail its state or be pruned, so their silence proves nothing.
        Err(ChainError::Missing("the log of a spent authorization"))
    }

    /// Whether the contract at `wallet` accepts `signature` as its own (ERC-1271).
    pub fn wallet_accepts(&self, wallet: Wallet, digest: H256, signature: &[u8]) -> Result<bool, ChainError> {
        const FUNCTION: &str = "isValidSignature(bytes32,bytes)";
        let arguments = [Token::FixedBytes(digest.0.into()), Token::Bytes(signature.into())];
        match self.rpc.call(wallet.0, &Call::new(wallet.0, FUNCTION, &arguments).data) {
            // The whole word, because an address that echoes its input starts with the selector too.
            Ok(output) => Ok(output == abi::encode(&[Token::FixedBytes(selector(FUNCTION).into())])),
            Err(RpcError::Refused { .. }) => Ok(false),
            Err(error) => Err(error.into()),
        }
    }

    fn spending(
        &self,
        payer: Address,
        nonce: H256,
        blocks: RangeInclusive<u64>,
    ) -> Result<Option<Log>, RpcError> {
        let filter = Filter::new()
            .address(self.network.usdc().0)
            .from_block(*blocks.start())
            .to_block(*blocks.end())
            .topic0(vec![used_topic(), topic("AuthorizationCanceled(address,bytes32)")])
            .topic1(H256::from(payer))
            .topic2(nonce);
        Ok(self.rpc.logs(&filter)?.into_iter().find(|log| log.removed != Some(true)))
    }

    fn outcome(&self, spending: &Log, sent: &Sent, head: u64) -> Result<Fate, ChainError> {
        let transaction = spending.transaction_hash.ok_or(ChainError::Missing("a log's transaction"))?;
        let receipt = self.rpc.receipt(transaction)?.ok_or(ChainError::Missing("a mined receipt"))?;
        if receipt.block_number + self.confirmations > head {
            return Ok(Fate::Shallow);
        }
        let paid = pays(&receipt.logs, self.network.usdc().0, sent);
        Ok(if paid { Fate::Paid(transaction) } else { Fate::Void })
    }

    fn timestamp(&self, number: u64) -> Result<u64, ChainError> {
        Ok(self.rpc.block(number)?.ok_or(ChainError::Missing("a recent block"))?.timestamp)
    }
}

/// The transfer must be the log right after the authorization's. One transaction can use many
/// authorizations, and a single transfer must not count for them all.
fn pays(logs: &[Log], usdc: Address, sent: &Sent) -> bool {
    let (payer, payee) = (H256::from(address(&sent.payer)), H256::from(address(&sent.pay_to)));
    logs.array_windows().any(|[used, transfer]| {
        [used.address, transfer.address] == [usdc; 2]
            && used.topics == [used_topic(), payer, H256::from_slice(&sent.nonce)]
            && transfer.topics == [topic("Transfer(address,address,uint256)"), payer, payee]
            && transfer.data == abi::encode(&[Token::Uint(sent.amount.into())])
    })
}

/// A block no later than `time` and at most a window before it, found in few calls when `time` is recent.
fn block_before<E>(time: u64, head: u64, timestamp: impl Fn(u64) -> Result<u64, E>) -> Result<u64, E> {
    let (mut early, mut late) = (head.saturating_sub(WINDOW - 1), head);
    while early > 0 && timestamp(early)? > time {
        (early, late) = (early.saturating_sub((late - early) * 4), early);
    }
    while late - early > WINDOW {
        let middle = early.midpoint(late);
        if timestamp(middle)? > time { late = middle } else { early = middle }
    }
    Ok(early)
}

fn topic(event: &str) -> H256 {
    keccak256(event).into()
}

fn used_topic() -> H256 {
    topic("AuthorizationUsed(address,bytes32)")
}

fn address(stored: &str) -> Address {
    stored.parse().expect("the ledger holds only addresses that it wrote")
}

#[cfg(test)]
mod tests {
    use std::{cell::Cell, convert::Infallible};

    use super::*;

    #[test]
    fn an_old_block_is_found_in_few_calls() {
        for (head, age, most_calls) in [(10, 5, 0), (40_000_000, 150, 1), (40_000_000, 3_000_000, 25)] {
            let calls = Cell::new(0);
            let timestamp = |number| {
                calls.set(calls.get() + 1);
                Ok::<_, Infallible>(number * 2)
            };
            let Ok(found) = block_before((head - age) * 2, head, timestamp);
            assert!(found <= head - age && head - age - found <= WINDOW, "{found}");
            assert!(calls.get() <= most_calls, "{} calls", calls.get());
        }
    }

    #[test]
    fn one_transfer_pays_for_one_authorization() {
        let [usdc, payer, payee] = [1, 2, 3].map(Address::repeat_byte);
        let sent = |nonce, amount| Sent {
            id: 1,
            payer: Wallet(payer).to_string(),
            pay_to: Wallet(payee).to_string(),
            nonce: vec![nonce; 32],
            amount,
            valid_before: Default::default(),
            claimed_at: Default::default(),
            description: String::new(),
        };
        let log = |topics, data: Vec<u8>| Log { address: usdc, topics, data: data.into(), ..Log::default() };
        let used = |nonce| log(vec![used_topic(), payer.into(), H256::repeat_byte(nonce)], vec![]);
        let transfer = |to: Address| {
            let topics = vec![topic("Transfer(address,address,uint256)"), payer.into(), to.into()];
            log(topics, abi::encode(&[Token::Uint(500.into())]))
        };
        let logs = [used(7), transfer(payer), used(8), transfer(payee)];
        assert!(pays(&logs, usdc, &sent(8, 500)));
        assert!(!pays(&logs, usdc, &sent(7, 500)));
        assert!(!pays(&logs, usdc, &sent(8, 501)));
        assert!(!pays(&logs, payee, &sent(8, 500)));
    }
}
