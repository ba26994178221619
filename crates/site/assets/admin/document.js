// One document: its provenance, snapshots, fetches, chunks and text.

import { badge, byId, code, facts, h, outsideLink } from '../shared/dom.js';
import { brief, count, moment, number } from '../shared/format.js';
import { get, parameters, queryString, show } from './page.js';
import { attestationLink, fetchTable, panel, stateBadges, table } from './parts.js';

/**
 * @typedef {object} Snapshot
 * @property {number} number
 * @property {string | null} title
 * @property {'owed' | 'confirmed' | 'revoked'} state
 * @property {{contentHash: string, fetchedAt: string, attestationUid: string | null, attestationUrl: string | null}} provenance
 */

/**
 * @typedef {object} Details
 * @property {string} contentHash
 * @property {string} rawHash
 * @property {string} protocol
 * @property {number} protocolVersion
 * @property {string | null} attestationUrl
 * @property {string | null} attestedAt
 * @property {string} content
 * @property {{slug: string, name: string}[]} indexes
 * @property {Snapshot[]} snapshots
 * @property {import('./parts.js').Fetch[]} fetches
 * @property {{ordinal: number, token_count: number, preview: string, embedded: boolean}[]} chunkList
 */

/** @typedef {import('./documents.js').Summary & Details} Stored */

/** @param {Stored} page */
function provenance(page) {
  const indexes = page.indexes.flatMap(({ slug }, place) => [
    place > 0 && ', ',
    h('a', { href: `/documents/${queryString({ index: slug })}` }, slug),
  ]);
  return panel('Provenance', h('span', { class: 'badges' }, ...stateBadges(page)), facts([
    ['Page', outsideLink(page.url, page.url)],
    ['Last fetched', moment(page.fetchedAt)],
    ['Withdrawn', page.unindexedAt && moment(page.unindexedAt)],
    ['Text hash', code(page.contentHash)],
    ['Raw hash', code(page.rawHash)],
    ['Procedure', code(`${page.protocol}, version ${page.protocolVersion}`)],
    ['Attestation', page.attestationUid && outsideLink(page.attestationUrl ?? '', code(page.attestationUid)), page.attestedAt && `Sent ${moment(page.attestedAt)}`],
    ['Held by', indexes.length > 0 ? h('span', {}, ...indexes) : 'No index'],
  ]));
}

/** @param {Stored} page */
function snapshots(page) {
  /** @param {Snapshot} snapshot */
  const state = ({ state }) => ({ owed: badge('Unattested'), confirmed: badge('Attested', 'good'), revoked: badge('Revoked', 'bad') })[state];
  return panel('Snapshots', 'One for each change of the text', table(page.snapshots, '', [
    ['No.', (row) => number(row.number), 'right'],
    ['Title', (row) => row.title ?? '–', 'main'],
    ['Text hash', (row) => brief(row.provenance.contentHash)],
    ['State', state],
    ['Attestation', (row) => attestationLink(row.provenance) ?? '–'],
    ['Fetched', (row) => moment(row.provenance.fetchedAt), 'right'],
  ]));
}

/** @param {Stored} page */
function chunks({ chunkList }) {
  return panel('Chunks', count(chunkList.length, 'chunk'), table(chunkList, 'It is not in search, so it has no chunks.', [
    ['No.', (row) => number(row.ordinal + 1), 'right'],
    ['Begins', (row) => h('span', { class: 'preview' }, row.preview), 'main'],
    ['Tokens', (row) => number(row.token_count), 'right'],
    ['State', (row) => (row.embedded ? badge('Embedded', 'good') : badge('Unembedded'))],
  ]));
}

show(async () => {
  /** @type {Stored} */
  const page = await get(`/documents/${Number.parseInt(parameters.get('id') ?? '', 10)}`);
  const title = page.title || page.url;
  byId('title', HTMLElement).textContent = title;
  document.title = `${title} · Wuzzy admin`;
  return [
    provenance(page),
    snapshots(page),
    panel('Fetch history', 'Newest first', fetchTable(page.fetches)),
    chunks(page),
    panel('Canonical text', count(page.contentChars, 'character'), h('pre', { tabindex: '0' }, page.content)),
  ];
});
