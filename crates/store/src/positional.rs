//! Statements that no test prepares. Use [`sql!`](crate::sql) instead.

use std::borrow::Cow;

use diesel::{
    QueryResult,
    deserialize::FromSql,
    pg::Pg,
    query_builder::{AstPass, Query, QueryFragment, QueryId},
    result::Error::{DeserializationError, NotFound},
    row::{Field, RowIndex},
    serialize::ToSql,
    sql_types::{HasSqlType, Untyped},
};
use diesel_async::AsyncConnectionCore;
use futures_util::TryStreamExt;

use crate::{Conn, SqlValue, StoreError, statement::Parameter};

/// Starts a statement, whose `$1`, `$2`… are given by [`Sql::bind`] in order.
///
/// Each distinct text stays prepared, so it must come from a small fixed set and never hold a value.
pub fn sql<'a>(text: impl Into<Cow<'a, str>>) -> Sql<'a> {
    Sql { text: text.into(), parameters: Vec::new() }
}

/// A statement and its parameters.
#[must_use]
pub struct Sql<'a> {
    text: Cow<'a, str>,
    parameters: Vec<Box<dyn QueryFragment<Pg> + Send + Sync + 'a>>,
}

impl<'a> Sql<'a> {
    /// Gives the next parameter.
    pub fn bind<T>(mut self, value: T) -> Self
    where
        T: SqlValue + ToSql<T::Sql, Pg> + Send + Sync + 'a,
        Pg: HasSqlType<T::Sql>,
    {
        self.parameters.push(Box::new(Parameter(value)));
        self
    }

    /// Runs it, and returns the number of rows that it changed.
    pub async fn execute(self, conn: &mut Conn) -> Result<usize, StoreError> {
        Ok(conn.execute_returning_count(self).await?)
    }

    /// All its rows, each as a [`row!`](crate::row) struct or as a tuple such as `(i64,)`.
    pub async fn all<T: FromRow>(self, conn: &mut Conn) -> Result<Vec<T>, StoreError> {
        self.rows(conn).await?.iter().map(T::from_row).collect()
    }

    /// Its first row, if it has any.
    pub async fn optional<T: FromRow>(self, conn: &mut Conn) -> Result<Option<T>, StoreError> {
        self.rows(conn).await?.first().map(T::from_row).transpose()
    }

    /// Its first row, which must exist.
    pub async fn one<T: FromRow>(self, conn: &mut Conn) -> Result<T, StoreError> {
        self.optional(conn).await?.ok_or(StoreError::Query(NotFound))
    }

    /// The first column of its first row, which must exist.
    pub async fn value<T: SqlValue + FromSql<T::Sql, Pg>>(self, conn: &mut Conn) -> Result<T, StoreError> {
        self.one::<(T,)>(conn).await.map(|(value,)| value)
    }

    /// The first column of all its rows.
    pub async fn values<T: SqlValue + FromSql<T::Sql, Pg>>(
        self,
        conn: &mut Conn,
    ) -> Result<Vec<T>, StoreError> {
        self.rows(conn).await?.iter().map(|row| row.get(0)).collect()
    }

    async fn rows(self, conn: &mut Conn) -> Result<Vec<Row>, StoreError> {
        Ok(conn.load(self).await?.map_ok(Row).try_collect().await?)
    }
}

impl QueryFragment<Pg> for Sql<'_> {
    fn walk_ast<'b>(&'b self, mut out: AstPass<'_, 'b, Pg>) -> QueryResult<()> {
        out.push_sql(&self.text);
        self.parameters.iter().try_for_each(|parameter| parameter.walk_ast(out.reborrow()))
    }
}

impl QueryId for Sql<'_> {
    type QueryId = ();
    const HAS_STATIC_QUERY_ID: bool = false;
}

impl Query for Sql<'_> {
    type SqlType = Untyped;
}

type PgRow = <Conn as AsyncConnectionCore>::Row<'static, 'static>;

/// One row of a result.
pub struct Row(PgRow);

impl Row {
    /// The column with this name or position.
    pub fn get<T, I>(&self, column: I) -> Result<T, StoreError>
    where
        T: SqlValue + FromSql<T::Sql, Pg>,
        I: std::fmt::Display + Copy,
        PgRow: RowIndex<I>,
    {
        let fault =
            |cause| StoreError::Query(DeserializationError(format!("column {column}: {cause}").into()));
        let field = diesel::row::Row::get(&self.0, column).ok_or_else(|| fault("not selected".to_owned()))?;
        T::from_nullable_sql(field.value()).map_err(|cause| fault(cause.to_string()))
    }
}

/// A type that a [`Row`] can be read into. [`row!`](crate::row) implements it.
pub trait FromRow: Sized {
    /// Reads one row.
    fn from_row(row: &Row) -> Result<Self, StoreError>;
}

macro_rules! tuple_rows {
    ($(($($item:ident $position:literal),+))*) => {$(
        impl<$($item: SqlValue + FromSql<$item::Sql, Pg>),+> FromRow for ($($item,)+) {
            fn from_row(row: &Row) -> Result<Self, StoreError> {
                Ok(($(row.get::<$item, usize>($position)?,)+))
            }
        }
    )*};
}

tuple_rows! { (A 0) (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) }

/// Declares a struct whose fields are read from the columns of the same names.
#[macro_export]
macro_rules! row {
    ($(#[$meta:meta])* $vis:vis struct $name:ident {
        $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $type:ty),* $(,)?
    }) => {
        $(#[$meta])*
        $vis struct $name { $($(#[$field_meta])* $field_vis $field: $type),* }

        impl $crate::FromRow for $name {
            fn from_row(row: &$crate::Row) -> ::std::result::Result<Self, $crate::StoreError> {
                Ok(Self { $($field: row.get(stringify!($field))?),* })
            }
        }
    };
}

impl FromRow for wuzzy_eas::Provenance {
    fn from_row(row: &Row) -> Result<Self, StoreError> {
        let proof = <crate::provenance::Proof as diesel::deserialize::QueryableByName<Pg>>::build(&row.0);
        proof.map_err(DeserializationError)?.provenance()
    }
}
