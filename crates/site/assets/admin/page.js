// What every admin page does: ask for the token if it must, load, show the outcome, and keep it fresh.

import { failure } from '../shared/api.js';
import { byId, fill, h, notice } from '../shared/dom.js';
import { focusOn, loading, tryAgain } from '../shared/loading.js';
import { hereWith, parameters } from './address.js';
import { signIn } from './session.js';

/** @typedef {() => Promise<import('../shared/dom.js').Child[]>} Loader */

const FOCUSABLE = 'a, button, [tabindex]';
const LEAST_PAUSE_MS = 3000;
/** A page that is slow to load waits this many times as long before it loads again, to spare a large store. */
const PAUSE_FACTOR = 10;

const view = byId('view', HTMLElement);

/**
 * Fills the page with what `load` makes.
 * @param {Loader} load
 * @param {{live?: boolean}} [options] A live page updates by itself.
 */
export async function show(load, options = {}) {
  const retry = () => show(load, options);
  fill(view, loading());
  try {
    fill(view, ...(await load()));
    document.body.classList.remove('locked');
    if (options.live) keepFresh(load, retry);
  } catch (thrown) {
    const error = failure(thrown);
    document.body.classList.toggle('locked', error.status === 401);
    fill(view, error.status === 401 ? signIn(retry) : explain(error, retry));
    view.querySelector('input')?.focus();
  }
}

/**
 * Names the page after what it has loaded.
 * @param {string} title
 */
export function entitle(title) {
  byId('title', HTMLElement).textContent = title;
  document.title = `${title} · Wuzzy admin`;
}

/**
 * @param {Loader} load
 * @param {() => void} restart
 */
async function keepFresh(load, restart) {
  const stale = byId('stale', HTMLElement);
  for (let pause = LEAST_PAUSE_MS; ; ) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    if (document.hidden) continue;
    const began = performance.now();
    try {
      update(h('div', {}, ...(await load())));
      stale.hidden = true;
      pause = Math.max(LEAST_PAUSE_MS, PAUSE_FACTOR * (performance.now() - began));
    } catch (thrown) {
      const { status } = failure(thrown);
      stale.hidden = status === 401 || status === 404;
      if (stale.hidden) return restart();
    }
  }
}

/**
 * Replaces the parts that differ, and leaves the keyboard where it was.
 * @param {HTMLElement} fresh
 */
function update(fresh) {
  const place = [...view.querySelectorAll(FOCUSABLE)].findIndex((element) => element === document.activeElement);
  const [before, after] = [[...view.children], [...fresh.children]];
  if (before.length !== after.length) fill(view, ...after);
  else after.forEach((part, position) => part.isEqualNode(before[position] ?? null) || before[position]?.replaceWith(part));
  const focused = view.querySelectorAll(FOCUSABLE)[place];
  if (focused instanceof HTMLElement) focusOn(focused);
}

/**
 * @param {import('../shared/api.js').ApiError} error
 * @param {() => void} retry
 */
function explain(error, retry) {
  if (error.isUnknownRoute) {
    return notice('warn', 'The admin routes are switched off', 'Set ADMIN_ENABLED=true for the API, and restart it.');
  }
  if (error.status >= 400 && error.status < 500) return notice('warn', 'There is nothing to show', error.message);
  return notice('bad', 'This page could not be loaded', error.message, tryAgain(view, retry));
}

// The template's filters start as the URL has them, and its row of choices keeps them.
for (const input of document.querySelectorAll('input')) input.value = parameters.get(input.name) ?? '';
const choices = document.querySelector('nav.choices');
if (choices instanceof HTMLElement) {
  const { choice = '', default: usual } = choices.dataset;
  for (const link of choices.querySelectorAll('a')) {
    const value = link.dataset.value ?? '';
    link.href = hereWith({ [choice]: value === usual ? null : value, offset: null, before: null });
    link.ariaCurrent = value === (parameters.get(choice) || usual) ? 'true' : null;
  }
}
