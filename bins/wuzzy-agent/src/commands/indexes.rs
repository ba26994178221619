use std::{io::IsTerminal, time::Duration};

use anyhow::ensure;
use wuzzy_client::{Answer, Client, Error, IndexStatus, Wallet};

use crate::{Context, words};

#[derive(clap::Args)]
pub struct List {
    /// Indexes to skip
    #[arg(long, value_name = "N", default_value_t = 0)]
    offset: u32,
}

impl List {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let client = context.client()?;
        let answer = client.indexes(self.offset)?;
        Ok(context.report(&answer, || {
            let mut lines = words::catalog(&answer.value, client.wallet());
            let next = self.offset as usize + lines.len();
            lines.extend(answer.value.has_more.then(|| format!("--offset {next} gives more.")));
            lines.extend(answer.value.public_only.then(|| words::PUBLIC_ONLY.to_owned()));
            lines.join("\n")
        })?)
    }
}

#[derive(clap::Args)]
pub struct Status {
    /// The index's slug or id
    index: String,
    /// Wait until its pages are searchable
    #[arg(long)]
    wait: bool,
}

impl Status {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let client = context.client()?;
        report(
            context,
            if self.wait { wait(context, &client, &self.index) } else { client.status(&self.index) }?,
        )
    }
}

/// Shows a progress bar until the index is ready.
pub fn wait(context: &Context, client: &Client, index: &str) -> Result<Answer<IndexStatus>, Error> {
    client.wait(index, Duration::MAX, |status| {
        let (done, total) = status.progress();
        context.bars.update("Indexing", done, total);
    })
}

#[derive(clap::Args)]
pub struct Allow {
    /// Your index's slug or id
    index: String,
    /// Every wallet that may read it, beside you
    #[arg(value_name = "WALLET", value_delimiter = ',', required_unless_present_any = ["nobody", "add", "remove"])]
    wallets: Vec<Wallet>,
    /// Let nobody else read it
    #[arg(long, conflicts_with = "wallets")]
    nobody: bool,
    /// Let this wallet read it too. May be repeated
    #[arg(long, value_name = "WALLET", value_delimiter = ',', conflicts_with_all = ["wallets", "nobody"])]
    add: Vec<Wallet>,
    /// Let this wallet no longer read it. May be repeated
    #[arg(long, value_name = "WALLET", value_delimiter = ',', conflicts_with_all = ["wallets", "nobody"])]
    remove: Vec<Wallet>,
}

impl Allow {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let client = context.client()?;
        let answer = if self.add.is_empty() && self.remove.is_empty() {
            client.allow(&self.index, &self.wallets)
        } else {
            client.change_readers(&self.index, &self.add, &self.remove)
        };
        report(context, answer?)
    }
}

#[derive(clap::Args)]
pub struct Delete {
    /// Your index's slug or id
    index: String,
    /// Do not ask first. Only a terminal is asked
    #[arg(long, short)]
    yes: bool,
    /// Give up the index's balance. Without this, an index that has one is not deleted
    #[arg(long)]
    forfeit: bool,
}

impl Delete {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let client = context.client()?;
        let question = format!("Delete the index {}? Nothing is refunded.", self.index);
        ensure!(
            self.yes || !std::io::stdin().is_terminal() || context.agrees(&question),
            "nothing was deleted"
        );
        let answer = client.delete(&self.index, self.forfeit)?;
        Ok(context.report(&answer, || match answer.value.forfeited.unsigned_abs() as usize {
            0 => format!("Deleted the index {}.", self.index),
            pages => format!(
                "Deleted the index {}, with its balance of {}.",
                self.index,
                words::count(pages, "page")
            ),
        })?)
    }
}

fn report(context: &Context, answer: Answer<IndexStatus>) -> anyhow::Result<()> {
    Ok(context.report(&answer, || words::status(&answer.value).join("\n"))?)
}
