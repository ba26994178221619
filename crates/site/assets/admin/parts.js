// The pieces that admin pages are made of.

import { badge, h, outsideLink } from '../shared/dom.js';
import { ago, brief } from '../shared/format.js';
import { queryString } from './address.js';

/** @typedef {import('../shared/dom.js').Child} Child */

/**
 * @typedef {object} Fetch
 * @property {number} id
 * @property {string} url
 * @property {string | null} final_url
 * @property {number | null} document_id
 * @property {number | null} http_status
 * @property {string | null} content_hash
 * @property {boolean} content_changed
 * @property {string | null} skipped_reason
 * @property {string | null} error
 * @property {string} fetched_at
 */

const DOLLARS = new Intl.NumberFormat('en-US', { style: 'currency', currency: 'USD', maximumFractionDigits: 6 });

/** @param {number[]} values */
export function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}

/** @param {number} micros Millionths of a dollar. */
export function dollars(micros) {
  return DOLLARS.format(micros / 1e6);
}

/**
 * @param {string} title
 * @param {Child} aside
 * @param {...Child} children
 */
export function panel(title, aside, ...children) {
  return h('section', { class: 'panel' }, h('header', {}, h('h2', {}, title), aside && h('p', {}, aside)), ...children);
}

/** @param {[name: string, value: string, note: Child][]} items */
export function figures(items) {
  const cards = items.map(([name, value, note]) => h('div', {}, h('dt', {}, name), h('dd', {}, value, h('small', {}, note))));
  return h('dl', { class: 'figures' }, ...cards);
}

/**
 * A table, or `empty` if it has no rows. The `main` column takes the spare width.
 * @template Row
 * @param {Row[]} rows
 * @param {string} empty
 * @param {[heading: string, cell: (row: Row) => Child | Child[], kind?: 'main' | 'right'][]} columns
 */
export function table(rows, empty, columns) {
  if (rows.length === 0) return h('p', { class: 'empty' }, empty);
  const headings = columns.map(([heading, , kind = '']) => h('th', { scope: 'col', class: kind }, heading));
  /** @param {Row} row */
  const cells = (row) => columns.map(([heading, cell, kind = '']) => h('td', { class: kind, 'data-heading': heading }, ...[cell(row)].flat()));
  const lines = rows.map((row) => h('tr', {}, ...cells(row)));
  const body = h('table', { class: columns.length > 2 ? 'wide' : '' }, h('thead', {}, h('tr', {}, ...headings)), h('tbody', {}, ...lines));
  return h('div', { class: 'scroll', tabindex: '0' }, body);
}

/**
 * A coloured block that is sized by the stylesheet as this share of its container.
 * @param {string} colour
 * @param {number} part
 * @param {number} whole
 */
export function share(colour, part, whole) {
  const block = h('span', { class: colour });
  block.style.setProperty('--share', `${(100 * part) / (whole || 1)}%`);
  return block;
}

/** @param {Child} text */
export function small(text) {
  return text && h('small', {}, text);
}

/**
 * @param {number} id
 * @param {string} text
 */
export function documentLink(id, text) {
  return h('a', { href: `/documents/one/?id=${id}`, dir: 'auto' }, text);
}

/** @param {{slug: string, name: string}} index */
export function indexLink({ slug, name }) {
  return h('a', { href: `/indexes/one/${queryString({ index: slug })}`, dir: 'auto' }, name);
}

/** @param {string} url */
export function lookupLink(url) {
  return h('a', { href: `/lookup/${queryString({ url })}` }, url);
}

/** @param {Node[]} items With commas between them. Null if there are none. */
export function listOf(items) {
  return items.length > 0 ? h('span', {}, ...items.flatMap((item, place) => [place > 0 && ', ', item])) : null;
}

/** @param {{attestationUid: string | null, attestationUrl: string | null}} attested */
export function attestationLink({ attestationUid, attestationUrl }) {
  return attestationUid && outsideLink(attestationUrl ?? '', brief(attestationUid));
}

/** @param {import('./documents.js').AttestationState} state */
export function attestationBadge(state) {
  return { owed: badge('Unattested'), confirmed: badge('Attested', 'good'), revoked: badge('Revoked', 'bad') }[state];
}

/** @param {import('./documents.js').Summary} page */
export function stateBadges(page) {
  const privacy = page.private && badge('Private');
  if (page.unindexedAt) return [badge(page.erased ? 'Erased' : page.removedAt ? 'Removed' : 'Withdrawn', 'bad'), privacy];
  const embedding = page.embedded ? badge('Embedded', 'good') : badge('Unembedded');
  return [embedding, attestationBadge(page.attestationState), page.heldSince && badge('Held back', 'warn'), privacy];
}

/** @param {Fetch[]} fetches */
export function fetchTable(fetches) {
  /** @param {Fetch} fetch */
  const outcome = (fetch) => {
    if (fetch.skipped_reason !== null) return badge('Skipped', 'warn');
    if (fetch.error !== null) return badge('Failed', 'bad');
    return fetch.content_changed ? badge('New text', 'good') : badge('Unchanged');
  };
  /** @param {Fetch} fetch */
  const page = ({ url, final_url, document_id, error, skipped_reason }) => [
    document_id === null ? lookupLink(url) : documentLink(document_id, url),
    small(final_url && final_url !== url && `Redirected to ${final_url}`),
    small(error ?? skipped_reason),
  ];
  return table(fetches, 'No fetches to show.', [
    ['Outcome', outcome],
    ['Page', page, 'main'],
    ['HTTP', (fetch) => String(fetch.http_status ?? '–'), 'right'],
    ['When', (fetch) => ago(fetch.fetched_at), 'right'],
  ]);
}
