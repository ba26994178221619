// The stored documents, filtered.

import { byId } from '../shared/dom.js';
import { ago, count, number } from '../shared/format.js';
import { asked, get, offsetPager, parameters, show } from './page.js';
import { documentLink, panel, small, stateBadges, table } from './parts.js';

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
 * @property {string | null} unindexedAt
 */

for (const input of byId('filters', HTMLFormElement).querySelectorAll('input')) {
  input.value = parameters.get(input.name) ?? '';
}

show(async () => {
  /** @type {{total: number, limit: number, offset: number, documents: Summary[]}} */
  const list = await get('/documents', asked('q', 'host', 'index', 'filter', 'offset'));
  const rows = table(list.documents, 'No documents match.', [
    ['Document', ({ id, title, url }) => [documentLink(id, title || url), small(title && url)], 'main'],
    ['State', stateBadges],
    ['Chunks', (row) => number(row.chunks), 'right'],
    ['Characters', (row) => number(row.contentChars), 'right'],
    ['Fetched', (row) => ago(row.fetchedAt), 'right'],
  ]);
  return [panel(count(list.total, 'document'), 'Most recently fetched first', rows), offsetPager(list)];
});
