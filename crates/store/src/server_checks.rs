//! Refuses, at start, a Postgres on which Wuzzy would fail later or silently.

use std::time::Duration;

use tokio_postgres::{Client, SimpleQueryMessage};

use crate::{Conn, StoreError, connect::Target, prelude::*};

/// The first with `date_bin`, `bit_count` and `string_to_table`.
const OLDEST_POSTGRES: u32 = 14;
/// The first with iterative index scans, which only a large store uses.
const OLDEST_PGVECTOR: [u32; 2] = [0, 8];
const TIME_LIMIT: Duration = Duration::from_secs(20);

/// Checks the server's version, and that a connection to it is a session of its own.
///
/// It sets nothing and prepares nothing, since a pooler would pass those on to its other clients.
pub(crate) async fn check_server(target: &Target) -> Result<(), StoreError> {
    let setting = target.setting;
    let clients = tokio::try_join!(target.bare_client(), target.bare_client())?.into();
    let ask = async {
        Ok((number(&clients, 0, "SHOW server_version_num").await? / 10_000, share_sessions(&clients).await?))
    };
    let answers = tokio::time::timeout(TIME_LIMIT, ask).await;
    match answers.unwrap_or_else(|_| Err(target.unreachable("it did not answer")))? {
        (version, _) if version < OLDEST_POSTGRES => Err(StoreError::Setup(format!(
            "{setting} names Postgres {version}; upgrade it to {OLDEST_POSTGRES} or later"
        ))),
        (_, true) => Err(StoreError::Setup(format!(
            "{setting} names a pooler in transaction mode, which would mix up Wuzzy's sessions; connect directly \
             (on Neon, the host without -pooler), or set the pooler to session mode (on Supabase, port 5432)"
        ))),
        _ => Ok(()),
    }
}

/// A pooler in transaction mode gives itself away: two clients meet one server process, or one client meets two.
async fn share_sessions(clients: &[Client; 2]) -> Result<bool, StoreError> {
    let mut process_of = [None, None];
    // In this order it shows whether the pooler reuses its latest connection or takes each in rotation.
    for client in [0, 0, 1, 1, 0, 1] {
        let process = Some(number(clients, client, "SELECT pg_backend_pid()").await?);
        if process_of[1 - client] == process || process_of[client].is_some() && process_of[client] != process
        {
            return Ok(true);
        }
        process_of[client] = process;
    }
    Ok(false)
}

async fn number(clients: &[Client; 2], client: usize, query: &str) -> Result<u32, StoreError> {
    let fault = |cause: String| StoreError::Unavailable(format!("the database is unavailable: {cause}"));
    let messages = clients[client].simple_query(query).await.map_err(|error| fault(error.to_string()))?;
    let value = messages.iter().find_map(|message| match message {
        SimpleQueryMessage::Row(row) => row.get(0)?.parse().ok(),
        _ => None,
    });
    value.ok_or_else(|| fault(format!("{query} gave no number")))
}

/// Checks the pgvector that the database has, or else the one that a migration would install.
pub(crate) async fn check_pgvector(conn: &mut Conn) -> Result<(), StoreError> {
    let (installed, version): (bool, Option<String>) = sql!(
        "SELECT extversion IS NOT NULL,
                coalesce(extversion, (SELECT default_version FROM pg_available_extensions WHERE name = 'vector'))
         FROM (SELECT (SELECT extversion FROM pg_extension WHERE extname = 'vector')) extension"
    )
    .returning::<(Bool, Nullable<Text>)>()
    .get_result(conn)
    .await?;
    let parts = |version: &str| Vec::from_iter(version.split('.').map_while(|part| part.parse::<u32>().ok()));
    let found = match version {
        Some(version) if parts(&version)[..] >= OLDEST_PGVECTOR[..] => return Ok(()),
        Some(version) => format!("pgvector {version}"),
        None => "no pgvector extension".to_owned(),
    };
    let [major, minor] = OLDEST_PGVECTOR;
    let then = if installed { ", then run `ALTER EXTENSION vector UPDATE` in this database" } else { "" };
    Err(StoreError::Setup(format!(
        "this Postgres has {found}; install pgvector {major}.{minor} or later on the server{then}"
    )))
}
