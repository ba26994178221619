// How far an index has come, and who may read it.

import { h } from '../shared/dom.js';
import { count, number } from '../shared/format.js';
import { statusBadge } from '../shared/indexes.js';
import { share } from './parts.js';

/**
 * @typedef {object} Terms
 * @property {string} id
 * @property {string} slug
 * @property {string} name
 * @property {string} owner
 * @property {string} visibility
 * @property {string} readPolicy
 * @property {string} createdAt
 * @property {number} attestationsOwed
 * @property {number} readers
 * @property {number | null} balance
 * @property {{snapshots: number, checks: number}} [spent]
 * @property {{url: string, reason: string}[]} failures
 */

/** @typedef {Terms & import('../shared/indexes.js').Progress} Index */

/** @param {Index} index */
export function progress(index) {
  const { pages, indexing, pending, failed } = index;
  const all = pages + pending + failed;
  const searchable = Math.max(pages - indexing, 0);
  const rest = [[indexing, 'indexing'], [pending, 'to fetch'], [failed, 'failed']].filter(([amount]) => amount);
  return [
    statusBadge(index),
    h('div', { class: 'meter' }, share('changed', searchable, all), share('unchanged', pages - searchable, all), share('failed', failed, all)),
    h('small', {}, rest.map(([amount, what]) => `${number(Number(amount))} ${what}`).join(', ')),
  ];
}

/**
 * @param {Index} index
 * @returns {[visibility: string, readers: string]}
 */
export function access({ visibility, readPolicy, readers }) {
  return [visibility === 'listed' ? 'Listed' : 'Unlisted', readPolicy === 'open' ? 'Open to all' : `Owner and ${count(readers, 'reader')}`];
}
