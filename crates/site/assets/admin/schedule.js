// Sources as a table: what each covers, when it runs, and how it last did.

import { badge, code, h } from '../shared/dom.js';
import { ago, interval, number } from '../shared/format.js';
import { queryString } from './address.js';
import { indexLink, lookupLink, small, table } from './parts.js';

/**
 * @typedef {object} Source
 * @property {string} url
 * @property {{slug: string, name: string}} index
 * @property {boolean} paid
 * @property {string[]} include
 * @property {string[]} exclude
 * @property {number | null} refreshSeconds
 * @property {string | null} dueAt
 * @property {string | null} lastRunAt
 * @property {string | null} stopReason
 * @property {number} pages
 * @property {number} failed
 * @property {number} heldBack
 */

/** @param {Source} source */
function coverage({ url, index, paid, include, exclude, stopReason }) {
  /** @type {(name: string, list: string[]) => import('./parts.js').Child} */
  const patterns = (name, list) => list.length > 0 && h('small', {}, `${name} `, code(list.join(' ')));
  return [
    lookupLink(url),
    h('small', {}, paid ? 'Ordered for ' : 'Fills ', indexLink(index)),
    patterns('Only', include),
    patterns('Not', exclude),
    small(stopReason && `Stopped: ${stopReason}`),
  ];
}

/** @param {Source} source */
function state({ dueAt, lastRunAt, stopReason }) {
  if (stopReason) return badge('Stopped', 'warn');
  if (dueAt && Date.parse(dueAt) <= Date.now()) return badge('Due', 'warn');
  return lastRunAt ? badge('Done', 'good') : badge('Not run');
}

/** @param {Source} source */
function schedule({ refreshSeconds, dueAt }) {
  const next = dueAt && Date.parse(dueAt) > Date.now() && h('small', {}, 'Next ', ago(dueAt));
  return [refreshSeconds ? `Every ${interval(refreshSeconds)}` : 'When asked', next];
}

/** @param {Source} source */
function held({ url, index, heldBack }) {
  const list = `/documents/${queryString({ filter: 'held', index: index.slug, host: new URL(url).host })}`;
  return heldBack > 0 ? h('a', { href: list }, number(heldBack)) : '0';
}

/** @param {Source[]} sources */
export function sourceTable(sources) {
  return table(sources, 'No sources to show. Crawling a site saves one.', [
    ['Source', coverage, 'main'],
    ['State', state],
    ['Schedule', schedule],
    ['Last run', ({ lastRunAt }) => (lastRunAt ? ago(lastRunAt) : 'Never')],
    ['Pages', ({ pages, failed }) => [number(pages), small(failed > 0 && `${number(failed)} failed`)], 'right'],
    ['Held back', held, 'right'],
  ]);
}
