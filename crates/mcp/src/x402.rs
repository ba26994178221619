//! x402's MCP transport: the quote is a failed result, and the payment and its receipt travel in `_meta`.

use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::{Value, json};
use wuzzy_x402::{Receipt, Terms, sign_in};

use crate::ToolCall;

pub(crate) const PAYMENT: &str = "x402/payment";
const RECEIPT: &str = "x402/payment-response";
/// Ours: the status that the HTTP API would give a failure, which says whether to send the same payment again.
const STATUS: &str = "wuzzy/status";

impl ToolCall {
    /// What a payment is bound to. A retry has a new id, and may have its arguments in another order.
    pub fn identity(&self) -> Vec<u8> {
        let mut identity = json!([self.tool, self.arguments]);
        identity.sort_all_objects();
        identity.to_string().into_bytes()
    }
}

/// Asks for a payment on `terms`. A client that cannot pay shows this to its model, so words follow the quote.
pub fn payment_required(terms: &Terms, reason: &str) -> CallToolResult {
    let need = if terms.extensions.contains_key(sign_in::NAME) {
        "This call is free, but needs a wallet's signature".to_owned()
    } else {
        format!("This call costs {} in USDC", terms.price)
    };
    let mut result = CallToolResult::structured_error(terms.required(reason));
    result.content.push(ContentBlock::text(format!(
        "{need}. If your MCP client did not answer that over x402, do not retry: tell the user that \
         `wuzzy-agent mcp` has the same tools and a wallet."
    )));
    result
}

/// Adds the settlement of the payment that bought `result`.
pub fn add_receipt(result: &mut CallToolResult, receipt: &Receipt) {
    add_meta(result, RECEIPT, json!(receipt));
}

/// Adds the HTTP status that a failure stands for.
pub fn add_status(result: &mut CallToolResult, status: u16) {
    add_meta(result, STATUS, status.into());
}

fn add_meta(result: &mut CallToolResult, key: &str, value: Value) {
    result.meta.get_or_insert_default().insert(key.to_owned(), value);
}
