//! The MCP server on stdio. `wuzzy-mcp` has the tools, and `session` buys their answers.

mod session;
mod shelf;

use session::Session;

use crate::{Context, advice};

/// Serves until stdin closes. Stdout carries the protocol and nothing else.
pub fn serve(context: Context) -> anyhow::Result<()> {
    let client = context.client()?;
    let paying = format!(
        "Paid calls spend the user's money, unless the service is unmetered: at most {} each, and {} in all.",
        client.budget().max_price,
        client.budget().total
    );
    wuzzy_mcp::stdio::serve(Session::new(client, context.vars), &paying, advice::for_model)
}
