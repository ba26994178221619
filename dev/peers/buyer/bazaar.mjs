// Reads a PAYMENT-REQUIRED header's Bazaar extension as a catalog would, with the official library.
//
//   node bazaar.mjs HEADER ANSWER
//
// Fails unless the extension is valid and ANSWER, a real response of the route, fits its output schema.
import assert from 'node:assert/strict';
import {
  extractDiscoveryInfo,
  validateDiscoveryExtension,
  validateDiscoveryExtensionSpec,
} from '@x402/extensions/bazaar';

const [header, answer] = process.argv.slice(2);
const quote = JSON.parse(Buffer.from(header, 'base64').toString());
const { info, schema } = quote.extensions.bazaar;
const withAnswer = (example) => validateDiscoveryExtension({ schema, info: { ...info, output: { ...info.output, example } } });

assert.deepEqual(validateDiscoveryExtensionSpec({ info, schema }), { valid: true });
assert.deepEqual(extractDiscoveryInfo(quote, quote.accepts[0]).discoveryInfo, info);
assert.doesNotMatch(extractDiscoveryInfo(quote, quote.accepts[0]).resourceUrl, /\/indexes\/[^:]/, 'the listing names an index');
for (const wrong of [{ type: 'mcp' }, { method: 'GET' }]) {
  const input = { ...info.input, ...wrong };
  assert.equal(validateDiscoveryExtension({ schema, info: { ...info, input } }).valid, false, JSON.stringify(wrong));
}
assert.deepEqual(withAnswer(JSON.parse(answer)), { valid: true });
const spoilt = Object.fromEntries(Object.keys(JSON.parse(answer)).map((field) => [field, [[]]]));
assert.equal(withAnswer(spoilt).valid, false, 'the output schema accepts anything');
