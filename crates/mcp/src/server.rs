//! The protocol's side of both servers. It hands each call of a tool on, to be run where its backend can be.

use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
        PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
    },
    service::RequestContext,
};
use tokio::sync::{mpsc, oneshot};

use crate::{Place, ToolCall, arguments, tools, x402};

/// A call, and where its result is awaited.
pub(crate) type Waiting = (ToolCall, oneshot::Sender<CallToolResult>);

pub(crate) struct Server {
    tools: Vec<Tool>,
    instructions: String,
    calls: mpsc::UnboundedSender<Waiting>,
}

impl Server {
    /// `paying` tells a model how calls are paid for.
    pub fn new(place: Place, paying: &str) -> (Self, mpsc::UnboundedReceiver<Waiting>) {
        let (calls, waiting) = mpsc::unbounded_channel();
        (Self { tools: tools::all(place), instructions: tools::instructions(paying), calls }, waiting)
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("wuzzy", env!("CARGO_PKG_VERSION")))
            .with_instructions(self.instructions.clone())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools.clone()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        mut context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = self.tools.iter().find(|tool| tool.name == request.name);
        let tool =
            tool.ok_or_else(|| ErrorData::invalid_params("no such tool; tools/list has them", None))?;
        let call = ToolCall {
            tool: tool.name.to_string(),
            arguments: arguments::tidy(request.arguments.unwrap_or_default(), &tool.input_schema),
            payment: context.meta.remove(x402::PAYMENT).filter(|payment| !payment.is_null()),
        };
        let (sender, result) = oneshot::channel();
        // If nobody takes the call, its sender is dropped, as it is by a tool that panics.
        self.calls.send((call, sender)).ok();
        Ok(result.await.map_err(|_| ErrorData::internal_error("the tool stopped", None))?.into())
    }
}
