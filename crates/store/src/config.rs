use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use wuzzy_evm::Wallet;
use wuzzy_settings::{SettingError, Vars};

use crate::connect::Target;

const POSTGRES_PARTS: [(&str, &str); 5] = [
    ("POSTGRES_USER", "app"),
    ("POSTGRES_PASSWORD", "app"),
    ("POSTGRES_HOST", "localhost"),
    ("POSTGRES_PORT", "5432"),
    ("POSTGRES_DB", "app"),
];

/// Which database to use, and how. It has no `Debug`, because it holds passwords.
#[derive(Clone)]
pub struct DatabaseConfig {
    pub(crate) server: Server,
    pub(crate) replica: Option<Target>,
    pub(crate) pool_size: usize,
    pub(crate) migrate_on_open: bool,
    pub(crate) global_slug: Option<String>,
    pub(crate) operator_wallet: Option<String>,
}

#[derive(Clone)]
pub(crate) enum Server {
    Outside(Box<Target>),
    #[cfg(feature = "built-in-db")]
    BuiltIn(wuzzy_localdb::LocalDbConfig),
}

impl DatabaseConfig {
    /// `DATABASE_URL`, else `POSTGRES_*`, else the built-in database.
    pub fn from_vars(vars: &Vars) -> Result<Self, SettingError> {
        let server = match outside_server(vars)? {
            Some(target) => Server::Outside(Box::new(target)),
            #[cfg(feature = "built-in-db")]
            None => Server::BuiltIn(wuzzy_localdb::LocalDbConfig::from_vars(vars)?),
            #[cfg(not(feature = "built-in-db"))]
            None => {
                let problem =
                    "not set, and this build has no built-in database; point it at Postgres with pgvector";
                return Err(SettingError::new("DATABASE_URL", problem));
            }
        };
        let replica = vars.text("DATABASE_READ_URL").map(|url| Target::parse("DATABASE_READ_URL", url));
        Ok(Self {
            migrate_on_open: vars.flag("DB_MIGRATIONS_RUN", !matches!(server, Server::Outside(_)))?,
            server,
            replica: replica.transpose()?,
            pool_size: vars.number("DATABASE_POOL_SIZE", 16, 2..=1000)?,
            global_slug: global_slug(vars)?,
            operator_wallet: vars.parse::<Wallet>("WUZZY_OPERATOR_WALLET")?.map(|wallet| wallet.to_string()),
        })
    }

    /// A database at `url` that is migrated when opened, with default settings otherwise.
    pub fn at(url: &str) -> Result<Self, SettingError> {
        Self::from_vars(&Vars::from_iter([("DATABASE_URL", url), ("DB_MIGRATIONS_RUN", "true")]))
    }
}

fn outside_server(vars: &Vars) -> Result<Option<Target>, SettingError> {
    if let Some(url) = vars.text("DATABASE_URL") {
        return Target::parse("DATABASE_URL", url).map(Some);
    }
    if POSTGRES_PARTS.iter().all(|(name, _)| vars.text(name).is_none()) {
        return Ok(None);
    }
    vars.number("POSTGRES_PORT", 5432u16, 1..=u16::MAX)?;
    let [user, password, host, port, database] = POSTGRES_PARTS
        .map(|(name, default)| utf8_percent_encode(vars.text(name).unwrap_or(default), NON_ALPHANUMERIC));
    Target::parse("POSTGRES_*", &format!("postgres://{user}:{password}@{host}:{port}/{database}")).map(Some)
}

fn global_slug(vars: &Vars) -> Result<Option<String>, SettingError> {
    const NAME: &str = "WUZZY_GLOBAL_INDEX_SLUG";
    let slug = vars.text(NAME).map(str::to_ascii_lowercase);
    let is_slug =
        |slug: &String| slug.len() <= 40 && slug.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-');
    if slug.iter().all(is_slug) {
        Ok(slug)
    } else {
        Err(SettingError::new(NAME, "use up to 40 letters, digits and -"))
    }
}
