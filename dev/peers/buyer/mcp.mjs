// Bridges lines of JSON to an MCP server through an official client SDK.
//
//   node mcp.mjs 1|2 COMMAND [ARGUMENT…]
//   node mcp.mjs 1|2 URL
//
// It prints the server's tools, then for each line of stdin, a list of {name, arguments}, makes those
// calls at once and prints their results. A command's environment is the JSON in MCP_SERVER_ENV.
import { createInterface } from 'node:readline';

const [version, server, ...args] = process.argv.slice(2);
const modules =
  version === '1'
    ? ['sdk/client/index.js', 'sdk/client/stdio.js', 'sdk/client/streamableHttp.js']
    : ['client', 'client/stdio', 'client'];
const [{ Client }, { StdioClientTransport }, { StreamableHTTPClientTransport }] = await Promise.all(
  modules.map((name) => import(`@modelcontextprotocol/${name}`)),
);
// Version 1 opens with `initialize`, and version 2 is held to the stateless protocol that replaced it.
const options = version === '1' ? {} : { versionNegotiation: { mode: { pin: '2026-07-28' } } };
const client = new Client({ name: 'wuzzy-tests', version: '0' }, options);
await client.connect(
  server.startsWith('http:')
    ? new StreamableHTTPClientTransport(new URL(server))
    : new StdioClientTransport({ command: server, args, env: JSON.parse(process.env.MCP_SERVER_ENV) }),
);

console.log(JSON.stringify((await client.listTools()).tools));
for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(await Promise.all(JSON.parse(line).map((call) => client.callTool(call)))));
}
await client.close();
