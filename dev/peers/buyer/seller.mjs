// A search route behind the official x402 middleware, with none of Wuzzy's code. Prints its URL.
//
//   node seller.mjs FACILITATOR_URL PAY_TO
import { HTTPFacilitatorClient } from '@x402/core/server';
import { ExactEvmScheme } from '@x402/evm/exact/server';
import { paymentMiddleware, x402ResourceServer } from '@x402/express';
import { declareDiscoveryExtension } from '@x402/extensions/bazaar';
import express from 'express';

const [url, payTo] = process.argv.slice(2);
const network = 'eip155:84532';
const seller = new x402ResourceServer(new HTTPFacilitatorClient({ url })).register(network, new ExactEvmScheme());
const routes = {
  'POST /search': {
    accepts: { scheme: 'exact', price: '$0.03', network, payTo },
    extensions: declareDiscoveryExtension({ bodyType: 'json', input: { query: 'gas' } }),
  },
};

const app = express().use(paymentMiddleware(routes, seller), express.json());
app.post('/search', (request, response) => {
  response.json({ results: [{ url: 'https://example.test/', title: 'Paid', snippet: request.body.query }] });
});
const server = app.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`));
