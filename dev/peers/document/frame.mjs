// Step 5: remove the frame, and note what each element holds.
import { isBlank, lowerCase } from './characters.mjs';
import { isKind } from './kinds.mjs';
import {
  HEADINGS, OPAQUE, attribute, children, classes, descendants, detachNode, has, is, isElementNode, isInside, isTextNode,
  nextElement, prose, textOf, words,
} from './tree.mjs';

/** @import { Element } from './tree.mjs' */

const FRAME_IDS = words(`MSearchResultsWindow MSearchSelectWindow breadcrumbs column2 footer ft gtoc hd leftnav main-nav menu
  nav nav-path navbar navigation navrow1 navrow2 package-header page-header path side-nav sidebar titlearea toc`);

/**
 * The names of the elements that each holds, and any of `a link`, `own text`, `the page heading` and `a signature`.
 * @type {WeakMap<Element, Set<string>>}
 */
const held = new WeakMap();

/** @param {Element} element @param {...string} things */
export const holds = (element, ...things) => things.some((thing) => held.get(element)?.has(thing));

/** @param {import('./page.mjs').Page} page */
export function removeFrame({ root, hasMain }) {
  const elements = prose(root);
  const pageHeading = elements.findLast((element) => is(element, 'h1'));
  const isArticle = pageHeading ? isInside(pageHeading, 'article') : elements.some((element) => is(element, 'article'));

  /** @param {Element} element */
  function judge(element) {
    if (!is(element, ...OPAQUE)) children(element).forEach(judge);
    held.set(element, holdings(element, pageHeading));
    const isKept = holds(element, 'pre', 'the page heading');
    if (isDecoration(element) || (!isKept && (isFrame(element, isArticle) || (!hasMain && isLikelyFrame(element))))) {
      detachNode(element);
    } else if (is(element, 'tr')) {
      removeLineNumbers(element);
    }
  }
  children(root).forEach(judge);
}

/** @param {Element} element @param {Element} [pageHeading] */
function holdings(element, pageHeading) {
  const things = new Set([lowerCase(element.tagName)]);
  for (const node of is(element, ...OPAQUE) ? [] : element.childNodes) {
    if (isElementNode(node)) held.get(node)?.forEach((thing) => things.add(thing));
    if (isTextNode(node) && !isBlank(node.value)) things.add('own text');
  }
  const isLink = is(element, 'a') && has(element, 'href');
  if (is(element, 'pre')) things.add('own text');
  if (isLink || is(element, ...HEADINGS)) things.delete('own text');
  if (isLink) things.add('a link');
  if (element === pageHeading) things.add('the page heading');
  if (isKind(element, 'signature')) things.add('a signature');
  return things;
}

/** @param {Element} element */
function isDecoration(element) {
  if (isKind(element, 'decoration') || (isKind(element, 'unseen') && !isInside(element, 'td', 'th'))) return true;
  if (is(element, 'button')) return !has(element, 'aria-expanded') && !has(element, 'aria-controls') && !isInside(element, 'p');
  return is(element, 'span') && classes(element).includes('lang') && is(nextElement(element), 'pre');
}

/** @param {Element} element @param {boolean} isArticle */
function isFrame(element, isArticle) {
  if (is(element, 'nav', 'search', 'dialog') || isKind(element, 'frame')) return true;
  const isNote = holds(element, 'ol') || (holds(element, 'p') && isInside(element, 'article'));
  if (is(element, 'footer') && !isNote && !isInside(element, 'blockquote', 'figure')) return true;
  if (is(element, 'p') && children(element).some((child) => has(child, 'accesskey') && has(child, 'rel'))) return true;
  const isOnlyLinks = holds(element, 'a link') && !holds(element, 'own text');
  if (!isOnlyLinks) return false;
  if (isKind(element, 'aside')) return true;
  if (is(element, 'aside')) return !isKind(element, 'admonition') && !isInside(element, 'article');
  return is(element, 'ul', 'ol') && isArticle && !isInside(element, 'article') && !holds(element, 'article');
}

/** What is frame only on a page with no main. @param {Element} element */
function isLikelyFrame(element) {
  if (isKind(element, 'likely frame')) return true;
  if (is(element, 'header')) return !isInside(element, 'article', 'section', 'aside');
  const id = attribute(element, 'id') ?? '';
  if (!is(element, 'div', 'details', 'table') || !FRAME_IDS.includes(id)) return false;
  const heading = descendants(element).find((below) => is(below, ...HEADINGS));
  return !heading || !reduced(textOf(heading)).includes(reduced(id));
}

/** @param {string} text */
const reduced = (text) => lowerCase(text).replace(/[^a-z0-9]/g, '');

/** @param {Element} row */
function removeLineNumbers(row) {
  const [first, second] = children(row);
  if (!second || !holds(second, 'pre') || !row.parentNode || children(row.parentNode).length > 1) return;
  if (/^[0-9\t\n\f\r ]*$/.test(textOf(first))) detachNode(first);
}
