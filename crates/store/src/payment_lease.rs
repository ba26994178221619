/// A row of `payments`, and the turn at it that this process holds. A write for the payment must check that
/// this turn is still the current one.
#[derive(Debug, Clone, Copy)]
pub struct Lease {
    pub id: i64,
    pub attempt: i32,
}
