use std::process::ExitCode;

use wuzzy_eas::{AttesterKey, EasConfig};
use wuzzy_pipeline::attest::{self, Attester, Options, Plan, Report};

use crate::Context;

#[derive(clap::Args)]
pub struct Arguments {
    /// Put public pages under a Merkle root too, for a thousandth of the gas
    #[arg(long)]
    merkle: bool,
    /// Print pages, gas and cost, and send nothing. Needs no key
    #[arg(long)]
    dry_run: bool,
    /// Register missing schemas first
    #[arg(long)]
    register: bool,
}

pub async fn run(context: &Context, arguments: Arguments) -> anyhow::Result<ExitCode> {
    let options = Options { merkle: arguments.merkle, register: arguments.register, wait_for_lock: true };
    if arguments.dry_run {
        let config = EasConfig::from_vars(&context.vars)?;
        let wallet = AttesterKey::if_set(&context.vars)?.map(|key| key.address()).or(config.attester);
        let plan = attest::plan(&context.db().await?, &config, wallet, options).await?;
        context.report(&plan, || describe_plan(&plan))?;
    } else {
        let attester = Attester::from_vars(&context.vars)?;
        let report = attest::run(&context.db().await?, &attester, options, &context.bars.progress()).await?;
        context.report(&report, || describe_report(&report))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn describe_plan(plan: &Plan) -> String {
    let Plan { documents, one_by_one, under_root, pending, batches, gas, fee_gwei, cost_eth, .. } = plan;
    let mut lines = vec![
        format!("pages    {documents} ({one_by_one} one by one, {under_root} under a Merkle root)"),
        format!("proofs   for the passages of {} page(s)", plan.texts),
        format!("gas      {gas} in {batches} transaction(s)"),
        format!("cost     {cost_eth} ETH at {fee_gwei} gwei"),
    ];
    lines.extend(plan.balance_eth.iter().map(|balance| format!("balance  {balance} ETH")));
    lines.extend((*pending > 0).then(|| format!("pending  {pending} more, signed by an earlier run")));
    lines.extend(plan.obstacles.iter().map(|obstacle| format!("A real run would stop: {obstacle}.")));
    lines.join("\n") + "\nNothing was sent."
}

pub fn describe_report(report: &Report) -> String {
    let Report { documents, texts, batches, registered, gas_used, cost_eth, attester, .. } = report;
    let registered = (*registered > 0).then(|| format!("Registered {registered} schema(s).\n"));
    let spent = format!("in {batches} transaction(s) from {attester}: {gas_used} gas, {cost_eth} ETH.");
    registered.unwrap_or_default()
        + &match (documents, texts) {
            (0, 0) => "Nothing to attest.".to_owned(),
            (0, _) => format!("Gave proofs to the passages of {texts} page(s) {spent}"),
            _ => format!("Attested {documents} page(s) {spent}"),
        }
}
