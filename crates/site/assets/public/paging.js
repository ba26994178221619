// Keeps a search's pages as they were first shown, though the index changes meanwhile.
//
// They are kept in the browser's history. Each new page is asked for without the results of the others, so none is
// repeated or skipped, and the server remembers nothing.

import { post } from '../shared/api.js';

/** @typedef {{query: string, site: string, page: number}} Search */

/**
 * @typedef {object} Answer
 * @property {string} [correctedQuery]
 * @property {number} total A floor, unless `exhaustive`.
 * @property {boolean} exhaustive
 * @property {boolean} hasMore
 * @property {boolean} weak
 * @property {import('./receipt.js').Result[]} results
 */

/** @typedef {Record<string, Answer>} Pages By their numbers. */

export const PAGE_SIZE = 10;

/**
 * The pages that this entry of the history knows of.
 * @returns {Pages}
 */
export function keptPages() {
  return history.state ?? {};
}

/** @param {Pages} pages */
export function keep(pages) {
  history.replaceState(pages, '');
}

/**
 * Asks for a page that is not among `kept`.
 * @param {Search} search
 * @param {Pages} kept
 * @returns {Promise<Answer>}
 */
export async function fetchPage({ query, site, page }, kept) {
  const seen = Object.values(kept).flatMap(({ results }) => results.map(({ url }) => url));
  // A link may lead straight to a later page.
  const unseenBefore = page - 1 - Object.keys(kept).filter((other) => Number(other) < page).length;
  /** @type {Answer} */
  const answer = await post('/web-search', { query, includeHosts: site ? [site] : [], seen, topK: PAGE_SIZE, offset: unseenBefore * PAGE_SIZE });
  return {
    ...answer,
    total: seen.length + answer.total,
    hasMore: answer.hasMore || page + 1 in kept,
    weak: answer.weak && Object.values(kept).every(({ weak }) => weak),
  };
}
