use std::io;

use serde::Serialize;
use wuzzy_client::{Client, ClientConfig, Micros};
use wuzzy_settings::{SettingError, Vars};
use wuzzy_terminal::{Bars, Output};

#[derive(clap::Args)]
pub struct Caps {
    // The caps are flags and not settings, so that a `.env` in the working folder cannot lift them.
    /// The most to pay for one call
    #[arg(long, global = true, display_order = 100, value_name = "DOLLARS", default_value_t = ClientConfig::MAX_PRICE)]
    max_price: Micros,
    /// The most to pay in this run, over all calls
    #[arg(long, global = true, display_order = 100, value_name = "DOLLARS", default_value_t = ClientConfig::BUDGET)]
    budget: Micros,
}

/// What every command starts with.
pub struct Context {
    pub vars: Vars,
    pub bars: Bars,
    pub output: Output,
    caps: Caps,
}

impl Context {
    pub fn load(caps: Caps, json: bool) -> Result<Self, SettingError> {
        Ok(Self { vars: Vars::load()?, bars: Bars::default(), output: Output { json }, caps })
    }

    pub fn client(&self) -> Result<Client, SettingError> {
        let Caps { max_price, budget } = self.caps;
        Ok(Client::new(ClientConfig { max_price, budget, ..ClientConfig::from_vars(&self.vars)? }))
    }

    /// Prints the command's result: `value` under `--json`, and otherwise `text`.
    pub fn report(&self, value: &impl Serialize, text: impl FnOnce() -> String) -> io::Result<()> {
        self.bars.clear();
        self.output.report(value, text)
    }

    /// Asks on stderr. Anything but a yes on stdin is a no.
    pub fn agrees(&self, question: &str) -> bool {
        self.bars.agrees(question)
    }
}
