// Every index, and how far each has come.

import { day, number } from '../shared/format.js';
import { ownerOf } from '../shared/indexes.js';
import { askedNumber, uncountedPager } from './address.js';
import { show } from './page.js';
import { indexLink, panel, small, table } from './parts.js';
import { access, progress } from './progress.js';
import { get } from './session.js';

const PAGE_SIZE = 50;

show(async () => {
  const offset = askedNumber('offset');
  /** @type {import('./progress.js').Index[]} */
  const found = await get('/indexes', { offset: String(offset), limit: String(PAGE_SIZE + 1) });
  const list = table(found.slice(0, PAGE_SIZE), 'No indexes on this page.', [
    ['Index', (index) => [indexLink(index), small(index.slug)], 'main'],
    ['Progress', progress],
    ['Pages', (index) => number(index.pages), 'right'],
    ['Attested', (index) => [number(index.attestations), small(index.attestationsOwed > 0 && `${number(index.attestationsOwed)} pending`)], 'right'],
    ['Access', (index) => access(index).map((text, line) => (line === 0 ? text : small(text)))],
    ['Owner', ownerOf],
    ['Created', (index) => day(index.createdAt), 'right'],
  ]);
  return [panel('Listed and unlisted', 'The global index, then the newest first', list), uncountedPager(offset, PAGE_SIZE, found.length > PAGE_SIZE)];
}, { live: true });
