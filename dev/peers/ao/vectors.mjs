// Writes fixtures/arweave: an unfunded wallet, and data that the makers' libraries signed with each kind of key.
// Run it again only to add a case. Nothing here uses the network.
import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { ArweaveSigner, EthereumSigner, HexSolanaSigner, SolanaSigner, createData } from '@dha-team/arbundles';
import Arweave from 'arweave';
import bs58 from 'bs58';

const jwk = generateKeyPairSync('rsa', { modulusLength: 4096 }).privateKey.export({ format: 'jwk' });
const rsa = new ArweaveSigner(jwk);
const { d, x } = generateKeyPairSync('ed25519').privateKey.export({ format: 'jwk' });
const solanaKey = bs58.encode(Buffer.concat([d, x].map((part) => Buffer.from(part, 'base64url'))));

async function item(signer, data, tags, options = {}) {
  const signed = createData(data, signer, { ...options, tags: Object.entries(tags).map(([name, value]) => ({ name, value })) });
  await signed.sign(signer);
  const anchor = signed.rawAnchor.toString('base64url');
  const reported = { signature: signed.signature, anchor, recipient: signed.target, owner: { key: signed.owner }, tags: signed.tags };
  return { id: signed.id, data: signed.rawData.toString('base64url'), reported };
}

/** A base-layer transaction whose data is `size` bytes that count up to 250 and start again. */
async function transaction(size) {
  const arweave = Arweave.init({ host: '127.0.0.1', port: 9, protocol: 'http' });
  const data = Uint8Array.from({ length: size }, (_, at) => at % 251);
  const tx = await arweave.createTransaction({ data, last_tx: randomBytes(48).toString('base64url'), reward: '42' }, jwk);
  tx.addTag('Content-Type', 'text/html');
  await arweave.transactions.sign(tx, jwk);
  return { size, transaction: { ...tx.toJSON(), data: '' } };
}

const html = { 'Content-Type': 'text/html', Note: 'long enough for two bytes of length '.repeat(3) };
const page = await item(rsa, 'signed', html, { target: randomBytes(32).toString('base64url'), anchor: 'a'.repeat(32) });
const manifest = JSON.stringify({ manifest: 'arweave/paths', version: '0.1.0', paths: { 'docs/index.html': { id: page.id } } });
const vectors = {
  items: {
    arweave: page,
    ed25519: await item(new SolanaSigner(solanaKey), 'signed', html),
    ethereum: await item(new EthereumSigner(randomBytes(32).toString('hex')), 'signed', html),
    solana: await item(new HexSolanaSigner(solanaKey), 'signed', html),
    gzip: await item(rsa, gzipSync('signed'), { ...html, 'Content-Encoding': 'gzip' }),
  },
  manifest: await item(rsa, manifest, { 'Content-Type': 'application/x.arweave-manifest+json' }),
  transactions: await Promise.all([100, 262_144, 262_145, 600_000].map(transaction)),
};

const folder = new URL('../../../fixtures/arweave/', import.meta.url);
mkdirSync(folder, { recursive: true });
writeFileSync(new URL('unfunded-wallet.json', folder), `${JSON.stringify(jwk)}\n`);
writeFileSync(new URL('signed.json', folder), `${JSON.stringify(vectors, null, 1)}\n`);
