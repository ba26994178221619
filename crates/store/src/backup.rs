//! Backups: gzipped SQL, written by `pg_dump` and read by `psql`, which come with the built-in database.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, BufWriter, Write},
    path::Path,
    process::{Command, Output, Stdio},
};

use crate::{Db, StoreError, sql};

/// Writes all of the store to a new file at `path`, as of one moment, while other processes go on.
/// `programs` is the folder of the Postgres programs.
pub fn write(db: &Db, programs: &Path, path: &Path) -> Result<(), StoreError> {
    let fault = |cause: io::Error| {
        StoreError::Setup(format!("cannot write {}: {cause}; choose another path", path.display()))
    };
    if path.exists() {
        return Err(fault(io::ErrorKind::AlreadyExists.into()));
    }
    // Readable by its owner alone, and renamed only once whole.
    let draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path)).map_err(fault)?;
    let mut dump = tool(db, programs, "pg_dump");
    dump.args(["--no-owner", "--no-privileges", "--no-comments", "--compress=gzip:3"]);
    dump.args(["--exclude-schema", crate::manual::SCHEMA]).stdout(draft.reopen().map_err(fault)?);
    finished("pg_dump", dump.output())?;
    draft.as_file().sync_all().map_err(fault)?;
    draft.persist_noclobber(path).map(drop).map_err(|error| fault(error.error))
}

/// Fills an empty database from a backup: all of it, or on any fault none of it.
pub async fn restore(db: &Db, programs: &Path, path: &Path) -> Result<(), StoreError> {
    let has_tables = sql("SELECT EXISTS (SELECT FROM pg_tables WHERE schemaname = current_schema())");
    if has_tables.value(&mut *db.conn().await?).await? {
        let problem = "this database is not empty; restore into a new WUZZY_HOME or a new DATABASE_URL";
        return Err(StoreError::Setup(problem.to_owned()));
    }
    let unreadable = |cause: io::Error| {
        StoreError::Setup(format!(
            "cannot read {}: {cause}; give a whole file from `wuzzy-cli backup`",
            path.display()
        ))
    };
    let backup = BufReader::new(flate2::read::MultiGzDecoder::new(File::open(path).map_err(unreadable)?));
    let mut psql = tool(db, programs, "psql");
    psql.args(["--no-psqlrc", "--quiet", "--set", "ON_ERROR_STOP=1"])
        .stdin(Stdio::piped())
        .stdout(Stdio::null());
    let mut psql = psql.spawn().map_err(|error| StoreError::Setup(format!("cannot start psql: {error}")))?;
    let sent = send_in_one_transaction(backup, BufWriter::new(psql.stdin.take().expect("stdin is piped")));
    let ended = finished("psql", psql.wait_with_output());
    match sent {
        // A closed pipe means that psql stopped first, and it says why.
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(unreadable(cause)),
        _ => ended,
    }
}

/// The `COMMIT` follows only a file that was read to its checksum.
fn send_in_one_transaction(backup: impl BufRead, mut psql: impl Write) -> io::Result<()> {
    psql.write_all(b"BEGIN;\n")?;
    for line in backup.split(b'\n') {
        let line = line?;
        // Servers before version 17 do not know this setting.
        if line != b"SET transaction_timeout = 0;" {
            psql.write_all(&line)?;
            psql.write_all(b"\n")?;
        }
    }
    psql.write_all(b"COMMIT;\nANALYZE;\n")?;
    psql.flush()
}

fn tool(db: &Db, programs: &Path, name: &str) -> Command {
    let mut command = Command::new(programs.join(name));
    command.env_clear().envs(db.target().libpq_environment()).arg("--no-password").stderr(Stdio::piped());
    command
}

fn finished(name: &str, outcome: io::Result<Output>) -> Result<(), StoreError> {
    let complaint = match outcome {
        Ok(output) if output.status.success() => return Ok(()),
        Ok(output) => String::from_utf8_lossy(&output.stderr).into_owned(),
        Err(error) => error.to_string(),
    };
    Err(StoreError::Setup(format!("{name} failed: {complaint}")))
}
