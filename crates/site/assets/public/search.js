// The search page. The URL holds the query and the page number, and all that is shown follows from it.

import { call, failure } from '../shared/api.js';
import { button, byId, code, fill, h, notice, outsideLink, pager } from '../shared/dom.js';
import { count, number } from '../shared/format.js';
import { highlighter } from './highlight.js';
import { excerpt, sectionUrl } from './passage.js';
import { receipt } from './receipt.js';

/**
 * @typedef {object} Answer
 * @property {string} [correctedQuery]
 * @property {number} offset
 * @property {number} total A floor, unless `exhaustive`.
 * @property {boolean} exhaustive
 * @property {boolean} hasMore
 * @property {boolean} weak
 * @property {import('./receipt.js').Result[]} results
 */

const PAGE_SIZE = 10;
const LAST_PAGE = 1000;
const WELCOME_TITLE = document.title;

const main = byId('main', HTMLElement);
const input = byId('q', HTMLInputElement);
const summary = byId('summary', HTMLElement);
const results = byId('results', HTMLElement);

/** Counts renderings, so that a slow answer cannot replace a newer one. */
let renderings = 0;
/** The query string of the last rendering. */
let rendered = '';

/**
 * @param {string} query
 * @param {number} page
 */
function addressOf(query, page) {
  return query ? `/?${new URLSearchParams(page > 1 ? { q: query, page: String(page) } : { q: query })}` : '/';
}

/** @param {string} address */
async function go(address) {
  if (address !== location.pathname + location.search) history.pushState(null, '', address);
  scrollTo(0, 0);
  await render();
}

async function render() {
  const mine = ++renderings;
  rendered = location.search;
  const parameters = new URLSearchParams(rendered);
  const query = (parameters.get('q') ?? '').trim();
  const page = Math.min(Math.max(Number.parseInt(parameters.get('page') ?? '', 10) || 1, 1), LAST_PAGE);
  input.value = query;
  document.title = query ? `${query} · Wuzzy` : WELCOME_TITLE;
  main.classList.toggle('asked', query !== '');
  if (!query) return welcome(mine);

  summary.textContent = 'Searching…';
  results.ariaBusy = 'true';
  const body = JSON.stringify({ query, topK: PAGE_SIZE, offset: (page - 1) * PAGE_SIZE });
  try {
    /** @type {Answer} */
    const answer = await call('/web-search', { method: 'POST', headers: { 'content-type': 'application/json' }, body });
    if (mine === renderings) showAnswer(query, page, answer);
  } catch (error) {
    if (mine === renderings) show('The search did not run', explain(failure(error), mine));
  }
}

/**
 * @param {string} status
 * @param {...import('../shared/dom.js').Child} children
 */
function show(status, ...children) {
  summary.textContent = status;
  results.ariaBusy = null;
  fill(results, ...children);
}

/** @param {number} mine */
async function welcome(mine) {
  show('');
  input.focus({ preventScroll: true });
  /** @type {{pages: number, manual: boolean} | null} */
  const about = await call('/about').catch(() => null);
  if (!about || mine !== renderings) return;
  const pages = count(about.pages, 'page');
  if (about.manual) fill(summary, `The index holds ${pages} of Wuzzy’s own manual. To search a site, run `, code('wuzzy-cli up URL'), '.');
  else fill(summary, about.pages > 0 ? `${pages} in the index` : 'Nothing has been indexed yet');
}

/**
 * @param {string} query
 * @param {number} page
 * @param {Answer} answer
 */
function showAnswer(query, page, answer) {
  const total = answer.exhaustive ? count(answer.total, 'result') : `${number(answer.total)}+ results`;
  if (answer.total === 0) {
    const advice = 'Try fewer or different words. If the pages you need are missing, you can ';
    const commission = h('a', { href: '/agents/#commission' }, 'commission an index');
    return show('No results', notice('', `Nothing matches “${query}”`, h('span', {}, advice, commission, ' of them.')));
  }
  if (answer.results.length === 0) {
    const first = h('a', { class: 'button', rel: 'first', href: addressOf(query, 1) }, 'Go to the first page');
    return show(total, notice('', 'The results end before this page', `There is no page ${page} for this search.`, first));
  }
  const highlight = highlighter(answer.correctedQuery ?? query);
  const range = `${number(answer.offset + 1)}–${number(answer.offset + answer.results.length)} of `;
  show(
    page > 1 || answer.hasMore ? range + total : total,
    answer.correctedQuery && h('p', { class: 'correction' }, 'Showing results for ', h('b', {}, answer.correctedQuery)),
    answer.weak && notice('warn', 'No close match', 'These are the nearest pages, and they may not be about your question.'),
    h('ol', { class: 'results' }, ...answer.results.map((result) => item(result, highlight))),
    pager(`Page ${page}`, page > 1 && addressOf(query, page - 1), answer.hasMore && addressOf(query, page + 1)),
  );
}

/**
 * @param {import('./receipt.js').Result} result
 * @param {ReturnType<typeof highlighter>} highlight
 */
function item(result, highlight) {
  const [, host = '', path = result.url] = /^https?:\/\/([^/]*)(.*)$/.exec(result.url) ?? [];
  return h(
    'li',
    { class: 'result' },
    h('h2', { dir: 'auto' }, outsideLink(sectionUrl(result), result.title)),
    h('p', { class: 'address' }, h('b', {}, host), path),
    ...excerpt(result, highlight),
    receipt(result),
  );
}

/**
 * @param {import('../shared/api.js').ApiError} error
 * @param {number} mine
 */
function explain(error, mine) {
  const agents = h('a', { class: 'button', href: '/agents/' }, 'Use the API');
  switch (error.status) {
    case 400:
      return notice('bad', 'That cannot be searched for', error.message);
    case 404:
      return notice('warn', 'Free search is switched off here', 'This server answers searches only through its API.', agents);
    case 429: {
      const seconds = Math.max(error.retryAfterSeconds, 1);
      setTimeout(() => mine === renderings && render(), seconds * 1000);
      const text = `Free search is limited for each network. Yours will run by itself in ${count(seconds, 'second')}. The paid API has no such limit.`;
      return notice('warn', 'Too many searches for now', text, agents);
    }
    default:
      return notice('bad', 'Search is not available', error.message, button('Try again', render));
  }
}

/**
 * Moves the focus through the search box and the results' titles.
 * @param {number} step
 */
function moveFocus(step) {
  const stops = [input, ...[...results.querySelectorAll('a')].filter((link) => link.closest('.result h2'))];
  const stop = stops[stops.findIndex((candidate) => candidate === document.activeElement) + step];
  stop?.focus();
  return stop !== undefined;
}

byId('search', HTMLFormElement).addEventListener('submit', (event) => {
  event.preventDefault();
  // A phone's keyboard would cover the results.
  if (matchMedia('(pointer: coarse)').matches) input.blur();
  go(addressOf(input.value.trim(), 1));
});

results.addEventListener('click', async (event) => {
  const link = event.target instanceof Element && event.target.closest('a[href^="/?"]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  await go(link.getAttribute('href') ?? '/');
  results.focus({ preventScroll: true });
});

document.addEventListener('keydown', (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const onStop = event.target instanceof Element && event.target.matches('#q, .result h2 a');
  if (event.key === '/' && event.target !== input) {
    event.preventDefault();
    input.focus();
    input.select();
  } else if (onStop && (event.key === 'ArrowDown' || event.key === 'ArrowUp')) {
    if (moveFocus(event.key === 'ArrowDown' ? 1 : -1)) event.preventDefault();
  }
});

// Following a link within the page fires this too, and must not spend a search.
addEventListener('popstate', () => location.search !== rendered && render());
render();
