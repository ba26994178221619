// How both sites describe an index.

import { badge } from './dom.js';
import { brief } from './format.js';

/**
 * @typedef {object} Progress
 * @property {'pending' | 'crawling' | 'ready'} status
 * @property {string | null} stopReason
 * @property {number} pages
 * @property {number} indexing
 * @property {number} attestations
 * @property {number} pending
 * @property {number} failed
 */

/**
 * The API calls an index ready when no work is left, even if that work came to nothing.
 * @param {Progress} progress
 */
export function statusBadge({ status, stopReason, pages, failed }) {
  if (status === 'pending') return badge('Pending');
  if (status === 'crawling') return badge('Crawling', 'warn');
  if (pages === 0) return failed > 0 ? badge('Failed', 'bad') : badge('Empty');
  return stopReason ? badge('Stopped', 'warn') : badge('Ready', 'good');
}

/** @param {{owner: string}} index */
export function ownerOf({ owner }) {
  return /^0x0+$/.test(owner) ? 'The operator' : brief(owner);
}
