//! diesel-async's connection, changed to prepare each statement only once and to know when one was abandoned.

use diesel::{
    ConnectionResult, QueryResult,
    connection::{CacheSize, Instrumentation},
    pg::Pg,
    query_builder::{AsQuery, AstPass, Query, QueryFragment, QueryId},
};
use diesel_async::{
    AnsiTransactionManager, AsyncConnection, AsyncConnectionCore, AsyncPgConnection, SimpleAsyncConnection,
    pooled_connection::PoolableConnection,
};

/// An insert of many rows has another text for each number of rows, so only short ones stay prepared.
const MOST_PARAMETERS_TO_CACHE: usize = 32;

/// A connection, pooled or inside a transaction.
pub struct Conn {
    pub(crate) inner: AsyncPgConnection,
    /// Still set after a statement whose future was dropped before the answer came.
    is_awaiting_answer: bool,
}

impl Conn {
    pub(crate) fn new(inner: AsyncPgConnection) -> Self {
        Self { inner, is_awaiting_answer: false }
    }

    /// Whether it is open, outside any transaction, and not busy with a statement.
    pub(crate) fn is_reusable(&mut self) -> bool {
        !self.is_awaiting_answer && !self.inner.is_broken()
    }
}

async fn flag_until_answered<T>(is_awaiting_answer: &mut bool, answer: impl Future<Output = T>) -> T {
    *is_awaiting_answer = true;
    let answer = answer.await;
    *is_awaiting_answer = false;
    answer
}

impl SimpleAsyncConnection for Conn {
    async fn batch_execute(&mut self, statements: &str) -> QueryResult<()> {
        flag_until_answered(&mut self.is_awaiting_answer, self.inner.batch_execute(statements)).await
    }
}

impl AsyncConnectionCore for Conn {
    type ExecuteFuture<'conn, 'query> =
        <AsyncPgConnection as AsyncConnectionCore>::ExecuteFuture<'conn, 'query>;
    type LoadFuture<'conn, 'query> = <AsyncPgConnection as AsyncConnectionCore>::LoadFuture<'conn, 'query>;
    type Stream<'conn, 'query> = <AsyncPgConnection as AsyncConnectionCore>::Stream<'conn, 'query>;
    type Row<'conn, 'query> = <AsyncPgConnection as AsyncConnectionCore>::Row<'conn, 'query>;
    type Backend = Pg;

    fn load<'conn, 'query, T>(&'conn mut self, source: T) -> Self::LoadFuture<'conn, 'query>
    where
        T: AsQuery + 'query,
        T::Query: QueryFragment<Pg> + QueryId + 'query,
    {
        let rows = self.inner.load(CachedByText(source.as_query()));
        Box::pin(flag_until_answered(&mut self.is_awaiting_answer, rows))
    }

    fn execute_returning_count<'conn, 'query, T>(
        &'conn mut self,
        source: T,
    ) -> Self::ExecuteFuture<'conn, 'query>
    where
        T: QueryFragment<Pg> + QueryId + 'query,
    {
        let count = self.inner.execute_returning_count(CachedByText(source));
        Box::pin(flag_until_answered(&mut self.is_awaiting_answer, count))
    }
}

impl AsyncConnection for Conn {
    type TransactionManager = AnsiTransactionManager;

    async fn establish(url: &str) -> ConnectionResult<Self> {
        AsyncPgConnection::establish(url).await.map(Self::new)
    }

    fn transaction_state(&mut self) -> &mut AnsiTransactionManager {
        self.inner.transaction_state()
    }

    fn instrumentation(&mut self) -> &mut dyn Instrumentation {
        self.inner.instrumentation()
    }

    fn set_instrumentation(&mut self, instrumentation: impl Instrumentation) {
        self.inner.set_instrumentation(instrumentation);
    }

    fn set_prepared_statement_cache_size(&mut self, size: CacheSize) {
        self.inner.set_prepared_statement_cache_size(size);
    }
}

/// Left to itself, diesel prepares every update and upsert afresh, which costs a round trip and a plan.
struct CachedByText<T>(T);

impl<T: QueryFragment<Pg>> QueryFragment<Pg> for CachedByText<T> {
    fn walk_ast<'b>(&'b self, out: AstPass<'_, 'b, Pg>) -> QueryResult<()> {
        self.0.walk_ast(out)
    }

    fn is_safe_to_cache_prepared(&self, backend: &Pg) -> QueryResult<bool> {
        Ok(self.0.is_safe_to_cache_prepared(backend)?
            || self.0.count_binds(backend)? <= MOST_PARAMETERS_TO_CACHE)
    }
}

impl<T> QueryId for CachedByText<T> {
    type QueryId = ();
    const HAS_STATIC_QUERY_ID: bool = false;
}

impl<T: Query> Query for CachedByText<T> {
    type SqlType = T::SqlType;
}
