use diesel::result::{DatabaseErrorKind, Error as DieselError};

/// Why the store could not do something.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// The database is down, unreachable or overloaded. Trying again later may work.
    #[error("{0}")]
    Unavailable(String),
    /// The database is not set up for this program. The message names the cure.
    #[error("{0}")]
    Setup(String),
    /// Postgres refused a statement, or its answer was not as expected.
    #[error("database query failed: {0}")]
    Query(DieselError),
}

impl StoreError {
    /// Whether the fault is transient, so that a caller may wait and try again.
    pub fn is_unavailable(&self) -> bool {
        matches!(self, Self::Unavailable(_))
    }

    /// Whether a unique constraint refused the statement.
    pub fn is_unique_violation(&self) -> bool {
        matches!(self, Self::Query(DieselError::DatabaseError(DatabaseErrorKind::UniqueViolation, _)))
    }
}

impl From<DieselError> for StoreError {
    fn from(error: DieselError) -> Self {
        // Lost connections, deadlocks and serialization failures, exhausted resources, shutdowns and timeouts.
        const TRANSIENT_CLASSES: [&str; 4] = ["08", "40", "53", "57"];
        let is_transient = match &error {
            DieselError::DatabaseError(DatabaseErrorKind::UnableToSendCommand, _) => true,
            DieselError::DatabaseError(_, details) => details.sqlstate().is_some_and(|code| {
                TRANSIENT_CLASSES.iter().any(|class| code.to_string().starts_with(class))
            }),
            DieselError::BrokenTransactionManager | DieselError::RollbackErrorOnCommit { .. } => true,
            _ => false,
        };
        if is_transient {
            Self::Unavailable(format!("the database is unavailable: {error}"))
        } else {
            Self::Query(error)
        }
    }
}
