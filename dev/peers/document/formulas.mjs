// Step 7, "Formulas".
import { isBlank, plain } from './characters.mjs';
import { isKindInProse } from './kinds.mjs';
import { attribute, classes, descendants, is, isElementNode, isTextNode, textOf } from './tree.mjs';

/** @import { Element } from './tree.mjs' */
/** @typedef {{ tex: string, display: boolean }} Formula */

const DELIMITERS = [
  { open: '\\(', close: '\\)', display: false },
  { open: '\\[', close: '\\]', display: true },
  { open: '$$', close: '$$', display: true },
  { open: '$', close: '$', display: false },
];

/**
 * What comes before the first child element, the second and each later one, and at the end.
 * @type {Map<string, string[]>}
 */
const MATHML = new Map([
  ['mfrac', ['\\frac{', '}{', '', '}']],
  ['msqrt', ['\\sqrt{', '', '', '}']],
  ['mroot', ['{', '}^{1/', '', '}']],
  ['msup', ['', '^{', '', '}']],
  ['mover', ['', '^{', '', '}']],
  ['msub', ['', '_{', '', '}']],
  ['munder', ['', '_{', '', '}']],
  ['msubsup', ['', '_{', '}^{', '}']],
  ['munderover', ['', '_{', '}^{', '}']],
  ['mtable', ['\\begin{matrix}', ' \\\\ ', ' \\\\ ', '\\end{matrix}']],
  ['mtr', ['', ' & ', ' & ', '']],
]);

/** @param {string} tex @param {boolean} display @returns {Formula | undefined} */
export const formula = (tex, display) => (isBlank(tex) ? undefined : { tex: plain(tex), display });

/** @param {Formula} formula */
export function formulaMarkup({ tex, display }) {
  const dollars = display ? '$$' : '$';
  return dollars + tex.replace(/< ?/g, '< ') + dollars;
}

/** @param {Element} element @returns {Formula | undefined} */
export function formulaOf(element) {
  if (is(element, 'math')) {
    const annotation = descendants(element).find((below) => attribute(below, 'encoding') === 'application/x-tex');
    const tex = annotation ? textOf(annotation) : attribute(element, 'alttext') || fromMathMl(element);
    return formula(tex, attribute(element, 'display') === 'block');
  }
  if (is(element, 'script')) return formula(textOf(element), !!attribute(element, 'type')?.includes('display'));
  if (!is(element, 'mjx-container') && !isKindInProse(element, 'formula')) return undefined;
  if (is(element, 'img')) {
    const alt = attribute(element, 'alt') ?? '';
    return delimited(plain(alt)) ?? formula(alt, false);
  }
  const math = descendants(element).find((below) => is(below, 'math'));
  if (!math) return delimited(plain(textOf(element)));
  return is(element, 'mjx-container') || classes(element).includes('katex') ? formulaOf(math) : undefined;
}

/** @param {string} text */
function delimited(text) {
  if (text.startsWith('\\begin{')) return formula(text, true);
  return DELIMITERS.filter(({ open, close }) => text.startsWith(open) && text.endsWith(close))
    .map(({ open, close, display }) => formula(text.slice(open.length, -close.length), display))
    .find(Boolean);
}

/** @param {Element} element @returns {string} */
function fromMathMl(element) {
  const parts = MATHML.get(element.tagName) ?? ['', '', '', ''];
  let tex = '';
  let seen = 0;
  for (const node of element.childNodes) {
    if (isTextNode(node)) tex += node.value;
    if (isElementNode(node) && !node.tagName.startsWith('annotation')) tex += parts[Math.min(seen++, 2)] + fromMathMl(node);
  }
  return tex + parts[3];
}
