// The page's own query, and links that change it.

import { h, pager } from '../shared/dom.js';
import { number } from '../shared/format.js';

export const parameters = new URLSearchParams(location.search);

/**
 * The page's own query, for the parameters named.
 * @param {...string} names
 */
export function asked(...names) {
  return Object.fromEntries(names.map((name) => [name, parameters.get(name)]));
}

/**
 * A parameter that is a count or an id, or else 0.
 * @param {string} name
 */
export function askedNumber(name) {
  return Math.max(Number.parseInt(parameters.get(name) ?? '', 10) || 0, 0);
}

/**
 * This page's address with some parameters changed. Null removes one.
 * @param {Record<string, string | null>} changes
 */
export function hereWith(changes) {
  return location.pathname + queryString({ ...Object.fromEntries(parameters), ...changes });
}

/** @param {Record<string, string | null>} query Blank values are left out. */
export function queryString(query) {
  const text = String(new URLSearchParams(Object.entries(query).flatMap(([name, value]) => (value ? [[name, value]] : []))));
  return text && `?${text}`;
}

/**
 * Another page of this list. Its fragment puts the keyboard on the list, and not back at the top.
 * @param {Record<string, string | null>} changes
 */
function pageWith(changes) {
  return `${hereWith(changes)}#view`;
}

/**
 * Links through a list that is paged by offset.
 * @param {{total: number, limit: number, offset: number}} list
 */
export function offsetPager({ total, limit, offset }) {
  const position = offset < total ? `${number(offset + 1)}–${number(Math.min(offset + limit, total))} of ${number(total)}` : '';
  return uncountedPager(Math.min(offset, total), limit, offset + limit < total, position);
}

/**
 * The same for a list whose length is not known.
 * @param {number} offset
 * @param {number} limit
 * @param {boolean} hasMore
 */
export function uncountedPager(offset, limit, hasMore, position = '') {
  const previous = offset > 0 && pageWith({ offset: String(Math.max(offset - limit, 0)) });
  return pager(position, previous, hasMore && pageWith({ offset: String(offset + limit) }));
}

/**
 * Links through a list that grows while it is read, and so is paged by `before` and not by offset.
 * @param {number | false | undefined} last The last row shown, if there are older ones.
 */
export function olderPager(last) {
  const newest = parameters.has('before') && h('a', { class: 'button', rel: 'prev', href: pageWith({ before: null }) }, 'Newest');
  const older = last ? h('a', { class: 'button', rel: 'next', href: pageWith({ before: String(last) }) }, 'Older') : null;
  return (newest || older) && h('nav', { class: 'pager', 'aria-label': 'Pages' }, newest, older);
}
