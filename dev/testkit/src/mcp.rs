use std::{io::Write, process::Command};

use serde_json::{Value, json};

use crate::Running;

/// A tool's text, as an error if its call failed.
pub type ToolReply = Result<String, String>;

/// Reads the `result` of a `tools/call`.
pub fn tool_reply(result: &Value) -> ToolReply {
    let text =
        result["content"][0]["text"].as_str().unwrap_or_else(|| panic!("no text in {result}")).to_owned();
    if result["isError"] == true { Err(text) } else { Ok(text) }
}

/// An MCP server on stdio, spoken to with no SDK.
pub struct Mcp(pub Running);

impl Mcp {
    /// Starts a server and shakes hands with it.
    pub fn start(server: &mut Command) -> Self {
        let (mut mcp, client) = (Self(Running::start(server)), json!({"name": "tests", "version": "0"}));
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
        mcp.send(json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello}));
        mcp.0.line();
        mcp.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        mcp
    }

    /// Calls a tool.
    pub fn call(&mut self, tool: &str, arguments: Value) -> ToolReply {
        self.at_once(tool, &[arguments]).remove(0)
    }

    /// Makes all these calls of a tool before it reads a reply. The replies are in the order of their coming.
    pub fn at_once(&mut self, tool: &str, calls: &[Value]) -> Vec<ToolReply> {
        for (id, arguments) in (1..).zip(calls) {
            let params = json!({"name": tool, "arguments": arguments});
            self.send(json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params}));
        }
        let read =
            |_| tool_reply(&serde_json::from_str::<Value>(&self.0.line()).expect("a message")["result"]);
        calls.iter().map(read).collect()
    }

    fn send(&mut self, message: Value) {
        self.0.stdin().write_all(format!("{message}\n").as_bytes()).expect("the server listens");
    }
}
