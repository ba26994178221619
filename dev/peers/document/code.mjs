// Step 7, "Code".
import { longestBackticks, lowerCase, trim } from './characters.mjs';
import { holds } from './frame.mjs';
import { isKind } from './kinds.mjs';
import { BLOCKS, HEADINGS, ancestors, attribute, children, classes, descendants, has, is, isElementNode, isTextNode } from './tree.mjs';

/** @import { Element, Node } from './tree.mjs' */

/** The element's fenced blocks. @param {Element} element */
export function codeBlocks(element) {
  const codes = children(element).filter((child) => is(child, 'code'));
  if (codes.length >= 2 && codes.every(namedLanguage)) return codes.flatMap((code) => fenced(code, namedLanguage(code)));

  const above = ancestors(element).slice(0, 8);
  const stop = above.findIndex((ancestor) => holds(ancestor, 'p', ...HEADINGS));
  const language = [...codes.slice(0, 1), element, ...(stop < 0 ? above : above.slice(0, stop))].map(namedLanguage).find(Boolean);
  const isPython = language === 'default' && descendants(element).some((below) => /^(k|kn|gp)$/.test(attribute(below, 'class') ?? ''));
  return fenced(element, isPython ? 'python' : language);
}

/** @param {Element} element */
function namedLanguage(element) {
  const tokens = classes(element);
  const isHighlighted = tokens.includes('highlight') || tokens.includes('notranslate');
  const fromClasses = tokens.map((token, at) => {
    if (token === 'rust' || tokens[at - 1] === 'brush:' || tokens[at - 1] === 'sourceCode') return token;
    return (/^lang(?:uage)?-(.*)/.exec(token) ?? (isHighlighted ? /^highlight-(?:source-)?(.*)/.exec(token) : null))?.[1];
  });
  const names = [attribute(element, 'data-language'), attribute(element, 'data-lang'), ...fromClasses];
  return names.find((name) => /^[A-Za-z0-9+#._-]{1,32}$/.test(name ?? ''));
}

/** One block, or none. @param {Element} element @param {string} [language] */
function fenced(element, language = '') {
  const text = trim(gather(element));
  if (text === '') return [];
  const fence = '`'.repeat(Math.max(3, longestBackticks(text) + 1));
  return [`${fence}${language === 'default' || language === 'none' ? '' : lowerCase(language)}\n${text}\n${fence}`];
}

/** @param {Element} element */
const isLeftOut = (element) =>
  is(element, 'summary') ||
  isKind(element, 'decoration', 'unseen', 'gutter') ||
  /user-select: ?none/.test(attribute(element, 'style') ?? '');

/** @param {Element} block */
function gather(block) {
  /** @type {string[]} Never an empty one. */
  const parts = [];
  let isAfterLine = false;

  /** @param {string} text */
  function add(text) {
    const kept = (isAfterLine ? text.replace(/^\n/, '') : text).replace(/[\r\u200b]/g, '').replaceAll('\xa0', ' ');
    isAfterLine = false;
    if (kept !== '') parts.push(kept);
  }
  function endLine() {
    if (parts.at(-1)?.endsWith('\n') === false) parts.push('\n');
  }
  /** @param {Node} node @param {boolean} isInMarkedLine */
  function visit(node, isInMarkedLine) {
    if (isTextNode(node)) add(node.value);
    if (!isElementNode(node) || isLeftOut(node) || (is(node, 'button') && !isInMarkedLine)) return;
    const isMarked = isKind(node, 'code line') || has(node, 'data-line');
    if (is(node, 'br')) return add('\n');
    if (is(node, 'sup')) {
      add('^');
    } else if (isMarked || (is(node, ...BLOCKS) && !isInMarkedLine)) {
      return visitLine(node, isMarked);
    }
    for (const child of node.childNodes) visit(child, isInMarkedLine);
  }
  /** @param {Element} line @param {boolean} isMarked */
  function visitLine(line, isMarked) {
    endLine();
    isAfterLine = false;
    const before = parts.length;
    if (isMarked && classes(line).some((name) => name === 'del' || name === 'remove')) add('- ');
    for (const child of line.childNodes) visit(child, isMarked);
    if (parts.length === before) parts.push('\n');
    endLine();
    isAfterLine = true;
  }

  for (const child of block.childNodes) visit(child, false);
  return parts.join('');
}
