// Puts this server's own terms into a static page: `data-about` names a value, and `data-if` a condition.

import { call } from '../shared/api.js';
import { byId, fill, h, outsideLink } from '../shared/dom.js';
import { load } from '../shared/loading.js';

/**
 * @typedef {object} About
 * @property {{searchPrice: string, pagePrice: string, network: string, payTo: string} | null} meter
 * @property {string} userAgent
 * @property {number} hostIntervalMs
 * @property {string | null} contact
 * @property {string | null} attester
 * @property {number} pages In the global index.
 * @property {number} indexing
 * @property {boolean} manual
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

/**
 * A way to reach the operator. The crawler's contact is often this site's own bot page, which is none.
 * @param {string} contact
 */
function contactLink(contact) {
  const email = /^(?:mailto:)?([^\s@:/]+@[^\s@/]+)$/.exec(contact)?.[1];
  if (email) return h('a', { href: `mailto:${email}` }, email);
  const botHost = /^(?:https?:\/\/)?(?:www\.)?([^/]+)\/bot\/?(?:index\.html)?(?:[?#]|$)/i.exec(contact)?.[1];
  return botHost?.toLowerCase() !== location.host.replace(/^www\./, '') && outsideLink(contact, contact);
}

load(byId('terms', HTMLElement), 'This server’s own terms could not be loaded', async () => {
  /** @type {About} */
  const about = await call('/about');
  apply({
    ...about.meter,
    loaded: true,
    url: `${location.origin}/api`,
    metered: about.meter !== null,
    unmetered: about.meter === null,
    attester: about.attester,
    noAttester: about.attester === null,
    userAgent: about.userAgent,
    hostInterval: about.hostIntervalMs > 0 && `${about.hostIntervalMs} ms`,
    contact: about.contact && contactLink(about.contact),
  });
  return [];
});
