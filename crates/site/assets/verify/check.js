// Judges one saved result by the chain alone.

import { fromBase64, hashFromHex, hashesFromBase64, sha256, toHex, utf8 } from './bytes.js';
import { NETWORKS, NodeError, SCHEMAS, abiEncode, merkleRoot } from './chain.js';
import { plain } from './plain.js';
import { textRoot } from './tree.js';

/** @typedef {import('./chain.js').Chain} Chain */
/** @typedef {import('./chain.js').Field} Field */
/** @typedef {import('./tree.js').Passage} Passage */

/**
 * A result as a file has it. Nothing in it is believed yet, not even these types.
 * @typedef {object} Saved
 * @property {string} url
 * @property {import('../public/receipt.js').Provenance} provenance
 * @property {string} [snippet]
 * @property {Passage} [passage]
 * @property {Passage[]} [passages]
 * @property {string} [markdown]
 * @property {import('./tree.js').Proof} [proof]
 * @property {string} [body]
 */

/**
 * What a receipt that holds was found to prove.
 * @typedef {object} Proved
 * @property {string} attester
 * @property {number} attestedAt The latest attestation that it rests on.
 * @property {Passage[]} passages
 * @property {string[]} gaps What else the result holds, and is not proved.
 */

/** @typedef {'disagrees' | 'revoked' | 'unattested' | 'unchecked'} Failure */
/** @typedef {Proved | {failure: Failure, reason: string}} Finding */

class Refusal extends Error {
  /**
   * @param {string} reason
   * @param {Failure} failure
   */
  constructor(reason, failure) {
    super(reason);
    this.failure = failure;
  }
}

/**
 * @param {unknown} condition
 * @param {string} reason
 * @param {Failure} [failure]
 * @returns {asserts condition}
 */
function demand(condition, reason, failure = 'disagrees') {
  if (!condition) throw new Refusal(reason, failure);
}

/**
 * @param {Saved} result
 * @param {Chain} chain
 * @param {string} attester The address that must have attested it.
 * @returns {Promise<Finding>}
 */
export async function check(result, chain, attester) {
  try {
    const { fields, time } = await checkReceipt(result, chain, attester);
    const proved = { attester, attestedAt: time, passages: [], gaps: [] };
    await checkText(result, fields, chain, proved);
    return proved;
  } catch (error) {
    if (error instanceof Refusal) return { failure: error.failure, reason: error.message };
    if (error instanceof NodeError) return { failure: 'unchecked', reason: error.message };
    return { failure: 'disagrees', reason: 'Its receipt or a proof is malformed, so it has been changed or damaged.' };
  }
}

/**
 * The attestation with this UID, if the attester made it and stands by it.
 * @param {Chain} chain
 * @param {string} uid
 * @param {string} attester
 */
async function standing(chain, uid, attester) {
  const found = await chain.attestation(uid);
  demand(found, 'The chain does not have the attestation that it names.');
  demand(found.attester === attester.toLowerCase(), `It was attested by ${found.attester}, not by ${attester}.`);
  demand(!found.revokedAt, 'The attester has withdrawn what it said of this page.', 'revoked');
  demand(!found.expiresAt || found.expiresAt * 1000 > Date.now(), 'Its attestation has expired.');
  return found;
}

/**
 * @param {Saved} result
 * @param {Chain} chain
 * @param {string} attester
 */
async function checkReceipt({ url, provenance: said }, chain, attester) {
  demand(said.attestationUid, 'It was saved before its page was attested. Search again later.', 'unattested');
  const otherChain = `It names chain ${said.chainId}, but the node serves chain ${chain.id}. Name a node of its chain.`;
  demand((said.chainId ?? chain.id) === chain.id, otherChain, 'unchecked');
  const found = await standing(chain, said.attestationUid, attester);
  demand(found.schema !== SCHEMAS.fiveFields, 'It is an older kind of receipt, which wuzzy-agent checks.', 'unchecked');

  const link = `${NETWORKS.get(chain.id)?.explorer}/attestation/view/${said.attestationUid}`;
  const isCandid = said.chainId && said.attester?.toLowerCase() === found.attester && (said.attestationUrl ?? link) === link;
  demand(isCandid, 'It misleads about its own attestation.');
  const hashes = [said.contentHash, said.rawHash].map(hashFromHex);
  /** @type {Field[]} */
  const fields = [`${url}`, `${said.protocol}`, +said.protocolVersion, ...hashes, Date.parse(said.fetchedAt) / 1000];
  const [schema, data] = said.merkleProof
    ? [SCHEMAS.root, merkleRoot(fields, said.merkleProof.map(hashFromHex))]
    : [SCHEMAS.page, toHex(abiEncode(fields))];
  demand(found.schema === schema && found.data === data, 'Its address, hashes or time are not the attested ones.');
  return { fields, time: found.time };
}

/**
 * Adds the result's text to what is proved, or to the gaps.
 * @param {Saved} result
 * @param {Field[]} fields
 * @param {Chain} chain
 * @param {Proved} proved
 */
async function checkText({ provenance, snippet, passage, passages, markdown, proof, body }, fields, chain, proved) {
  const has = async (/** @type {ArrayLike<number>} */ bytes, /** @type {string} */ hash) => toHex(await sha256(bytes)) === toHex(hashFromHex(hash));
  if (typeof body === 'string') demand(await has(fromBase64(body), provenance.rawHash), 'Its copy of the page’s bytes is not the attested one.');
  const whole = typeof markdown === 'string' ? { text: markdown, start: 0, end: utf8(markdown).length, proof } : null;
  if (whole) demand(await has(utf8(whole.text), provenance.contentHash), 'Its text is not the attested text.');

  // A result has its first passage twice.
  const distinct = new Map([passage, ...(passages ?? []), whole].flatMap((one) => (one ? [[JSON.stringify(one), one]] : [])));
  for (const one of distinct.values()) {
    const isText = typeof one.text === 'string' && !/\p{Surrogate}/u.test(one.text);
    const isInPlace = Number.isInteger(one.start) && one.start >= 0 && one.start + utf8(one.text).length === one.end;
    demand(isText && isInPlace, 'A quotation is not as long as its place in the page.');
    if (one.proof) {
      const found = await standing(chain, one.proof.attestationUid, proved.attester);
      const leaf = [...fields, one.proof.pageBytes, await textRoot(one, one.proof)];
      const root = merkleRoot(leaf, hashesFromBase64(one.proof.merkleProof));
      demand(found.schema === SCHEMAS.root && found.data === root, 'A quotation is not what the attested text has at that place.');
      proved.attestedAt = Math.max(proved.attestedAt, found.time);
    }
    if (one.proof || one === whole) proved.passages.push(one);
  }
  if (proved.passages.length < distinct.size) {
    proved.gaps.push('It has a quotation with no proof, which anyone could have written. A new search gives one with its proof.');
  } else if (snippet && !proved.passages.some(({ text }) => hasSnippet(text, `${snippet}`))) {
    proved.gaps.push('Its snippet is no part of the text that is proved. Do not rely on it.');
  }
}

/**
 * Whether a snippet is a stretch of this markdown without its markup.
 * @param {string} markdown
 * @param {string} snippet `…` at either end marks a cut.
 */
function hasSnippet(markdown, snippet) {
  return plain(markdown).includes(snippet.replace(/^…+|(?<!…)…+$/g, ''));
}
