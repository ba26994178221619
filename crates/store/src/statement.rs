//! Statements written as SQL. Unlike diesel's `sql_query`, their text is fixed, so a test can prepare them all.

use std::{marker::PhantomData, sync::LazyLock};

use chrono::{DateTime, Utc};
use diesel::{
    QueryResult,
    pg::Pg,
    query_builder::{AstPass, Query, QueryFragment, QueryId},
    query_dsl::RunQueryDslSupport,
    serialize::ToSql,
    sql_types::{self, Array, HasSqlType, Nullable, Untyped},
};

/// A diesel query written as SQL, with named parameters.
///
/// ```text
/// sql!("SELECT {COLUMNS} FROM documents WHERE host = $host AND url = ANY ($urls)", host, urls = &order.urls)
/// ```
///
/// `{COLUMNS}` pastes in a constant, as in `format!`, so a brace is written twice. A variable cannot be pasted in.
/// Rows load into a `QueryableByName` struct, or see [`Sql::returning`].
#[macro_export]
macro_rules! sql {
    ($text:literal $(, $name:ident $(= $value:expr)?)* $(,)?) => {
        $crate::statement::Sql::new({
            static STATEMENT_TEXT: ::std::sync::LazyLock<String> = ::std::sync::LazyLock::new(|| {
                $crate::statement::number_parameters(format_args!($text), &[$(stringify!($name)),*])
            });
            $crate::inventory::submit!($crate::statement::Statement {
                file: file!(),
                line: line!(),
                text: &STATEMENT_TEXT,
            });
            &STATEMENT_TEXT
        })
        $(.bind($crate::sql!(@value $name $($value)?)))*
    };
    (@value $name:ident) => { $name };
    (@value $name:ident $value:expr) => { $value };
}

/// One use of [`sql!`](crate::sql).
pub struct Statement {
    pub file: &'static str,
    pub line: u32,
    pub text: &'static LazyLock<String>,
}

inventory::collect!(Statement);

/// The statements of every crate that is linked into this program.
pub fn all() -> impl Iterator<Item = &'static Statement> {
    inventory::iter::<Statement>()
}

/// Turns each `$name` into `$1`, `$2`… by its position in `names`.
#[doc(hidden)]
pub fn number_parameters(text: std::fmt::Arguments, names: &[&str]) -> String {
    let text = text.to_string();
    let mut pieces = text.split('$');
    let mut numbered = pieces.next().unwrap_or_default().to_owned();
    let mut unused = names.to_vec();
    for piece in pieces {
        let end = piece.find(|c: char| c != '_' && !c.is_ascii_alphanumeric()).unwrap_or(piece.len());
        let (name, rest) = piece.split_at(end);
        unused.retain(|other| *other != name);
        numbered += &match names.iter().position(|known| *known == name) {
            Some(position) => format!("${}{rest}", position + 1),
            None => format!("${piece}"),
        };
    }
    assert!(unused.is_empty(), "{unused:?} is not used in: {text}");
    numbered
}

/// A statement with its parameters. `Columns` is the SQL type of its rows.
#[must_use]
pub struct Sql<'a, Columns = Untyped> {
    text: &'static str,
    parameters: Vec<Box<dyn QueryFragment<Pg> + Send + Sync + 'a>>,
    columns: PhantomData<Columns>,
}

impl<'a> Sql<'a> {
    #[doc(hidden)]
    pub fn new(text: &'static LazyLock<String>) -> Self {
        Self { text, parameters: Vec::new(), columns: PhantomData }
    }

    #[doc(hidden)]
    pub fn bind<T>(mut self, value: T) -> Self
    where
        T: SqlValue + ToSql<T::Sql, Pg> + Send + Sync + 'a,
        Pg: HasSqlType<T::Sql>,
    {
        self.parameters.push(Box::new(Parameter(value)));
        self
    }

    /// Names the SQL types of the columns, such as `BigInt` or `(Text, Bool)`. Rows then load by position,
    /// into a plain value, a tuple or a `Queryable` struct.
    pub fn returning<Columns>(self) -> Sql<'a, Columns> {
        Sql { text: self.text, parameters: self.parameters, columns: PhantomData }
    }
}

impl<Columns> QueryFragment<Pg> for Sql<'_, Columns> {
    fn walk_ast<'b>(&'b self, mut out: AstPass<'_, 'b, Pg>) -> QueryResult<()> {
        out.push_sql(self.text);
        self.parameters.iter().try_for_each(|parameter| parameter.walk_ast(out.reborrow()))
    }
}

impl<Columns> QueryId for Sql<'_, Columns> {
    type QueryId = ();
    const HAS_STATIC_QUERY_ID: bool = false;
}

impl<Columns> Query for Sql<'_, Columns> {
    type SqlType = Columns;
}

impl<Columns> RunQueryDslSupport for Sql<'_, Columns> {}

struct Parameter<T>(T);

impl<T: SqlValue + ToSql<T::Sql, Pg>> QueryFragment<Pg> for Parameter<T>
where
    Pg: HasSqlType<T::Sql>,
{
    fn walk_ast<'b>(&'b self, mut out: AstPass<'_, 'b, Pg>) -> QueryResult<()> {
        out.push_bind_param_value_only::<T::Sql, T>(&self.0)
    }
}

/// A Rust type with one SQL type, so that it can be a parameter of [`sql!`](crate::sql).
pub trait SqlValue {
    /// Its diesel SQL type.
    type Sql: 'static;
}

macro_rules! sql_values {
    ($($rust:ty => $sql:ty),* $(,)?) => { $(impl SqlValue for $rust { type Sql = $sql; })* };
}

sql_values! {
    bool => sql_types::Bool,
    i16 => sql_types::SmallInt,
    i32 => sql_types::Integer,
    i64 => sql_types::BigInt,
    f32 => sql_types::Float,
    f64 => sql_types::Double,
    str => sql_types::Text,
    String => sql_types::Text,
    [u8] => sql_types::Binary,
    Vec<u8> => sql_types::Binary,
    DateTime<Utc> => sql_types::Timestamptz,
    chrono::Duration => sql_types::Interval,
    uuid::Uuid => sql_types::Uuid,
    serde_json::Value => sql_types::Jsonb,
    crate::HalfVector => crate::vector_types::Halfvec,
    crate::SparseVector => crate::vector_types::Sparsevec,
}

impl<T: SqlValue + ?Sized> SqlValue for &T {
    type Sql = T::Sql;
}

impl<T: SqlValue> SqlValue for Option<T> {
    type Sql = Nullable<T::Sql>;
}

impl<T: SqlValue> SqlValue for [T] {
    type Sql = Array<T::Sql>;
}

impl<T: SqlValue> SqlValue for Vec<T> {
    type Sql = Array<T::Sql>;
}
