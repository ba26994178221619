//! The settings that a store remembers, because a process that fell back on their defaults would redo every page.

use wuzzy_canonicalize::Extraction;
use wuzzy_settings::Vars;

use crate::{Conn, StoreError, columns::malformed, prelude::*, schema::choices};

pub const PROCEDURE: &str = "WUZZY_PROCEDURE";
pub const LOCAL_MODEL: &str = "EMBEDDING_LOCAL_MODEL";

/// Remembers the value that `vars` give a setting, which must have been checked. If they give none, the copy that is
/// returned has the one that was given last.
pub async fn keep(conn: &mut Conn, vars: &Vars, setting: &str) -> Result<Vars, StoreError> {
    let Some(value) = vars.text(setting) else {
        return Ok(vars.clone().with(setting, last(conn, setting).await?.unwrap_or_default()));
    };
    diesel::insert_into(choices::table)
        .values((choices::setting.eq(setting), choices::value.eq(value)))
        .on_conflict(choices::setting)
        .do_update()
        .set(choices::value.eq(value))
        .execute(conn)
        .await?;
    Ok(vars.clone())
}

/// The procedure that was chosen last, or else the default.
pub async fn procedure(conn: &mut Conn) -> Result<Extraction, StoreError> {
    let chosen = last(conn, PROCEDURE).await?.map(|name| name.parse().map_err(|_| malformed("procedure")));
    Ok(chosen.transpose()?.unwrap_or_default())
}

async fn last(conn: &mut Conn, setting: &str) -> Result<Option<String>, StoreError> {
    Ok(choices::table.find(setting).select(choices::value).get_result(conn).await.optional()?)
}
