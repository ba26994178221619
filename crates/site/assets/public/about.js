// Puts this server's own terms into a static page: `data-about` names a value, and `data-if` a condition.

import { call } from '../shared/api.js';
import { fill, h, outsideLink } from '../shared/dom.js';

/**
 * @typedef {object} About
 * @property {{searchPrice: string, pagePrice: string, network: string, payTo: string} | null} meter
 * @property {string} userAgent
 * @property {number} hostIntervalMs
 * @property {string | null} contact
 */

/** @param {Record<string, Node | string | boolean | null>} values */
function apply(values) {
  for (const element of document.querySelectorAll('[data-about], [data-if]')) {
    if (!(element instanceof HTMLElement)) continue;
    const value = values[element.dataset.about ?? ''];
    if (typeof value === 'string') fill(element, value);
    else if (value instanceof Node) fill(element, value.cloneNode(true));
    if (values[element.dataset.if ?? '']) element.hidden = false;
  }
}

/** @param {string} contact */
function contactLink(contact) {
  const email = /^(?:mailto:)?([^\s@:/]+@[^\s@/]+)$/.exec(contact)?.[1];
  return email ? h('a', { href: `mailto:${email}` }, email) : outsideLink(contact, contact);
}

apply({ url: `${location.origin}/api` });

// The page is complete without these, so a failure leaves it as it is.
/** @type {About | null} */
const about = await call('/about').catch(() => null);
if (about) {
  apply({
    ...about.meter,
    metered: about.meter !== null,
    unmetered: about.meter === null,
    userAgent: about.userAgent,
    hostInterval: about.hostIntervalMs > 0 && `${about.hostIntervalMs} ms`,
    contact: about.contact && contactLink(about.contact),
  });
}
