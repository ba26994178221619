// Step 6: find footnotes.
import { isBlank, plain } from './characters.mjs';
import { holds } from './frame.mjs';
import { HEADINGS, ancestors, attribute, children, classes, is, isTextNode, nodesBelow, prose, textOf } from './tree.mjs';

/** @import { Element } from './tree.mjs' */
/** @typedef {{ notes: Map<Element, string>, references: Map<Element, string>, labels: Set<Element> }} Footnotes */

/** @param {Element} element */
const numberOf = (element) => /^[[\](). ]*([0-9]+)[[\](). ]*$/.exec(plain(textOf(element)))?.[1];

/** @param {Element} element */
function isReference(element) {
  if (!is(element, 'a') || !attribute(element, 'href')?.startsWith('#')) return false;
  const isRaised = [element.parentNode, ...children(element)].some((near) => is(near, 'sup'));
  return (isRaised || classes(element).includes('footnote-reference')) && numberOf(element) !== undefined;
}

/** @param {Element} note @param {string} number */
function labelOf(note, number) {
  const first = nodesBelow(note).find((node) => isTextNode(node) && !isBlank(node.value));
  const above = first ? ancestors(first) : [note];
  return above.slice(0, above.indexOf(note)).findLast((element) => numberOf(element) === number);
}

/** Notes and references come with their numbers. @param {Element} root @returns {Footnotes} */
export function findFootnotes(root) {
  /** @type {Map<string | undefined, { number: string, references: Element[], note?: Element }>} */
  const byId = new Map();
  for (const element of prose(root)) {
    if (isReference(element)) {
      const id = attribute(element, 'href')?.slice(1);
      if (!byId.has(id)) byId.set(id, { number: numberOf(element) ?? '', references: [] });
      byId.get(id)?.references.push(element);
    } else if (is(element, 'li', 'aside', 'div', 'p') && !holds(element, ...HEADINGS)) {
      const footnote = byId.get(attribute(element, 'id'));
      if (footnote) footnote.note ??= element;
    }
  }

  /** @type {Footnotes} */
  const found = { notes: new Map(), references: new Map(), labels: new Set() };
  for (const { number, references, note } of byId.values()) {
    if (!note) continue;
    found.notes.set(note, number);
    for (const reference of references) found.references.set(reference, number);
    const label = labelOf(note, number);
    if (label) found.labels.add(label);
  }
  return found;
}
