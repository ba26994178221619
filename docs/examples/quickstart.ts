// Pays for an index and for a search of it, with the official x402 client.
//
//   npm install @x402/fetch @x402/evm viem
//   export WUZZY_URL=… WUZZY_WALLET_KEY=0x… X402_NETWORK=base-sepolia
//   node quickstart.ts "a question" PAGE_URL…        (Node 24)
import { setTimeout as sleep } from 'node:timers/promises';
import { ExactEvmScheme } from '@x402/evm/exact/client';
import { wrapFetchWithPayment, x402Client } from '@x402/fetch';
import { privateKeyToAccount } from 'viem/accounts';

const { WUZZY_URL, WUZZY_WALLET_KEY, X402_NETWORK } = process.env;
const [query, ...urls] = process.argv.slice(2);

const account = privateKeyToAccount(WUZZY_WALLET_KEY as `0x${string}`);
const network = X402_NETWORK === 'base-sepolia' ? 'eip155:84532' : 'eip155:8453';
const client = new x402Client().register(network, new ExactEvmScheme(account));
// The client stops at $1 a payment, which is 50 pages at $0.02.
client.setSpendControls({ maxAmountPerPayment: '$5' });

// After a 503 the money may have moved, so send the same signed request again and never sign another.
const resending: typeof fetch = async (input, init) => {
  const request = new Request(input, init);
  for (let tries = 1; ; tries++) {
    const response = await fetch(request.clone());
    if (response.status !== 503 || tries === 60) return response;
    await sleep(2000);
  }
};
const paying = wrapFetchWithPayment(resending, client);

async function call(path: string, body?: object) {
  const post = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
  const response = await paying(WUZZY_URL + path, body && post);
  if (!response.ok) throw new Error(`${response.status}: ${await response.text()}`);
  return response.json();
}

let index = await call('/indexes', { name: 'Quickstart', urls });
while (index.status !== 'ready') {
  await sleep(1000);
  index = await call(index.statusUrl);
}

// Save this: `wuzzy-agent verify` checks it once the pages are attested.
console.log(JSON.stringify(await call('/search', { query, index: index.slug }), null, 2));
