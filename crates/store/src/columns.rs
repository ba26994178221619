//! Passing many rows to one statement, as an array for each column.

/// One field of every row, for `unnest`.
pub(crate) fn column<'a, R, T>(rows: &'a [R], field: impl Fn(&'a R) -> T) -> Vec<T> {
    rows.iter().map(field).collect()
}
