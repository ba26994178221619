// The stored documents, filtered.

import { h } from '../shared/dom.js';
import { ago, count, number } from '../shared/format.js';
import { asked, offsetPager, parameters } from './address.js';
import { show } from './page.js';
import { documentLink, lookupLink, panel, small, stateBadges, table } from './parts.js';
import { get } from './session.js';

/** @typedef {'owed' | 'confirmed' | 'revoked'} AttestationState */

/**
 * @typedef {object} Summary
 * @property {number} id
 * @property {string} url
 * @property {string | null} title
 * @property {string} fetchedAt
 * @property {number} chunks
 * @property {number} contentChars
 * @property {boolean} embedded
 * @property {string | null} attestationUid
 * @property {AttestationState} attestationState
 * @property {string | null} unindexedAt
 * @property {boolean} forbidden
 * @property {string | null} heldSince
 * @property {boolean} private
 * @property {string | null} removedAt
 * @property {boolean} erased
 */

/** @typedef {{total: number, limit: number, offset: number, documents: Summary[]}} Listing */

show(async () => {
  /** @type {Listing} */
  const list = await get('/documents', asked('q', 'host', 'index', 'filter', 'offset'));
  const rows = table(list.documents, 'No documents match.', [
    ['Document', ({ id, title, url }) => [documentLink(id, title || url), small(title && url)], 'main'],
    ['State', stateBadges],
    ['Chunks', (row) => number(row.chunks), 'right'],
    ['Characters', (row) => number(row.contentChars), 'right'],
    ['Fetched', (row) => ago(row.fetchedAt), 'right'],
  ]);
  const text = parameters.get('q')?.trim() ?? '';
  const why = /^https?:\/\//i.test(text) && h('p', { class: 'notice' }, 'See why this address is or is not in search: ', lookupLink(text));
  return [why, panel(count(list.total, 'document'), 'Most recently fetched first', rows), offsetPager(list)];
});
