// Times paid calls through the official x402 client. Answers each line of {key, url, body} on stdin
// with one of {milliseconds, status, text}.
import { createInterface } from 'node:readline';
import { ExactEvmScheme } from '@x402/evm/exact/client';
import { wrapFetchWithPayment, x402Client } from '@x402/fetch';
import { privateKeyToAccount } from 'viem/accounts';

for await (const line of createInterface({ input: process.stdin })) {
  const { key, url, body } = JSON.parse(line);
  const client = new x402Client().register('eip155:84532', new ExactEvmScheme(privateKeyToAccount(key)));
  const request = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
  const began = performance.now();
  const response = await wrapFetchWithPayment(fetch, client)(url, request);
  const text = await response.text();
  console.log(JSON.stringify({ milliseconds: performance.now() - began, status: response.status, text }));
}
