//! The MCP server: the tools as a model sees them. `session` does their work.

mod arguments;
mod links;
mod pages;
mod reply;
mod results;
mod session;
mod shelf;

use std::sync::Arc;

use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    handler::server::{tool::ToolCallContext, wrapper::Parameters},
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
        ServerCapabilities, ServerConfig,
    },
    service::{RequestContext, ServerInitializeError},
    tool, tool_handler, tool_router,
};
use session::Session;

use crate::Context;

/// Serves until stdin closes. Stdout carries the protocol and nothing else.
pub fn serve(context: Context) -> anyhow::Result<()> {
    let server = Server(Arc::new(Session::new(context.client()?, context.vars)));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let served = runtime.block_on(async {
        match server.serve(rmcp::transport::stdio()).await {
            Ok(running) => Ok(running.waiting().await.map(drop)?),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error.into()),
        }
    });
    // Nobody is left to hear a call that still runs, and the journal holds any payment that it has sent.
    runtime.shutdown_background();
    served
}

#[derive(Clone)]
struct Server(Arc<Session>);

// A tool that spends money is not marked read-only, since clients run those without asking.
#[tool_router]
impl Server {
    /// Search crawled documentation and web pages. Each result has the passages that matched, with their headings and
    /// links, and `verify` can check it onchain. Paid, unless the service is unmetered.
    #[tool(annotations(title = "Search", destructive_hint = false, open_world_hint = true))]
    async fn search(&self, Parameters(arguments): Parameters<arguments::Search>) -> CallToolResult {
        self.run(|session| session.search(arguments)).await
    }

    /// Read a page that an index holds: one section, the passages that match a query, its outline, or all of it. A
    /// page is paid for once, unless the service is unmetered, and reading other parts of it is free.
    #[tool(annotations(title = "Read a page", destructive_hint = false, open_world_hint = true))]
    async fn read(&self, Parameters(arguments): Parameters<arguments::Read>) -> CallToolResult {
        self.run(|session| session.read(arguments)).await
    }

    /// Check onchain that a result of `search` or `read` is what was crawled, and when. Its passage is proved too
    /// once the page has been read, or with `live`. Free.
    #[tool(annotations(title = "Verify a result", read_only_hint = true, open_world_hint = true))]
    async fn verify(&self, Parameters(arguments): Parameters<arguments::Verify>) -> CallToolResult {
        self.run(|session| session.verify(arguments)).await
    }

    /// List the indexes that can be searched: the public ones and this wallet's own. Free.
    #[tool(annotations(title = "List indexes", read_only_hint = true, open_world_hint = true))]
    async fn list_indexes(&self, Parameters(arguments): Parameters<arguments::List>) -> CallToolResult {
        self.run(|session| session.list_indexes(arguments)).await
    }

    /// Have pages crawled into a new index, from a list of URLs or a sitemap. No link is followed. Paid per page,
    /// unless the service is unmetered. Then call `index_status` to wait for it.
    #[tool(annotations(title = "Commission an index", destructive_hint = false, open_world_hint = true))]
    async fn commission_index(
        &self,
        Parameters(arguments): Parameters<arguments::Commission>,
    ) -> CallToolResult {
        self.run(|session| session.commission_index(arguments)).await
    }

    /// Show how far an index has come and which pages failed, or wait until it is searchable. Free.
    #[tool(annotations(title = "Index status", read_only_hint = true, open_world_hint = true))]
    async fn index_status(&self, Parameters(arguments): Parameters<arguments::Status>) -> CallToolResult {
        self.run(|session| session.index_status(arguments)).await
    }
}

impl Server {
    /// A failure is a tool result and no protocol error, so that the model reads it.
    async fn run(
        &self,
        work: impl FnOnce(&Session) -> anyhow::Result<String> + Send + 'static,
    ) -> CallToolResult {
        let session = Arc::clone(&self.0);
        match tokio::task::spawn_blocking(move || work(&session))
            .await
            .unwrap_or_else(|panic| Err(panic.into()))
        {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(reply::failure(&error))]),
        }
    }
}

#[tool_handler]
impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("wuzzy", env!("CARGO_PKG_VERSION")))
            .with_instructions(self.0.instructions())
    }

    async fn call_tool(
        &self,
        mut request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let router = Self::tool_router();
        if let Some(tool) = router.get(&request.name) {
            request.arguments =
                request.arguments.take().map(|given| arguments::tidy(given, &tool.input_schema));
        }
        router.call(ToolCallContext::new(self, request, context)).await
    }
}
