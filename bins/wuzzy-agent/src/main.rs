//! A paying client and MCP server for Wuzzy.

fn main() {}
