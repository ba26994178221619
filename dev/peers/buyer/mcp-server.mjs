// The benchmark's peer: the least MCP server that pays, on the official MCP SDK and x402 client.
// It keeps no budget, checks no hash and passes each answer on as it came.
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { ExactEvmScheme } from '@x402/evm/exact/client';
import { wrapFetchWithPayment, x402Client } from '@x402/fetch';
import { privateKeyToAccount } from 'viem/accounts';
import { z } from 'zod';

const { WUZZY_URL, WUZZY_WALLET_KEY } = process.env;
const scheme = new ExactEvmScheme(privateKeyToAccount(WUZZY_WALLET_KEY));
const paying = wrapFetchWithPayment(fetch, new x402Client().register('eip155:84532', scheme));

async function post(path, body) {
  const response = await paying(WUZZY_URL + path, { method: 'POST', body: JSON.stringify(body) });
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return response.json();
}
const reply = (text) => ({ content: [{ type: 'text', text }] });

const server = new McpServer({ name: 'peer', version: '0' });
server.registerTool('search', { inputSchema: { query: z.string() } }, async ({ query }) =>
  reply(JSON.stringify(await post('/search', { query }))),
);
server.registerTool('read', { inputSchema: { url: z.string() } }, async ({ url }) =>
  reply((await post('/contents', { urls: [url] })).results[0].markdown.slice(0, 16000)),
);
await server.connect(new StdioServerTransport());
