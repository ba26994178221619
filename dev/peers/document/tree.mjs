// What the steps need of parse5's tree.
import { defaultTreeAdapter, html } from 'parse5';
import { lowerCase } from './characters.mjs';

/** @typedef {import('parse5').DefaultTreeAdapterTypes.Element} Element */
/** @typedef {import('parse5').DefaultTreeAdapterTypes.ChildNode} Node */
/** @typedef {import('parse5').DefaultTreeAdapterTypes.ParentNode} Parent */

export const { appendChild, detachNode, insertBefore, isCommentNode, isElementNode, isTextNode } = defaultTreeAdapter;

/** @param {string} list */
export const words = (list) => list.split(/[\t\n\f\r ]+/).filter(Boolean);

export const HEADINGS = words('h1 h2 h3 h4 h5 h6');
export const OPAQUE = words('pre math svg');
export const BLOCKS = words(`address article aside blockquote caption center dd details dialog dir div dl dt fieldset
  figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr li listing main menu nav ol p plaintext pre search
  section summary table tr ul xmp`);

/** @param {Node | Parent | null | undefined} node @param {...string} names */
export const is = (node, ...names) => !!node && isElementNode(node) && names.includes(lowerCase(node.tagName));

/** @param {Element} element @param {string} name */
export const attribute = (element, name) => element.attrs.find((each) => each.name === name && !each.prefix)?.value;

/** @param {Element} element @param {string} name */
export const has = (element, name) => attribute(element, name) !== undefined;

/** @param {Element} element */
export const classes = (element) => words(attribute(element, 'class') ?? '');

/** The child elements. @param {Parent} parent */
export const children = (parent) => parent.childNodes.filter(isElementNode);

/** @param {Element} element @returns {Element | undefined} */
export function nextElement(element) {
  const siblings = element.parentNode?.childNodes ?? [];
  return siblings.slice(siblings.indexOf(element) + 1).find(isElementNode);
}

/**
 * The nodes below a parent, in document order.
 * @param {Parent} parent
 * @param {(element: Element) => boolean} enters Whether to look inside an element.
 * @param {Node[]} found
 */
export function nodesBelow(parent, enters = () => true, found = []) {
  for (const node of parent.childNodes) {
    found.push(node);
    if (isElementNode(node) && enters(node)) nodesBelow(node, enters, found);
  }
  return found;
}

/** @param {Parent} parent */
export const descendants = (parent) => nodesBelow(parent).filter(isElementNode);

/** The elements in prose below a parent. @param {Parent} parent */
export const prose = (parent) => nodesBelow(parent, (element) => !is(element, ...OPAQUE)).filter(isElementNode);

/** Nearest first, and without the top of the tree: the document, or from step 3 on the root. @param {Node} node */
export function ancestors(node) {
  const found = [];
  for (let above = node.parentNode; above && isElementNode(above) && above.parentNode; above = above.parentNode) found.push(above);
  return found;
}

/** @param {Node} node @param {...string} names */
export const isInside = (node, ...names) => ancestors(node).some((above) => is(above, ...names));

/** @param {Parent} parent */
export const textOf = (parent) => nodesBelow(parent).filter(isTextNode).map(({ value }) => value).join('');

/** A new element, to which the nodes are moved. @param {string} name @param {Node[]} nodes */
export function wrap(name, nodes) {
  const element = defaultTreeAdapter.createElement(name, html.NS.HTML, []);
  for (const node of [...nodes]) {
    detachNode(node);
    appendChild(element, node);
  }
  return element;
}
