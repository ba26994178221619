// A result's provenance, in plain words.

import { badge, code, facts, h, outsideLink } from '../shared/dom.js';
import { ago, moment, number } from '../shared/format.js';

/**
 * @typedef {object} Provenance
 * @property {string} protocol
 * @property {number} protocolVersion
 * @property {string} contentHash
 * @property {string} rawHash
 * @property {string} fetchedAt
 * @property {string | null} attestationUid
 * @property {string | null} attestationUrl
 * @property {number | null} chainId
 * @property {string | null} attester
 * @property {string[]} [merkleProof]
 */

/**
 * @typedef {object} Result
 * @property {string} url
 * @property {string} title
 * @property {string} snippet
 * @property {{lexical: number | null}} ranks
 * @property {{text: string, start: number, end: number, headings: string[], anchor: string | null}} passage
 * @property {Provenance} provenance
 */

const CHAINS = new Map([[8453, 'Base'], [84532, 'Base Sepolia']]);

/**
 * One line under a result, which opens into its receipt.
 * @param {Result} result
 */
export function receipt(result) {
  const { provenance } = result;
  const fetched = h('span', {}, h('span', { class: 'roomy' }, 'Fetched '), ago(provenance.fetchedAt));
  const summary = h('summary', {}, attestationBadge(provenance), fetched, h('span', { class: 'opener' }, 'Receipt'));
  const details = h('details', { class: 'receipt' }, summary);
  details.addEventListener('toggle', () => details.append(slip(result)), { once: true });
  return details;
}

/** @param {Provenance} provenance */
export function attestationBadge(provenance) {
  const chain = h('span', { class: 'roomy' }, ` on ${chainOf(provenance)}`);
  return provenance.attestationUid ? badge(h('span', {}, 'Attested', chain), 'good') : badge('Not attested');
}

/** @param {Provenance} provenance */
function chainOf({ chainId }) {
  return CHAINS.get(chainId ?? 0) ?? `chain ${chainId}`;
}

/** @param {Result} result */
function slip(result) {
  const { url, passage, provenance } = result;
  const { attestationUid, attestationUrl, merkleProof } = provenance;
  const record = attestationUid
    ? `That record is attested on ${chainOf(provenance)}, where it cannot be altered.`
    : 'No attestation stands for that record yet, so for now it rests on this server’s word.';
  const bytes = `Bytes ${number(passage.start)} to ${number(passage.end)} of that text`;
  return h(
    'div',
    { class: 'slip' },
    h('p', {}, 'Wuzzy fetched this page on ', h('b', {}, moment(provenance.fetchedAt)), ` and hashed its text. ${record}`),
    facts([
      ['Page', url],
      ['Text hash', code(provenance.contentHash), 'SHA-256 of the main text, as Markdown. It changes when the words do.'],
      ['Raw hash', code(provenance.rawHash), 'SHA-256 of the bytes that the site sent.'],
      ['Procedure', code(`${provenance.protocol}, version ${provenance.protocolVersion}`)],
      [
        'Attestation',
        attestationUid && outsideLink(attestationUrl ?? '', code(attestationUid)),
        merkleProof && 'It covers a batch of pages. The saved receipt has the proof that this is one of them.',
      ],
      ['Attester', attestationUid && code(provenance.attester)],
    ]),
    h('div', {}, h('h3', { class: 'label' }, bytes), h('blockquote', { tabindex: '0' }, passage.text)),
    howToCheck(result),
  );
}

/** @param {Result} result */
function howToCheck(result) {
  const saved = URL.createObjectURL(new Blob([JSON.stringify(result, null, 2)], { type: 'application/json' }));
  const procedure = h('a', { href: '/manual/verify/' }, 'published procedure');
  const command = 'BASE_RPC_URL=… EAS_ATTESTER=0x… wuzzy-agent verify receipt.json --live';
  const steps = [
    h('li', {}, 'Fetch the page and follow the ', procedure, '. You get the same text hash unless the page has changed since.'),
    result.provenance.attestationUid &&
      h('li', {}, 'Check the attestation against the chain, naming the attester that you trust. This does both:', h('pre', {}, command)),
  ];
  return h(
    'div',
    {},
    h('h3', { class: 'label' }, 'Check it yourself'),
    h('ol', {}, ...steps),
    result.provenance.attestationUid && h('a', { class: 'button', href: `/verify/#${encodeURIComponent(JSON.stringify(result))}` }, 'Check it in your browser'),
    ' ',
    h('a', { class: 'button', href: saved, download: 'receipt.json' }, 'Save receipt.json'),
  );
}
