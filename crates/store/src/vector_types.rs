//! pgvector's types as diesel parameters. The `pgvector` crate's own diesel support would build libpq.

use std::io::Write;

use diesel::{
    expression::AsExpression,
    pg::Pg,
    query_builder::QueryId,
    serialize::{self, IsNull, Output, ToSql},
    sql_types::SqlType,
};
use tokio_postgres::types::{self as wire, Type};

/// The SQL type `halfvec`.
#[derive(SqlType, QueryId)]
#[diesel(postgres_type(name = "halfvec"))]
pub struct Halfvec;

/// The SQL type `sparsevec`.
#[derive(SqlType, QueryId)]
#[diesel(postgres_type(name = "sparsevec"))]
pub struct Sparsevec;

/// A vector of 16-bit floats.
#[derive(Debug, AsExpression)]
#[diesel(sql_type = Halfvec)]
pub struct HalfVector(pgvector::HalfVector);

impl HalfVector {
    pub fn new(values: &[f32]) -> Self {
        Self(pgvector::HalfVector::from_f32_slice(values))
    }
}

impl ToSql<Halfvec, Pg> for HalfVector {
    fn to_sql(&self, out: &mut Output<'_, '_, Pg>) -> serialize::Result {
        write_binary(&self.0, out)
    }
}

/// A vector that lists only the positions that are not zero.
#[derive(Debug, AsExpression)]
#[diesel(sql_type = Sparsevec)]
pub struct SparseVector(pgvector::SparseVector);

impl SparseVector {
    pub fn new<'a>(values: impl IntoIterator<Item = (&'a i32, &'a f32)>, dimensions: i32) -> Self {
        Self(pgvector::SparseVector::from_map(values, dimensions))
    }
}

impl ToSql<Sparsevec, Pg> for SparseVector {
    fn to_sql(&self, out: &mut Output<'_, '_, Pg>) -> serialize::Result {
        write_binary(&self.0, out)
    }
}

fn write_binary(vector: &impl wire::ToSql, out: &mut Output<'_, '_, Pg>) -> serialize::Result {
    let mut bytes = bytes::BytesMut::new();
    // pgvector's encoders ignore the type that they are given.
    vector.to_sql(&Type::BYTEA, &mut bytes)?;
    out.write_all(&bytes)?;
    Ok(IsNull::No)
}
