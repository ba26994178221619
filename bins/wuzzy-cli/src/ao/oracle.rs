use std::time::Duration;

use serde_json::json;
use wuzzy_ao_tools::{Client, Event, Oracle};
use wuzzy_arweave::Id;
use wuzzy_terminal::one_line;

use crate::Context;

#[derive(clap::Args)]
pub struct Arguments {
    /// A crawler that your wallet owns, or on which it has the Oracle role
    #[arg(allow_hyphen_values = true)]
    crawler: Id,
    /// Exit once the queue has no open task
    #[arg(long)]
    once: bool,
    /// The pause between looks for work, and after a failure
    #[arg(long, default_value_t = Oracle::USUAL_INTERVAL_MS, value_name = "MS", value_parser = clap::value_parser!(u64).range(10..=3_600_000))]
    interval_ms: u64,
}

pub fn run(context: &Context, Arguments { crawler, once, interval_ms }: Arguments) -> anyhow::Result<()> {
    let (client, gateway) = (Client::from_vars(&context.vars)?, wuzzy_ao_tools::gateway(&context.vars)?);
    let mut oracle = Oracle::new(&client, gateway, crawler, Duration::from_millis(interval_ms));
    let note = |event: &Event| context.bars.note(&one_line(&describe(event)));
    if !once {
        return Err(oracle.run(&mut |event| note(&event)).into());
    }
    let mut events = Vec::new();
    oracle.drain(&mut |event| note(events.push_mut(event)))?;
    let delivered = events.iter().filter(|event| matches!(event, Event::Delivered { .. })).count();
    Ok(context.report(&json!({"delivered": delivered, "events": events}), || {
        format!("Delivered {delivered}. The queue has no open task.")
    })?)
}

fn describe(event: &Event) -> String {
    match event {
        Event::Delivered { canonical_id, verified: true } => format!("Delivered {canonical_id}"),
        Event::Delivered { canonical_id, .. } => {
            format!("Delivered {canonical_id}, for which the gateway had no signature to check")
        }
        Event::Failed { canonical_id, reason, permanent: true } => {
            format!("Skipped {canonical_id}: {reason}")
        }
        Event::Failed { canonical_id, reason, .. } => format!("Failed {canonical_id}: {reason}"),
        Event::Delayed { reason } => format!("Trying again: {reason}"),
    }
}
