// Every index, and how far each has come.

import { badge, h, pager } from '../shared/dom.js';
import { brief, count, day, number } from '../shared/format.js';
import { get, hereWith, parameters, queryString, show } from './page.js';
import { panel, share, small, table } from './parts.js';

/**
 * @typedef {object} Index
 * @property {string} slug
 * @property {string} name
 * @property {string} owner
 * @property {string} visibility
 * @property {string} readPolicy
 * @property {string} createdAt
 * @property {'pending' | 'crawling' | 'ready'} status
 * @property {number} pages
 * @property {number} indexing
 * @property {number} attested
 * @property {number} attestationsOwed
 * @property {number} pending
 * @property {number} failed
 * @property {number} readers
 */

const PAGE_SIZE = 50;

/** @param {Index} index */
function progress({ status, pages, indexing, pending, failed }) {
  const all = pages + pending + failed;
  const searchable = Math.max(pages - indexing, 0);
  const rest = [[indexing, 'indexing'], [pending, 'to fetch'], [failed, 'failed']].filter(([amount]) => amount);
  return [
    { ready: badge('Ready', 'good'), crawling: badge('Crawling', 'warn'), pending: badge('Pending') }[status],
    h('div', { class: 'meter' }, share('changed', searchable, all), share('unchanged', pages - searchable, all), share('failed', failed, all)),
    h('small', {}, rest.map(([amount, what]) => `${number(Number(amount))} ${what}`).join(', ')),
  ];
}

/** @param {Index} index */
function access({ visibility, readPolicy, readers }) {
  return [visibility === 'listed' ? 'Listed' : 'Unlisted', small(readPolicy === 'open' ? 'Open to all' : `Owner and ${count(readers, 'reader')}`)];
}

show(async () => {
  const offset = Math.max(Number.parseInt(parameters.get('offset') ?? '', 10) || 0, 0);
  /** @type {Index[]} */
  const found = await get('/indexes', { offset: String(offset), limit: String(PAGE_SIZE + 1) });
  const list = table(found.slice(0, PAGE_SIZE), 'No indexes on this page.', [
    ['Index', ({ slug, name }) => [h('a', { href: `/documents/${queryString({ index: slug })}`, dir: 'auto' }, name), small(slug)], 'main'],
    ['Progress', progress],
    ['Pages', (index) => number(index.pages), 'right'],
    ['Attested', (index) => [number(index.attested), small(index.attestationsOwed > 0 && `${number(index.attestationsOwed)} pending`)], 'right'],
    ['Access', access],
    ['Owner', ({ owner }) => (/^0x0+$/.test(owner) ? 'The operator' : brief(owner))],
    ['Created', (index) => day(index.createdAt), 'right'],
  ]);
  const previous = offset > 0 && hereWith({ offset: String(Math.max(offset - PAGE_SIZE, 0)) });
  const next = found.length > PAGE_SIZE && hereWith({ offset: String(offset + PAGE_SIZE) });
  return [panel('Listed and unlisted', 'The global index, then the newest first', list), pager('', previous, next)];
});
