// Builds a crawled page's text from the steps that the API makes of its markdown.

import { h, outsideLink } from '../shared/dom.js';

/** @typedef {'close' | {open?: keyof HTMLElementTagNameMap, link?: string, numbered?: number, text?: string, marked?: string}} Step */

/** A browser can crash on elements that nest much deeper. */
const DEEPEST = 60;

/**
 * @param {Step[]} steps
 * @param {string} url The page's own, which its links start from.
 */
export function article(steps, url) {
  const root = h('article', { dir: 'auto' });
  /** @type {HTMLElement[]} */
  const open = [];
  /** The levels of the headings that the next one may lie under. @type {string[]} */
  const outline = [];

  /** @param {Exclude<Step, 'close'>} step */
  const element = ({ open: tag = 'span', link, numbered }) => {
    if (link !== undefined) return outsideLink(URL.canParse(link, url) ? new URL(link, url).href : '');
    if (numbered !== undefined) return h('ol', { start: String(numbered) });
    if (!/^h\d$/.test(tag)) return h(tag, tag === 'pre' || tag === 'table' ? { tabindex: '0' } : {});
    // The title is this page's h1, and a screen reader expects no level to be skipped.
    while ((outline.at(-1) ?? '') >= tag) outline.pop();
    return document.createElement(`h${Math.min(outline.push(tag) + 1, 6)}`);
  };

  for (const step of steps) {
    const parent = open[Math.min(open.length, DEEPEST) - 1] ?? root;
    if (step === 'close') open.pop();
    else if (step.text !== undefined) parent.append(step.text);
    else if (step.marked !== undefined) parent.append(h('mark', {}, step.marked));
    else open.push(parent.appendChild(element(step)));
  }
  for (const link of root.querySelectorAll('a:empty')) link.append(link.getAttribute('href') ?? '');
  return root;
}
