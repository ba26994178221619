// The hash tree over a page's text, as docs/verifying.md specifies it.

import { fromBase64, hashesFromBase64, joined, sha256, utf8 } from './bytes.js';

/** @typedef {import('./bytes.js').Bytes} Bytes */
/** @typedef {{pageBytes: number, before: string, after: string, hashes: string, merkleProof: string, attestationUid: string}} Proof */
/** @typedef {{text: string, start: number, end: number, proof?: Proof}} Passage */

const BLOCK = 64;

/**
 * The root of the text that a passage and its proof describe. It throws if the proof is not even of the right shape.
 * @param {Passage} passage
 * @param {Proof} proof
 */
export async function textRoot({ text, start, end }, proof) {
  const [before, after, hashes] = [fromBase64(proof.before), fromBase64(proof.after), hashesFromBase64(proof.hashes)];
  const [first, last] = [Math.floor(start / BLOCK), Math.ceil(end / BLOCK)];
  const misfit = () => new TypeError('the proof does not fit its quotation');
  const isOnPage = start < end && end <= proof.pageBytes && proof.pageBytes === proof.pageBytes >>> 0;
  if (!isOnPage || before.length !== start % BLOCK || end + after.length !== Math.min(last * BLOCK, proof.pageBytes)) throw misfit();
  const blocks = joined(before, utf8(text), after);
  const nextHash = () => {
    const hash = hashes.shift();
    if (!hash) throw misfit();
    return hash;
  };

  /** @type {(from: number, to: number, inherited?: Bytes) => Promise<Bytes>} The hash of blocks `from` up to `to`. */
  const hashOf = async (from, to, inherited) => {
    if (to <= first || from >= last) return nextHash();
    const key = inherited ?? (from >= first && to <= last ? nextHash() : undefined);
    if (key && to - from === 1) return sha256([0], key, blocks.subarray((from - first) * BLOCK, (to - first) * BLOCK));
    const middle = from + 2 ** (31 - Math.clz32(to - from - 1));
    const left = await hashOf(from, middle, key && (await sha256([2], key)));
    return sha256([1], left, await hashOf(middle, to, key && (await sha256([3], key))));
  };
  const root = await hashOf(0, Math.ceil(proof.pageBytes / BLOCK));
  if (hashes.length) throw misfit();
  return root;
}
