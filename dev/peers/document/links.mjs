// Step 7, "Links", and the names that links can point at.
import { collapse } from './characters.mjs';
import { attribute, descendants, is, textOf } from './tree.mjs';

/** @import { Element } from './tree.mjs' */

const UNFOLLOWABLE = ['about:', 'blob:', 'data:', 'javascript:', 'vbscript:'];
const PERMALINK_TEXT = /^(?:[ #¶§🔗⚓◆↩↑\ue000-\uf8ff]|\ufe0e|\ufe0f)*$/u;

/** @param {string | undefined} value @param {import('./page.mjs').Page} page */
export function destinationOf(value, { url, base }) {
  const resolved = value === undefined ? null : resolve(value, base);
  if (!resolved || UNFOLLOWABLE.includes(resolved.protocol)) return undefined;
  const { href } = resolved;
  const hash = href.indexOf('#');
  const destination = hash >= 0 && href.slice(0, hash) === url.href.split('#')[0] ? href.slice(hash) : href;
  const unsafe = isBalanced(destination) ? /[ <>\\]/g : /[ <>\\()]/g;
  return destination.replace(unsafe, (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`);
}

/** @param {string} value @param {URL} base */
function resolve(value, base) {
  // Against a base such as `mailto:a`, the standard resolves only a bare fragment. Node resolves anything with a `#`.
  const isOpaque = !base.href.startsWith(`${base.protocol}/`);
  return isOpaque && !/^[\0- ]*#/.test(value) ? URL.parse(value) : URL.parse(value, base.href);
}

/** @param {string} text */
function isBalanced(text) {
  let open = 0;
  for (const character of text) {
    if (character === '(') open++;
    if (character === ')' && --open < 0) return false;
  }
  return open === 0;
}

/** @param {Element} element */
export const isPermalink = (element) =>
  is(element, 'a') &&
  !!attribute(element, 'href')?.includes('#') &&
  !descendants(element).some((below) => is(below, 'code', 'img')) &&
  PERMALINK_TEXT.test(collapse(textOf(element)));

/** @param {Element} element */
export const ownName = (element) => attribute(element, 'id') || (is(element, 'a') && attribute(element, 'name')) || undefined;

/** The name of a heading's or term's anchor. @param {Element} element @param {string} [nameBefore] */
export function anchorName(element, nameBefore) {
  const below = descendants(element);
  const fragments = below.filter(isPermalink).map((link) => attribute(link, 'href')?.replace(/^[^#]*#/, ''));
  const name = [ownName(element), ...fragments, ...below.map(ownName), nameBefore].find(Boolean);
  const encoded = name?.replace(/[^!-~]|["<>`]/gu, encodeURIComponent);
  return encoded && encoded.length <= 400 ? encoded : undefined;
}
