// Checks a key directory and signed requests as a CDN would, with Cloudflare's library.
// node signatures.mjs '{"directory": {url, headers, body}, "requests": [{url, headers}]}' prints how many it checked.
import assert from 'node:assert/strict';
import { verify as verifyMessage } from 'http-message-sig';
import { HTTP_MESSAGE_SIGNATURES_DIRECTORY, MediaType, helpers, jwkToKeyID, validateNonce, verify } from 'web-bot-auth';
import { verifierFromJWK } from 'web-bot-auth/crypto';

const { directory, requests } = JSON.parse(process.argv[2]);
const [key] = JSON.parse(directory.body).keys;
assert.equal(directory.headers['content-type'], MediaType.HTTP_MESSAGE_SIGNATURES_DIRECTORY);
assert.equal(key.d, undefined);

const keyId = await jwkToKeyID(key, helpers.WEBCRYPTO_SHA256, helpers.BASE64URL_DECODE);
const checkSignature = await verifierFromJWK(key);
const check = (tag) => (data, signature, parameters) => {
  assert.deepEqual([parameters.keyid, parameters.tag, validateNonce(parameters.nonce)], [keyId, tag, true]);
  return checkSignature(data, signature, parameters);
};

const checkDirectory = (url) =>
  verifyMessage(
    { request: new Request(url), response: new Response(directory.body, { headers: directory.headers }) },
    check('http-message-signatures-directory'),
  );
await checkDirectory(directory.url);
await assert.rejects(checkDirectory('https://mirror.example.test/'));

for (const { url, headers } of requests) {
  assert.equal(JSON.parse(headers['signature-agent']) + HTTP_MESSAGE_SIGNATURES_DIRECTORY, directory.url);
  await verify(new Request(url, { headers }), check('web-bot-auth'));
  await assert.rejects(verify(new Request('https://another.example.test/', { headers }), check('web-bot-auth')));
}
console.log(requests.length);
