//! Backups: gzipped SQL, written by `pg_dump` and read by `psql`, which come with the built-in database.

mod portable;

use std::{
    fs::File,
    io::{self, BufRead, BufReader, BufWriter, Read, Write},
    path::Path,
    process::{Child, Command, Output, Stdio},
};

use flate2::{Compression, read::MultiGzDecoder, write::GzEncoder};

use self::portable::Pgvector;
use crate::{Db, StoreError, prelude::*, server_checks::check_pgvector};

/// Compressing is most of a backup's work. zlib-rs at this level makes a file as small as `pg_dump`'s own
/// level 3 does, in under half the time; its level 1 makes one 40% larger.
const LEVEL: Compression = Compression::new(2);
const PIPE_BYTES: usize = 64 << 10;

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
    dump.args(["--no-owner", "--no-privileges", "--no-comments"]);
    let mut dump = start("pg_dump", dump.stdout(Stdio::piped()))?;
    let packed = pack(dump.stdout.take().expect("stdout is piped"), draft.as_file());
    let ended = finished("pg_dump", dump.wait_with_output());
    // If the file could not be written, that is also why pg_dump stopped.
    packed.map_err(fault).and(ended)?;
    draft.as_file().sync_all().map_err(fault)?;
    draft.persist_noclobber(path).map(drop).map_err(|error| fault(error.error))
}

/// Fills an empty database from a backup: all of it, or on any fault none of it.
pub async fn restore(db: &Db, programs: &Path, path: &Path) -> Result<(), StoreError> {
    let conn = &mut db.conn().await?;
    check_pgvector(conn).await?;
    let has_tables = sql!("SELECT EXISTS (SELECT FROM pg_tables WHERE schemaname = current_schema())");
    if has_tables.returning::<Bool>().get_result(conn).await? {
        let problem = "this database is not empty; restore into a new WUZZY_HOME or a new DATABASE_URL";
        return Err(StoreError::Setup(problem.to_owned()));
    }
    let pgvector = Pgvector::installed(conn).await?;
    let unreadable = |cause: io::Error| {
        StoreError::Setup(format!(
            "cannot read {}: {cause}; give a whole file from `wuzzy-cli backup`",
            path.display()
        ))
    };
    let backup = BufReader::new(MultiGzDecoder::new(File::open(path).map_err(unreadable)?));
    let mut psql = tool(db, programs, "psql");
    psql.args(["--no-psqlrc", "--quiet", "--set", "ON_ERROR_STOP=1"])
        .stdin(Stdio::piped())
        .stdout(Stdio::null());
    let mut psql = start("psql", &mut psql)?;
    let input = BufWriter::new(psql.stdin.take().expect("stdin is piped"));
    let sent = send_in_one_transaction(backup, pgvector.as_ref(), input);
    let ended = finished("psql", psql.wait_with_output());
    match sent {
        // A closed pipe means that psql stopped first, and it says why.
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(unreadable(cause)),
        _ => ended,
    }
}

fn pack(dump: impl Read, file: &File) -> io::Result<()> {
    let mut packed = GzEncoder::new(file, LEVEL);
    io::copy(&mut BufReader::with_capacity(PIPE_BYTES, dump), &mut packed)?;
    packed.try_finish()
}

/// The `COMMIT` follows only a file that was read to its checksum.
fn send_in_one_transaction(
    backup: impl BufRead,
    pgvector: Option<&Pgvector>,
    mut psql: impl Write,
) -> io::Result<()> {
    psql.write_all(b"BEGIN;\n")?;
    portable::copy(backup, pgvector, &mut psql)?;
    psql.write_all(b"COMMIT;\nANALYZE;\n")?;
    psql.flush()
}

fn tool(db: &Db, programs: &Path, name: &str) -> Command {
    let mut command = Command::new(programs.join(name));
    command.env_clear().envs(db.target().libpq_environment()).arg("--no-password").stderr(Stdio::piped());
    command
}

fn start(name: &str, tool: &mut Command) -> Result<Child, StoreError> {
    tool.spawn().map_err(|error| StoreError::Setup(format!("cannot start {name}: {error}")))
}

fn finished(name: &str, outcome: io::Result<Output>) -> Result<(), StoreError> {
    let complaint = match outcome {
        Ok(output) if output.status.success() => return Ok(()),
        Ok(output) => String::from_utf8_lossy(&output.stderr).into_owned(),
        Err(error) => error.to_string(),
    };
    Err(StoreError::Setup(format!("{name} failed: {complaint}")))
}
