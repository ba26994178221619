// The search page. The URL holds the query, the site and the page number.

import { failure } from '../shared/api.js';
import { byId, fill, h, notice, outsideLink, pager } from '../shared/dom.js';
import { count, number } from '../shared/format.js';
import { focusOn } from '../shared/loading.js';
import { chooseSite } from './coverage.js';
import { highlighter } from './highlight.js';
import { PAGE_SIZE, fetchPage, keep, keptPages } from './paging.js';
import { excerpt, sectionUrl } from './passage.js';
import { receipt } from './receipt.js';
import { explain } from './refusal.js';

/** @typedef {import('./paging.js').Search} Search */

const LAST_PAGE = 1000;
const WELCOME_TITLE = document.title;

const main = byId('main', HTMLElement);
const form = byId('search', HTMLFormElement);
const input = byId('q', HTMLInputElement);
const siteChoice = byId('site', HTMLSelectElement);
const summary = byId('summary', HTMLElement);
const results = byId('results', HTMLElement);

/** What the page shows, or is waiting for. An answer to any other search comes too late. */
let current = searchInUrl();

/** @returns {Search} */
function searchInUrl() {
  const parameters = new URLSearchParams(location.search);
  const page = Math.min(Math.max(Number.parseInt(parameters.get('page') ?? '', 10) || 1, 1), LAST_PAGE);
  return { query: (parameters.get('q') ?? '').trim(), site: (parameters.get('site') ?? '').trim(), page };
}

/** @param {Search} search */
function addressOf({ query, site, page }) {
  const given = Object.entries({ q: query, site, page: page > 1 ? String(page) : '' }).filter(([, value]) => value);
  return given.length > 0 ? `/?${new URLSearchParams(given)}` : '/';
}

/**
 * @param {string} address
 * @param {import('./paging.js').Pages} pages Those of the same search that have been shown.
 */
async function go(address, pages) {
  history[address === addressOf(current) ? 'replaceState' : 'pushState'](pages, '', address);
  scrollTo(0, 0);
  await render();
}

/** Shows what the URL asks for. */
async function render() {
  const { query, site } = (current = searchInUrl());
  input.value = query;
  input.placeholder = site ? `Search ${site}` : 'Ask a question';
  chooseSite(site);
  document.title = query ? `${query} · Wuzzy` : WELCOME_TITLE;
  main.classList.toggle('asked', query !== '');
  if (query) return run(current);
  show('');
  if (document.activeElement !== siteChoice) input.focus({ preventScroll: true });
}

/** @param {Search} search */
async function run(search) {
  if (search !== current) return;
  summary.textContent = 'Searching…';
  results.ariaBusy = 'true';
  const kept = keptPages();
  try {
    const answer = kept[search.page] ?? (await fetchPage(search, kept));
    if (search !== current) return;
    if (answer.results.length > 0) keep({ ...kept, [search.page]: answer });
    showAnswer(search, answer);
  } catch (thrown) {
    const error = failure(thrown);
    if (search !== current) return;
    const refused = error.status === 400 && notice('bad', 'That cannot be searched for', error.message);
    show('The search did not run', refused || explain(error, 'Search is not available', results, () => run(search)));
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

/**
 * @param {Search} search
 * @param {import('./paging.js').Answer} answer
 */
function showAnswer(search, answer) {
  const { query, page } = search;
  // Every query has nearest vectors, but to one with no words they mean nothing.
  const isNoise = !/[\p{L}\p{N}]/u.test(query) && page === 1 && answer.results.every(({ ranks }) => ranks.lexical === null);
  if (answer.total === 0 || isNoise) return show('No results', nothingFound(search));

  const noun = answer.weak ? 'distant page' : 'result';
  const total = answer.exhaustive ? count(answer.total, noun) : `${number(answer.total)}+ ${noun}s`;
  if (answer.results.length === 0) {
    const first = h('a', { class: 'button', rel: 'first', href: addressOf({ ...search, page: 1 }) }, 'Go to the first page');
    return show(total, notice('', 'The results end before this page', `There is no page ${page} for this search.`, first));
  }
  const highlight = highlighter(answer.correctedQuery ?? query);
  const before = (page - 1) * PAGE_SIZE;
  const range = `${number(before + 1)}–${number(before + answer.results.length)} of `;
  show(
    page > 1 || answer.hasMore ? range + total : total,
    answer.correctedQuery && h('p', { class: 'correction' }, 'Showing results for ', h('b', {}, answer.correctedQuery)),
    answer.weak && notice('warn', 'No close match', 'These are the nearest pages, and they may not be about your question.'),
    h('ol', { class: 'results' }, ...answer.results.map((result) => item(result, highlight))),
    pager(`Page ${page}`, page > 1 && addressOf({ ...search, page: page - 1 }), answer.hasMore && addressOf({ ...search, page: page + 1 })),
  );
}

/** @param {Search} search */
function nothingFound({ query, site }) {
  const commission = h('a', { href: '/agents/#commission' }, 'commission an index');
  const advice = h('span', {}, 'Try fewer or different words. If the pages you need are missing, you can ', commission, ' of them.');
  const everywhere = site && h('a', { class: 'button', href: addressOf({ query, site: '', page: 1 }) }, 'Search all sites');
  return notice('', `Nothing matches “${query}”${site && ` on ${site}`}`, advice, everywhere);
}

/**
 * @param {import('./receipt.js').Result} result
 * @param {ReturnType<typeof highlighter>} highlight
 */
function item(result, highlight) {
  const { url, title, passage, provenance } = result;
  const [, host = '', path = url] = /^https?:\/\/([^/]*)(.*)$/.exec(url) ?? [];
  const reading = new URLSearchParams({ url, hash: provenance.contentHash, bytes: `${passage.start}-${passage.end}` });
  return h(
    'li',
    { class: 'result' },
    h('h2', { dir: 'auto' }, outsideLink(sectionUrl(result), title)),
    h('p', { class: 'address' }, h('b', {}, host), path),
    ...excerpt(result, highlight),
    h('div', { class: 'actions' }, receipt(result), h('a', { class: 'read', href: `/read/?${reading}`, 'aria-label': `Read ${title}` }, 'Read')),
  );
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

form.addEventListener('submit', (event) => {
  event.preventDefault();
  // A phone's keyboard would cover the results.
  if (matchMedia('(pointer: coarse)').matches) input.blur();
  go(addressOf({ query: input.value.trim(), site: siteChoice.value, page: 1 }), {});
});

siteChoice.addEventListener('change', () => form.requestSubmit());

results.addEventListener('click', (event) => {
  const link = event.target instanceof Element && event.target.closest('a[href^="/?"]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  focusOn(results);
  go(link.getAttribute('href') ?? '/', link.closest('.pager') ? keptPages() : {});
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
addEventListener('popstate', () => addressOf(searchInUrl()) !== addressOf(current) && render());

// Back shows a page as it was, and a reload asks for it again.
if (performance.getEntriesByType('navigation').some((entry) => 'type' in entry && entry.type === 'reload')) {
  keep(Object.fromEntries(Object.entries(keptPages()).filter(([page]) => Number(page) !== current.page)));
}
render();
