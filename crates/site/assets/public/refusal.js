// What the pages of free search say when a request is refused or fails.

import { h, notice } from '../shared/dom.js';
import { count } from '../shared/format.js';
import { tryAgain } from '../shared/loading.js';

/**
 * A notice for `place`. Past the rate limit, `retry` runs by itself once the wait is over.
 * @param {import('../shared/api.js').ApiError} error
 * @param {string} trouble The heading of any other failure.
 * @param {HTMLElement} place
 * @param {() => unknown} retry
 */
export function explain(error, trouble, place, retry) {
  const agents = h('a', { class: 'button', href: '/agents/' }, 'Use the API');
  if (error.isUnknownRoute) {
    return notice('warn', 'Free search is switched off here', 'This server answers only through its API.', agents);
  }
  if (error.status !== 429) return notice('bad', trouble, error.message, tryAgain(place, retry));
  const seconds = Math.max(error.retryAfterSeconds, 1);
  setTimeout(retry, seconds * 1000);
  const text = `Free search is limited for each network. This will load by itself in ${count(seconds, 'second')}. The paid API has no such limit.`;
  return notice('warn', 'Too many searches for now', text, agents);
}
