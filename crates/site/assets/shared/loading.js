// The states of a part of a page that waits for the API.

import { failure } from './api.js';
import { button, fill, h, notice } from './dom.js';

/** @typedef {import('./dom.js').Child} Child */

export function loading() {
  return h('p', { class: 'loading', role: 'status' }, 'Loading…');
}

/**
 * Puts the keyboard on an element, as is needed when the control that had it goes away.
 * @param {HTMLElement} element
 */
export function focusOn(element) {
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus({ preventScroll: true });
}

/**
 * A button that runs `retry`, which is to replace what is in `place`.
 * @param {HTMLElement} place
 * @param {() => unknown} retry
 */
export function tryAgain(place, retry) {
  return button('Try again', () => {
    focusOn(place);
    retry();
  });
}

/**
 * Fills `place` with what `make` gives. Until then it says that it is loading, or why it could not.
 * @param {HTMLElement} place
 * @param {string} trouble The heading of a failure.
 * @param {() => Promise<Child[]>} make
 */
export async function load(place, trouble, make) {
  fill(place, loading());
  try {
    fill(place, ...(await make()));
  } catch (error) {
    fill(place, notice('bad', trouble, failure(error).message, tryAgain(place, () => load(place, trouble, make))));
  }
}
