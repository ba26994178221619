// Why a URL is or is not in search, in words.

import { moment } from '../shared/format.js';

/** @typedef {import('./documents.js').Summary & {indexes: {slug: string, name: string}[]}} Stored */
/** @typedef {{url: string, outcome: string, reason: string | null, movedTo: string | null, decidedAt: string}} Outcome */

/**
 * @typedef {object} Lookup
 * @property {string} url
 * @property {Stored[]} documents
 * @property {string[]} similar
 * @property {Outcome | null} outcome
 * @property {Outcome | null} hostFailure
 * @property {{index: {slug: string, name: string}, state: string, reason: string | null}[]} orders
 * @property {boolean} queued
 * @property {boolean} removed
 * @property {import('./parts.js').Fetch[]} fetches
 */

/** @typedef {[tone: 'good' | 'warn' | 'bad' | '', heading: string, text: string]} Verdict */

/**
 * @param {Lookup} lookup
 * @returns {Verdict}
 */
export function verdict(lookup) {
  const { documents, removed } = lookup;
  if (removed) {
    const fate = documents.some(({ erased }) => erased) ? 'Its text has been erased for good. ' : '';
    return ['warn', 'Not in search: the operator removed it', `${fate}It is not fetched again until wuzzy-cli remove --undo.`];
  }
  const live = documents.find(({ unindexedAt }) => !unindexedAt);
  if (live) return ofStored(live, lookup);

  const [withdrawn] = documents;
  const since = withdrawn?.unindexedAt ? `It was withdrawn on ${moment(withdrawn.unindexedAt)}. ` : '';
  const [tone, heading, text] = withdrawn?.forbidden ? passedOver('forbidden by robots.txt') : ofMissing(lookup);
  return [tone, heading, since + text];
}

/**
 * @param {Stored} page
 * @param {Lookup} lookup
 * @returns {Verdict}
 */
function ofStored(page, { outcome }) {
  if (page.indexes.length === 0) return ['warn', 'Not in search: no index holds it', 'It is stored, and joins an index that orders or crawls it.'];
  if (page.chunks === 0) return ['warn', 'Not in search yet: it waits to be indexed', 'A worker does that, and so does wuzzy-cli embed.'];
  const notes = [
    page.private && 'It is private, so only the indexes below can show it.',
    !page.indexes.some(({ slug }) => slug === 'global') && 'The global index does not hold it, so free search does not find it.',
    page.heldSince && `A change has been held back since ${moment(page.heldSince)}, as it looks like a maintenance or sign-in page.`,
    !page.heldSince && outcome?.outcome === 'failed' && `Its last fetch failed (${outcome.reason}), so search keeps the text from before.`,
  ];
  return ['good', 'In search', [`It was last fetched on ${moment(page.fetchedAt)}.`, ...notes].filter(Boolean).join(' ')];
}

/**
 * @param {Lookup} lookup
 * @returns {Verdict}
 */
function ofMissing({ documents, outcome, hostFailure, orders, queued, fetches: [last] }) {
  // The log speaks for a URL that was last tried before outcomes were kept.
  const movedTo = outcome ? outcome.movedTo : last?.final_url;
  const reason = outcome?.reason ?? last?.error ?? last?.skipped_reason ?? orders.find((order) => order.reason)?.reason;
  if (outcome ? outcome.outcome === 'moved' : movedTo && !reason) return ['warn', 'Not in search: it has moved', `It leads to ${movedTo}.`];
  if (reason) {
    const isSkipped = outcome ? outcome.outcome === 'skipped' : Boolean(last?.skipped_reason);
    return isSkipped ? passedOver(reason) : ['bad', 'Not in search: it could not be fetched', `The reason: ${reason}.`];
  }
  if (hostFailure && documents.length === 0) {
    return ['bad', 'Not in search: no crawl has reached it', `The last try on its host failed: ${hostFailure.reason}.`];
  }
  if (queued || orders.some(({ state }) => state === 'pending')) {
    return ['warn', 'Not in search yet: it waits to be fetched', 'It is in a queue, for a worker or the next crawl.'];
  }
  if (documents.length > 0) return ['warn', 'Not in search', 'It returns if a crawl finds it again.'];
  return ['', 'Not in search: Wuzzy has never come across it', 'No crawl has found a link to it, and nobody has ordered it.'];
}

/**
 * @param {string} reason
 * @returns {Verdict}
 */
function passedOver(reason) {
  return ['warn', 'Not in search: it was passed over', `The reason: ${reason}.`];
}
