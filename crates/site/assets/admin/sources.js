// What is crawled and how often, and the changes that are being held back.

import { h } from '../shared/dom.js';
import { ago, number } from '../shared/format.js';
import { asked, askedNumber, queryString, uncountedPager } from './address.js';
import { show } from './page.js';
import { documentLink, panel, small, table } from './parts.js';
import { sourceTable } from './schedule.js';
import { get } from './session.js';

const PAGE_SIZE = 50;

/** @param {import('./documents.js').Listing} held */
function heldBack({ total, documents }) {
  const all = h('a', { href: `/documents/${queryString({ ...asked('index'), filter: 'held' })}` }, `See all ${number(total)}`);
  const why = 'These pages now give what looks like a maintenance or sign-in page, so search keeps their earlier text.';
  return panel('Held-back changes', total > documents.length && all, total > 0 && h('p', { class: 'empty' }, why), table(documents, 'No change is held back.', [
    ['Document', ({ id, title, url }) => [documentLink(id, title || url), small(title && url)], 'main'],
    ['Since', ({ heldSince }) => heldSince && ago(heldSince), 'right'],
  ]));
}

show(async () => {
  const offset = askedNumber('offset');
  /** @type {[import('./schedule.js').Source[], import('./documents.js').Listing]} */
  const [found, held] = await Promise.all([
    get('/sources', { ...asked('index'), offset: String(offset), limit: String(PAGE_SIZE + 1) }),
    get('/documents', { ...asked('index'), filter: 'held' }),
  ]);
  return [
    panel('What is crawled', 'The operator’s, then buyers’', sourceTable(found.slice(0, PAGE_SIZE))),
    uncountedPager(offset, PAGE_SIZE, found.length > PAGE_SIZE),
    heldBack(held),
  ];
}, { live: true });
