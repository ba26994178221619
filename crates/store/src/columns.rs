//! Converting between columns and Rust values.

use diesel::result::Error::DeserializationError;

use crate::StoreError;

/// One field of every row, for `unnest`.
pub(crate) fn column<'a, R, T>(rows: &'a [R], field: impl Fn(&'a R) -> T) -> Vec<T> {
    rows.iter().map(field).collect()
}

/// A `bytea` of a fixed length, as a hash or an address.
pub(crate) fn fixed<T: From<[u8; N]>, const N: usize>(bytes: &[u8], column: &str) -> Result<T, StoreError> {
    <[u8; N]>::try_from(bytes).map(T::from).map_err(|_| malformed(column))
}

pub(crate) fn malformed(column: &str) -> StoreError {
    StoreError::Query(DeserializationError(
        format!("column {column} holds a value that Wuzzy did not write").into(),
    ))
}
