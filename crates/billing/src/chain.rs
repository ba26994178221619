//! What the chain says of an authorization or a signature. All calls block.

use ethers_core::{
    abi::{self, Token},
    types::{Address, H256, U256},
    utils::{id as selector, keccak256},
};
use wuzzy_eas::{
    Block, Call, Depth, Rpc, first_block,
    rpc::{Filter, Log, RpcError, TransactionReceipt},
};
use wuzzy_x402::{Network, Wallet};

use crate::ledger::settlements::Sent;

/// How far our clock may be from the chain's.
const CLOCK_SLACK_SECONDS: i64 = 300;

/// What became of an authorization.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    /// This transaction paid us the price with it.
    Paid(H256),
    /// It never will pay us: it has expired, was cancelled, or its nonce paid for something else.
    Void,
    /// This transaction has used it, in a block that a reorg could still replace.
    Shallow(H256),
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
    /// How deep the block that a verdict rests on must lie.
    pub depth: Depth,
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
        let usdc = self.network.usdc().0;
        for hash in &sent.candidates {
            let receipt = self.rpc.receipt(H256::from_slice(hash))?;
            if let Some(receipt) = receipt.filter(|receipt| spends(&receipt.logs, usdc, sent)) {
                return self.judge(&receipt, sent);
            }
        }
        let head = self.rpc.latest_block()?;
        let lapse = self.first_block_since(sent.valid_before.timestamp(), &head)?;
        // Until the first block that is too late for it lies deep, a reorg could still make room for it.
        let unused = || match lapse.as_ref().and_then(|lapse| Depth::of(lapse, &head)) {
            Some(depth) if depth.reaches(self.depth) => Fate::Void,
            _ => Fate::Open,
        };
        if !self.is_spent(sent, &head)? {
            return Ok(unused());
        }
        // A cancelled authorization is spent too. The logs tell which it is.
        let last = lapse.as_ref().unwrap_or(&head);
        match self.find_spending(sent, last)? {
            Some(receipt) => self.judge(&receipt, sent),
            None if !self.is_spent(sent, last)? => Ok(unused()),
            // A node's logs can trail its state or be pruned, so their silence proves nothing.
            None => Err(ChainError::Missing("the log of a spent authorization")),
        }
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

    fn is_spent(&self, sent: &Sent, at: &Block) -> Result<bool, ChainError> {
        let arguments = [Token::Address(address(&sent.payer)), Token::FixedBytes(sent.nonce.clone())];
        let question = Call::new(self.network.usdc().0, "authorizationState(address,bytes32)", &arguments);
        let state = self.rpc.call_at(question.to, &question.data, at.number)?;
        if state.len() != 32 {
            return Err(ChainError::Missing("the USDC contract"));
        }
        Ok(!U256::from_big_endian(&state).is_zero())
    }

    /// The transaction that used or cancelled the authorization, searched for from `last` back to its first sight.
    fn find_spending(&self, sent: &Sent, last: &Block) -> Result<Option<TransactionReceipt>, ChainError> {
        let first = self.first_block_since(sent.claimed_at.timestamp() - CLOCK_SLACK_SECONDS, last)?;
        let filter = Filter::new()
            .address(self.network.usdc().0)
            .topic0(spending_topics().to_vec())
            .topic1(H256::from(address(&sent.payer)))
            .topic2(H256::from_slice(&sent.nonce));
        let blocks = first.map_or(last.number, |first| first.number)..=last.number;
        let Some(log) = self.rpc.newest_log(&filter, blocks)? else { return Ok(None) };
        let transaction = log.transaction_hash.ok_or(ChainError::Missing("a log's transaction"))?;
        self.rpc.receipt(transaction)?.ok_or(ChainError::Missing("a mined receipt")).map(Some)
    }

    /// What a transaction that spent the authorization means for us.
    fn judge(&self, receipt: &TransactionReceipt, sent: &Sent) -> Result<Fate, ChainError> {
        let depth = receipt.depth(&self.rpc, &self.rpc.latest_block()?)?;
        Ok(if !depth.is_some_and(|depth| depth.reaches(self.depth)) {
            Fate::Shallow(receipt.transaction_hash)
        } else if pays(&receipt.logs, self.network.usdc().0, sent) {
            Fate::Paid(receipt.transaction_hash)
        } else {
            Fate::Void
        })
    }

    /// The first block, up to `last`, that was made at this Unix time or after it.
    fn first_block_since(&self, time: i64, last: &Block) -> Result<Option<Block>, ChainError> {
        let is_since = |block: &Block| block.timestamp.cast_signed() >= time;
        if !is_since(last) {
            return Ok(None);
        }
        let block = |number: u64| self.rpc.block(number)?.ok_or(ChainError::Missing("a recent block"));
        block(first_block(last.number, |number| block(number).map(|block| is_since(&block)))?).map(Some)
    }
}

/// Whether these logs use or cancel the authorization.
fn spends(logs: &[Log], usdc: Address, sent: &Sent) -> bool {
    let (payer, nonce) = (H256::from(address(&sent.payer)), H256::from_slice(&sent.nonce));
    let wanted = spending_topics().map(|event| vec![event, payer, nonce]);
    logs.iter().any(|log| log.address == usdc && wanted.contains(&log.topics))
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

fn topic(event: &str) -> H256 {
    keccak256(event).into()
}

fn used_topic() -> H256 {
    topic("AuthorizationUsed(address,bytes32)")
}

fn spending_topics() -> [H256; 2] {
    [used_topic(), topic("AuthorizationCanceled(address,bytes32)")]
}

fn address(stored: &str) -> Address {
    stored.parse().expect("the ledger holds only addresses that it wrote")
}

#[cfg(test)]
mod tests {
    use super::*;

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
            candidates: Vec::new(),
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
