// Reads attestations from a node, and encodes what they should hold.

import { hashFromHex, joined, keccak256, toHex, utf8 } from './bytes.js';

/** @typedef {import('./bytes.js').Bytes} Bytes */
/** @typedef {string | number | Bytes} Field A string, an unsigned integer or a hash. */

/**
 * Hashes and data are hex with no `0x`, and times are Unix seconds or 0.
 * @typedef {{schema: string, time: number, expiresAt: number, revokedAt: number, attester: string, data: string}} Attestation
 */

/** @typedef {{id: number, attestation: (uid: string) => Promise<Attestation | null>}} Chain */

export const NETWORKS = new Map([
  [8453, { name: 'Base', node: 'https://mainnet.base.org', explorer: 'https://base.easscan.org' }],
  [84532, { name: 'Base Sepolia, a test chain', node: 'https://sepolia.base.org', explorer: 'https://base-sepolia.easscan.org' }],
]);
export const SCHEMAS = {
  page: '2677bbe3712340b96468584bb861dc14bdacd3fd16470f5b4966461127a503ab',
  root: '2bf052f39c4d907b3032aa7968663d1f49b99a6dd6fb8b23f5519c46567f846b',
  fiveFields: '15616641fbb8e7ee6a63f4904a622a154972e47453062c845845e1f2387f9f1a',
};
const EAS = '0x4200000000000000000000000000000000000021';
const GET_ATTESTATION = '0xa3112a64';
const PATIENCE_MS = 20_000;

/** The node gave no usable answer, so nothing is known either way. */
export class NodeError extends Error {}

/**
 * The chain behind a node. It remembers what it has read, so make a new one for each check.
 * @param {string} node
 * @returns {Promise<Chain>}
 */
export async function connect(node) {
  /** @type {Map<string, Promise<Attestation | null>>} */
  const known = new Map();
  return {
    id: Number(await ask(node, 'eth_chainId', [])),
    attestation(uid) {
      const data = GET_ATTESTATION + toHex(hashFromHex(uid));
      const found = known.get(data) ?? ask(node, 'eth_call', [{ to: EAS, data }, 'latest']).then(attestationIn);
      known.set(data, found);
      return found;
    },
  };
}

/**
 * @param {string} node
 * @param {string} method
 * @param {unknown[]} params
 * @returns {Promise<string>}
 */
async function ask(node, method, params) {
  const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method, params });
  const request = { method: 'POST', headers: { 'content-type': 'application/json' }, body, signal: AbortSignal.timeout(PATIENCE_MS) };
  const answer = await fetch(node, request).then((response) => response.json()).catch(() => null);
  if (/^0x[0-9a-f]*$/.test(answer?.result)) return answer.result;
  throw new NodeError(`${answer?.error?.message ? `The node says “${answer.error.message}”` : 'The node gave no answer'}. Try again, or name another node.`);
}

/** @param {string} output Of `getAttestation`: an offset, ten fields, and the data with its length. */
function attestationIn(output) {
  const words = output.slice(2).match(/.{64}/g) ?? [];
  if (words.length < 12) throw new NodeError('The node’s chain has no attestation service. Name a node of the file’s chain.');
  const [, uid, schema, time, expiresAt, revokedAt, , , attester, , , length, ...data] = words;
  const count = (/** @type {string} */ word) => parseInt(word, 16);
  if (!count(uid)) return null;
  const times = { time: count(time), expiresAt: count(expiresAt), revokedAt: count(revokedAt) };
  return { schema, ...times, attester: `0x${attester.slice(24)}`, data: data.join('').slice(0, 2 * count(length)) };
}

/**
 * Solidity's `abi.encode`.
 * @param {Field[]} fields
 */
export function abiEncode(fields) {
  /** @type {Bytes[][]} */
  const [heads, tails] = [[], []];
  const word = (/** @type {number} */ value) => hashFromHex(BigInt(value).toString(16).padStart(64, '0'));
  for (const field of fields) {
    if (typeof field === 'string') {
      const text = utf8(field);
      heads.push(word(32 * fields.length + joined(...tails).length));
      tails.push(word(text.length), text, new Uint8Array(-text.length & 31));
    } else {
      heads.push(typeof field === 'number' ? word(field) : field);
    }
  }
  return joined(...heads, ...tails);
}

/**
 * The root that a proof leads to from a leaf, in OpenZeppelin's `StandardMerkleTree`.
 * @param {Field[]} leaf
 * @param {Bytes[]} proof
 */
export function merkleRoot(leaf, proof) {
  const parent = (/** @type {Bytes} */ a, /** @type {Bytes} */ b) => (toHex(a) < toHex(b) ? keccak256(a, b) : keccak256(b, a));
  return toHex(proof.reduce(parent, keccak256(keccak256(abiEncode(leaf)))));
}
