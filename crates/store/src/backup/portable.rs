//! Fits a dump's statements to the database that is being restored into.

use std::io::{self, BufRead, Write};

use crate::{Conn, StoreError, prelude::*};

const CREATE_PGVECTOR: &str = "CREATE EXTENSION IF NOT EXISTS vector WITH SCHEMA ";

/// A pgvector that is installed already, perhaps in another schema than the dump's.
#[derive(Queryable)]
pub(super) struct Pgvector {
    schema: String,
    /// Of its types, functions and operator classes.
    names: Vec<String>,
}

impl Pgvector {
    pub async fn installed(conn: &mut Conn) -> Result<Option<Self>, StoreError> {
        let found = sql!(
            "SELECT extnamespace::regnamespace::text,
                    ARRAY(SELECT typname::text FROM pg_type WHERE oid = ANY (members)
                          UNION SELECT proname FROM pg_proc WHERE oid = ANY (members)
                          UNION SELECT opcname FROM pg_opclass WHERE oid = ANY (members))
             FROM pg_extension e,
                  LATERAL (SELECT array_agg(objid) AS members FROM pg_depend WHERE refobjid = e.oid AND deptype = 'e') m
             WHERE extname = 'vector'"
        );
        Ok(found.returning::<(Text, Array<Text>)>().get_result(conn).await.optional()?)
    }

    /// `line`, with each of pgvector's names that it takes from `dumped_schema` taken from this one.
    fn requalify(&self, line: &str, dumped_schema: &str) -> String {
        let qualifier = format!("{dumped_schema}.");
        let mut pieces = line.split(&qualifier);
        let start = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(start, |line, piece| {
            let name = piece.split(|c: char| c != '_' && !c.is_alphanumeric()).next();
            let is_pgvectors = self.names.iter().any(|known| Some(known.as_str()) == name);
            format!("{line}{}.{piece}", if is_pgvectors { &self.schema } else { dumped_schema })
        })
    }
}

/// Copies the statements of `dump` to `out`. Table rows pass unchanged.
pub(super) fn copy(dump: impl BufRead, pgvector: Option<&Pgvector>, out: &mut impl Write) -> io::Result<()> {
    let (mut in_rows, mut dumped_schema) = (false, None);
    for line in dump.split(b'\n') {
        let line = line?;
        if in_rows {
            in_rows = line != b"\\.";
            out.write_all(&line)?;
            out.write_all(b"\n")?;
            continue;
        }
        let line = String::from_utf8(line).map_err(io::Error::other)?;
        in_rows = line.starts_with("COPY ") && line.ends_with(" FROM stdin;");
        if let Some(schema) = line.strip_prefix(CREATE_PGVECTOR) {
            dumped_schema = Some(schema.trim_end_matches(';').to_owned());
        }
        if let Some(schema) = line.strip_prefix("CREATE SCHEMA ") {
            writeln!(out, "CREATE SCHEMA IF NOT EXISTS {schema}")?;
        } else if line == "SET transaction_timeout = 0;" {
            // Servers before version 17 do not know this setting.
        } else if let (Some(pgvector), Some(dumped_schema)) = (pgvector, &dumped_schema) {
            writeln!(out, "{}", pgvector.requalify(&line, dumped_schema))?;
        } else {
            writeln!(out, "{line}")?;
        }
    }
    Ok(())
}
