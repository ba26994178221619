// One document: its provenance, snapshots, fetches, chunks and text.

import { badge, code, facts, h, outsideLink } from '../shared/dom.js';
import { brief, count, moment, number } from '../shared/format.js';
import { asked, askedNumber, olderPager, queryString } from './address.js';
import { entitle, show } from './page.js';
import { attestationBadge, attestationLink, fetchTable, indexLink, listOf, panel, stateBadges, table } from './parts.js';
import { get } from './session.js';

/**
 * @typedef {object} Snapshot
 * @property {number} number
 * @property {string | null} title
 * @property {import('./documents.js').AttestationState} state
 * @property {boolean} erased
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
 * @property {import('./parts.js').Fetch[]} fetches
 * @property {{ordinal: number, token_count: number, preview: string, embedded: boolean}[]} chunkList
 */

/** @typedef {import('./documents.js').Summary & Details} Stored */

/** How many fetches the API sends with a document. */
const HISTORY = 50;

/** @param {Stored} page */
function provenance(page) {
  return panel('Provenance', h('span', { class: 'badges' }, ...stateBadges(page)), facts([
    ['Page', outsideLink(page.url, page.url)],
    ['Last fetched', moment(page.fetchedAt)],
    ['Withdrawn', page.unindexedAt && moment(page.unindexedAt), h('a', { href: `/lookup/${queryString({ url: page.url })}` }, 'See why')],
    ['Text hash', code(page.contentHash)],
    ['Raw hash', code(page.rawHash)],
    ['Procedure', code(`${page.protocol}, version ${page.protocolVersion}`)],
    ['Attestation', page.attestationUid && outsideLink(page.attestationUrl ?? '', code(page.attestationUid)), page.attestedAt && `Sent ${moment(page.attestedAt)}`],
    ['Held by', listOf(page.indexes.map(indexLink)) ?? 'No index'],
  ]));
}

/**
 * @param {number} id The document's.
 * @param {Snapshot[]} history
 */
function snapshots(id, history) {
  /** @param {Snapshot} row */
  const open = (row) => h('a', { href: `/documents/snapshot/?id=${id}&number=${row.number}` }, `Snapshot ${number(row.number)}`);
  const rows = table(history, 'No snapshots to show.', [
    ['Snapshot', (row) => [open(row), h('small', { dir: 'auto' }, row.erased ? 'Erased' : row.title)], 'main'],
    ['Text hash', (row) => brief(row.provenance.contentHash)],
    ['State', (row) => attestationBadge(row.state)],
    ['Attestation', (row) => attestationLink(row.provenance) ?? '–'],
    ['Fetched', (row) => moment(row.provenance.fetchedAt), 'right'],
  ]);
  const last = history.at(-1)?.number;
  return panel('Snapshots', 'One for each change of the text', rows, olderPager(last !== 1 && last));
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

/** @param {Stored} page */
function fetches({ id, fetches }) {
  const older = h('a', { href: `/activity/${queryString({ document: String(id), before: String(fetches.at(-1)?.id) })}` }, 'See older fetches');
  return panel('Fetch history', fetches.length < HISTORY ? 'Newest first' : older, fetchTable(fetches));
}

show(async () => {
  const path = `/documents/${askedNumber('id')}`;
  /** @type {[Stored, Snapshot[]]} */
  const [page, history] = await Promise.all([get(path), get(`${path}/snapshots`, asked('before'))]);
  entitle(page.title || page.url);
  return [
    provenance(page),
    snapshots(page.id, history),
    fetches(page),
    chunks(page),
    !page.erased && panel('Canonical text', count(page.contentChars, 'character'), h('pre', { tabindex: '0' }, page.content)),
  ];
});
