// What every admin page does: ask for the token if it must, load, and show the outcome.

import { call, failure } from '../shared/api.js';
import { button, byId, fill, h, notice, pager } from '../shared/dom.js';
import { number } from '../shared/format.js';

/** @typedef {() => Promise<import('../shared/dom.js').Child[]>} Loader */

/** The token lasts as long as the tab, and never enters a URL. */
const TOKEN = 'admin-token';

export const parameters = new URLSearchParams(location.search);

/**
 * An admin route's answer.
 * @template T
 * @param {string} path
 * @param {Record<string, string | null>} [query]
 * @returns {Promise<T>}
 */
export function get(path, query = {}) {
  const token = sessionStorage.getItem(TOKEN);
  return call(`/admin${path}${queryString(query)}`, { headers: token ? { 'x-admin-token': token } : {} });
}

/**
 * The page's own query, for the parameters named.
 * @param {...string} names
 */
export function asked(...names) {
  return Object.fromEntries(names.map((name) => [name, parameters.get(name)]));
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
 * Links through a list that is paged by offset.
 * @param {{total: number, limit: number, offset: number}} list
 */
export function offsetPager({ total, limit, offset }) {
  const end = Math.min(offset + limit, total);
  const position = offset < total ? `${number(offset + 1)}–${number(end)} of ${number(total)}` : '';
  const previous = String(Math.max(Math.min(offset, total) - limit, 0));
  return pager(position, offset > 0 && hereWith({ offset: previous }), end < total && hereWith({ offset: String(end) }));
}

/**
 * Fills the page with what `load` makes.
 * @param {Loader} load
 */
export async function show(load) {
  const view = byId('view', HTMLElement);
  view.ariaBusy = 'true';
  linkChoices();
  try {
    fill(view, ...(await load()));
    document.body.classList.remove('locked');
  } catch (thrown) {
    const error = failure(thrown);
    document.body.classList.toggle('locked', error.status === 401);
    fill(view, error.status === 401 ? signIn(load) : explain(error, load));
    view.querySelector('input')?.focus();
  } finally {
    view.ariaBusy = null;
  }
}

/** Points the template's row of choices at this page, keeping its other filters. */
function linkChoices() {
  const choices = document.querySelector('nav.choices');
  if (!(choices instanceof HTMLElement)) return;
  const { choice = '', default: usual } = choices.dataset;
  for (const link of choices.querySelectorAll('a')) {
    const value = link.dataset.value ?? '';
    link.href = hereWith({ [choice]: value === usual ? null : value, offset: null, before: null });
    link.ariaCurrent = value === (parameters.get(choice) || usual) ? 'true' : null;
  }
}

/** @param {Loader} load */
function signIn(load) {
  const wasWrong = sessionStorage.getItem(TOKEN) !== null;
  sessionStorage.removeItem(TOKEN);
  const input = h('input', { type: 'password', required: '', pattern: '[ -~]+', autocomplete: 'current-password' });
  const form = h(
    'form',
    { class: 'panel sign-in' },
    h('h2', {}, 'Sign in'),
    h('p', { class: 'faint' }, 'Enter this server’s ADMIN_TOKEN. It is kept until you close the tab.'),
    h('label', {}, 'Admin token', input),
    wasWrong && h('p', { class: 'wrong', role: 'alert' }, 'That token is not right.'),
    h('button', { class: 'primary' }, 'Sign in'),
  );
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    sessionStorage.setItem(TOKEN, input.value.trim());
    show(load);
  });
  return form;
}

/**
 * @param {import('../shared/api.js').ApiError} error
 * @param {Loader} load
 */
function explain(error, load) {
  if (error.message.startsWith('No such route')) {
    return notice('warn', 'The admin routes are switched off', 'Set ADMIN_ENABLED=true for the API, and restart it.');
  }
  if (error.status >= 400 && error.status < 500) return notice('warn', 'There is nothing to show', error.message);
  return notice('bad', 'This page could not be loaded', error.message, button('Try again', () => show(load)));
}
