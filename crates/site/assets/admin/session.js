// Signing in and out. The token lasts as long as the tab, and never enters a URL.

import { call } from '../shared/api.js';
import { byId, h } from '../shared/dom.js';
import { queryString } from './address.js';

const TOKEN = 'admin-token';

const signOut = byId('sign-out', HTMLButtonElement);

/**
 * An admin route's answer.
 * @template T
 * @param {string} path
 * @param {Record<string, string | null>} [query]
 * @returns {Promise<T>}
 */
export function get(path, query = {}) {
  const token = sessionStorage.getItem(TOKEN);
  signOut.hidden = token === null;
  return call(`/admin${path}${queryString(query)}`, { headers: token ? { 'x-admin-token': token } : {} });
}

/**
 * The form that asks for the token.
 * @param {() => void} proceed
 */
export function signIn(proceed) {
  const wasWrong = sessionStorage.getItem(TOKEN) !== null;
  sessionStorage.removeItem(TOKEN);
  signOut.hidden = true;
  const input = h('input', { type: 'password', required: '', pattern: '[ -~]+', autocomplete: 'current-password' });
  const form = h(
    'form',
    { class: 'panel sign-in' },
    h('h2', {}, 'Sign in'),
    h('p', { class: 'faint' }, 'Enter this server’s ADMIN_TOKEN. It is kept until you sign out or close the tab.'),
    h('label', {}, 'Admin token', input),
    wasWrong && h('p', { class: 'wrong', role: 'alert' }, 'That token is not right.'),
    h('button', { class: 'primary' }, 'Sign in'),
  );
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    sessionStorage.setItem(TOKEN, input.value.trim());
    proceed();
  });
  return form;
}

signOut.addEventListener('click', () => {
  sessionStorage.removeItem(TOKEN);
  location.reload();
});

// Back can bring a page out of the browser's memory, with all that it showed before a sign-out.
addEventListener('pageshow', (event) => event.persisted && !signOut.hidden && sessionStorage.getItem(TOKEN) === null && location.reload());
