// An existing client: `aoconnect.mjs NEST WALLET_FILE QUERY` indexes a page with only the published tags, then
// prints the nest's answer to the query. The units' URLs come from the environment.
import { readFileSync } from 'node:fs';
import { connect, createDataItemSigner } from '@permaweb/aoconnect';
import { tagList } from './network.mjs';

const [nest, walletFile, query] = process.argv.slice(2);
const { AO_MU_URL: MU_URL, AO_CU_URL: CU_URL, ARWEAVE_GATEWAY_URL: GATEWAY_URL } = process.env;
if (![MU_URL, CU_URL, GATEWAY_URL].every((url) => url?.startsWith('http://127.0.0.1:'))) {
  throw new Error('every URL must be on loopback, since aoconnect would fall back to public hosts');
}
const ao = connect({ MODE: 'legacy', MU_URL, CU_URL, GATEWAY_URL, GRAPHQL_URL: `${GATEWAY_URL}/graphql` });

const message = await ao.message({
  process: nest,
  signer: createDataItemSigner(JSON.parse(readFileSync(walletFile))),
  tags: tagList({ Action: 'Index-Document', 'Document-Url': 'https://example.test/otters/', 'Document-Last-Crawled-At': Date.now(), 'Document-Content-Type': 'text/html' }),
  data: '<p>Sea otters hold hands while they sleep, so that they do not drift apart on the water in the night.</p>',
});
const [indexed] = (await ao.result({ process: nest, message })).Messages;
const [results] = (await ao.dryrun({ process: nest, tags: tagList({ Action: 'Search' }), data: query })).Messages;
console.log(JSON.stringify({ indexed: indexed.Tags, hits: JSON.parse(results.Data) }));
