//! What a run would send and cost, found without a key and without writing anything.

use serde::Serialize;
use wuzzy_eas::{Address, EasConfig, Market, Schema, U256, gas};
use wuzzy_store::{Db, attestations, text_trees};

use super::{
    attester::Options,
    error::AttestError,
    node::Node,
    queue::{Queue, Way},
    texts::MOST_TEXTS,
};

/// About the size of a transaction of one attestation. Each further page adds about as much.
const BYTES_PER_ATTESTATION: usize = 600;

/// A dry run. Amounts are decimal text.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    /// Snapshots to attest: the sum of the next two.
    pub documents: usize,
    pub one_by_one: usize,
    pub under_root: usize,
    /// Snapshots whose text would be put under a root.
    pub texts: usize,
    /// Snapshots that an earlier run has signed for already, which are in none of the other figures.
    pub pending: i64,
    /// Transactions that attest.
    pub batches: usize,
    pub gas: u64,
    pub fee_gwei: String,
    pub cost_eth: String,
    /// The attester's, if its address is known.
    pub balance_eth: Option<String>,
    /// Why a real run would stop now.
    pub obstacles: Vec<String>,
}

/// Prices the unattested snapshots at the node's present fees.
pub async fn plan(
    db: &Db,
    config: &EasConfig,
    wallet: Option<Address>,
    options: Options,
) -> Result<Plan, AttestError> {
    let node = Node::connect(config).await?;
    let mut conn = db.conn().await?;
    let (mut plan, mut obstacles, mut attestations) = (Plan::default(), Vec::new(), 0);
    for way in Way::ALL {
        let (mut queue, schema) =
            (Queue::new(config.chain, way, options.merkle).reading_ahead(), way.schema());
        if !node.ask(move |eas| eas.is_registered(schema)).await? {
            if options.register {
                plan.gas += gas::REGISTRATION;
            } else if !queue.is_empty(&mut conn).await? {
                obstacles.push(AttestError::SchemaMissing { schema, chain: config.chain });
            }
        }
        while let batch @ [_, ..] = &queue.next(&mut conn, gas::TRANSACTION_CAP).await?[..] {
            plan.batches += 1;
            if way == Way::UnderRoot {
                plan.under_root += batch.len();
                plan.gas += gas::ROOT;
                attestations += 1;
            } else {
                plan.one_by_one += batch.len();
                plan.gas += gas::batch(batch.iter().map(|page| &page.claim));
                attestations += batch.len();
            }
        }
    }
    if options.register || node.ask(|eas| eas.is_registered(Schema::ROOT)).await? {
        plan.texts = text_trees::count_waiting(&mut conn, config.chain, wallet).await? as usize;
        let roots = plan.texts.div_ceil(MOST_TEXTS);
        plan.batches += roots;
        plan.gas += gas::ROOT * roots as u64;
        attestations += roots;
    }
    plan.documents = plan.one_by_one + plan.under_root;
    plan.pending = attestations::pending(&mut conn).await?;

    let (price, ceiling) = (node.ask(|eas| Market::read(&eas.rpc)).await?.price(), config.fee_ceiling);
    let data_fee = node.ask(|eas| Market::data_fee(&eas.rpc, BYTES_PER_ATTESTATION)).await?;
    let needed = (U256::from(plan.gas) * price).saturating_add(data_fee.saturating_mul(attestations.into()));
    if price > ceiling && plan.gas > 0 {
        obstacles.push(AttestError::FeeTooHigh { price, ceiling });
    }
    if let Some(wallet) = wallet {
        let balance = node.ask(move |eas| eas.rpc.balance(wallet)).await?;
        plan.balance_eth = Some(gas::ether(balance));
        obstacles.extend((balance < needed).then_some(AttestError::BalanceTooLow {
            wallet,
            balance,
            needed,
        }));
    }
    let obstacles = obstacles.iter().map(ToString::to_string).collect();
    Ok(Plan { fee_gwei: gas::gwei(price), cost_eth: gas::ether(needed), obstacles, ..plan })
}
