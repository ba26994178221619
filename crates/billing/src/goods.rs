//! What a payment buys.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use wuzzy_store::{Conn, StoreError};
use wuzzy_x402::Header;

use crate::answer::Answer;

/// What a buyer gets once the payment has settled.
pub enum Goods {
    /// This answer, which is ready.
    Answer(Answer),
    /// Whatever [`Fulfil`] makes of the order that was stored under the payment's id.
    Order,
}

/// Carries out the order stored under a payment's id, inside the transaction that records its settlement.
pub type Fulfil = Arc<dyn Fn(&mut Conn, i64) -> BoxFuture<'_, Result<Answer, StoreError>> + Send + Sync>;

/// An answer that has been paid for.
#[derive(Debug)]
pub struct Delivery {
    pub answer: Answer,
    /// In the version that the buyer spoke.
    pub receipt: Header,
}
