// A finding in plain words. Of a result that fails, nothing is shown as fact.

import { badge, code, facts, h, outsideLink } from '../shared/dom.js';
import { NETWORKS } from './chain.js';

/** @typedef {import('./check.js').Saved} Saved */
/** @typedef {import('./check.js').Proved} Proved */

const FAILURES = /** @type {const} */ ({
  disagrees: ['Does not hold', 'bad'],
  revoked: ['Revoked', 'bad'],
  unattested: ['Not attested', 'warn'],
  unchecked: ['Could not be checked', 'warn'],
});

/**
 * @param {Saved} result
 * @param {import('./check.js').Finding} finding
 * @param {boolean} isTrusted Whether the visitor named the attester, and not the file.
 */
export function verdict(result, finding, isTrusted) {
  const card = (/** @type {Node} */ label, /** @type {import('../shared/dom.js').Child[]} */ ...body) =>
    h('li', { class: 'verdict' }, h('h3', {}, label, ' ', h('bdi', {}, result.url)), ...body);
  if ('failure' in finding) {
    const [label, tone] = FAILURES[finding.failure];
    return card(badge(label, tone), h('p', {}, finding.reason));
  }
  const { gaps, passages } = finding;
  const stranger = 'You named no attester, and anyone can attest anything. This counts only if you trust the address below.';
  const label = gaps.length ? badge('Not proved', 'warn') : isTrusted ? badge('Holds', 'good') : badge('Attester not confirmed', 'warn');
  return card(
    label,
    ...[...gaps, ...(isTrusted ? [] : [stranger])].map((warning) => h('p', { class: 'notice warn' }, warning)),
    h('p', {}, passages.length ? 'The attester has stated that this page had these words:' : 'The attester has stated that it fetched this page. No words of it are proved here.'),
    ...passages.map(quotation),
    receiptFacts(result, finding),
  );
}

/** @param {import('./tree.js').Passage} passage */
function quotation({ text, start, end, proof }) {
  const place = `Bytes ${start.toLocaleString('en')} to ${end.toLocaleString('en')} of ${(proof?.pageBytes ?? end).toLocaleString('en')}`;
  return h('figure', {}, h('blockquote', { tabindex: '0' }, text), h('figcaption', {}, place));
}

/**
 * @param {Saved} result
 * @param {Proved} proved
 */
function receiptFacts({ provenance, body }, { attester, attestedAt }) {
  const { fetchedAt, chainId, attestationUrl, attestationUid, contentHash } = provenance;
  const utc = (/** @type {number} */ milliseconds) => new Date(milliseconds).toISOString().replace('T', ' ').replace('.000Z', ' UTC');
  return facts([
    ['Fetched', utc(Date.parse(fetchedAt)), 'By the attester’s word.'],
    ['On the chain since', utc(attestedAt * 1000), 'By the chain’s clock. Nothing above can have been changed after that.'],
    ['Chain', NETWORKS.get(chainId ?? 0)?.name ?? `Chain ${chainId}, which is not Base`],
    ['Attester', code(attester)],
    ['Attestation', outsideLink(attestationUrl ?? '', code(attestationUid))],
    ['Text hash', code(contentHash)],
    ['The page’s bytes', typeof body === 'string' && 'They have the attested hash', 'wuzzy-agent also makes the text from them again.'],
  ]);
}
