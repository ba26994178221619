use serde::Serialize;
use wuzzy_canonicalize::Extraction;
use wuzzy_embed::EmbedConfig;
use wuzzy_settings::{Folders, Vars};
use wuzzy_store::{DatabaseConfig, Db, choices};
use wuzzy_terminal::{Bars, Output};

/// What every command starts with.
pub struct Context {
    pub vars: Vars,
    pub bars: Bars,
    pub output: Output,
}

impl Context {
    pub fn load(json: bool) -> anyhow::Result<Self> {
        let vars = Vars::load()?;
        wuzzy_terminal::start_logs(&vars, "warn,rustls_platform_verifier=off")?;
        Ok(Self { vars, bars: Bars::default(), output: Output { json } })
    }

    /// Opens the store. Read the command's other settings first, so that a bad one is reported at once.
    pub async fn db(&self) -> anyhow::Result<Db> {
        Ok(Db::open(&DatabaseConfig::from_vars(&self.vars)?, &self.bars.progress()).await?)
    }

    /// Opens the database whatever its schema, and migrates nothing.
    pub async fn db_as_it_is(&self) -> anyhow::Result<Db> {
        Ok(Db::open_unchecked(&DatabaseConfig::from_vars(&self.vars)?, &self.bars.progress()).await?)
    }

    /// The procedure that the settings name, which the store then remembers, or else the one that it remembers.
    pub async fn chosen_procedure(&self, db: &Db) -> anyhow::Result<Extraction> {
        let vars = choices::keep(&mut *db.conn().await?, &self.vars, choices::PROCEDURE).await?;
        Ok(vars.parse(choices::PROCEDURE)?.unwrap_or_default())
    }

    /// The same for the embedding model.
    pub async fn chosen_model(&self, db: &Db) -> anyhow::Result<EmbedConfig> {
        let vars = choices::keep(&mut *db.conn().await?, &self.vars, choices::LOCAL_MODEL).await?;
        Ok(EmbedConfig::from_vars(&vars, &Folders::from_vars(&vars)?)?)
    }

    /// Prints the command's result: `value` under `--json`, and otherwise `text`.
    pub fn report(&self, value: &impl Serialize, text: impl FnOnce() -> String) -> std::io::Result<()> {
        self.bars.clear();
        self.output.report(value, text)
    }
}
