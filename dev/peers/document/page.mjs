// Steps 1 to 3: parse, put streamed parts in place, and find the root.
import { html, parse } from 'parse5';
import { isBlank, lowerCase, plain } from './characters.mjs';
import {
  OPAQUE, ancestors, attribute, children, descendants, detachNode, has, insertBefore, is, isCommentNode, isElementNode,
  nodesBelow, textOf, words, wrap,
} from './tree.mjs';

/** @import { Element, Parent } from './tree.mjs' */
/** @typedef {{ url: URL, base: URL, title: string, hasMathJax: boolean, hasMain: boolean, root: Element }} Page */

const NEVER_CONTENT = words('audio canvas datalist iframe noembed noframes select style svg template title video');

/** @param {string} source @param {URL} url @returns {Page} */
export function readPage(source, url) {
  const document = parse(source, { scriptingEnabled: false });
  const elements = descendants(document);
  /** @param {string} name */
  const named = (name) => elements.filter((element) => is(element, name) && element.namespaceURI === html.NS.HTML);

  const title = plain(named('title').map(textOf)[0] ?? '');
  const baseElement = named('base').find((element) => has(element, 'href'));
  const base = (baseElement && URL.parse(attribute(baseElement, 'href') ?? '', url.href)) ?? url;
  const hasMathJax = named('script').some((script) => lowerCase(attribute(script, 'src') ?? '').includes('mathjax'));

  placeStreamedParts(elements, named('script'));
  return { url, base, title, hasMathJax, ...findRoot(document) };
}

/** @param {Element[]} elements @param {Element[]} scripts */
function placeStreamedParts(elements, scripts) {
  const byId = new Map(elements.toReversed().map((element) => [attribute(element, 'id'), element]));
  for (const call of scripts.flatMap((script) => textOf(script).split('$R').slice(1))) {
    const [, letter, first, second] = /^([CRS])\("([^"]*)","([^"]*)"/.exec(call) ?? [];
    if (!letter) continue;
    const [slot, part] = (letter === 'S' ? [second, first] : [first, second]).map((id) => byId.get(id));
    if (!part || !slot?.parentNode || !is(slot, 'template') || contains(part, slot)) continue;
    for (const node of [...part.childNodes]) {
      detachNode(node);
      insertBefore(slot.parentNode, node, slot);
    }
    if (letter !== 'S') placeholderAfter(slot).forEach(detachNode);
    detachNode(slot);
  }
}

/** @param {Element} outer @param {Element} inner */
const contains = (outer, inner) => [inner, ...ancestors(inner)].some((node) => node === outer || node.parentNode === outer);

/** What React shows until a slot's part arrives. @param {Element} slot */
function placeholderAfter(slot) {
  const siblings = slot.parentNode?.childNodes ?? [];
  const following = siblings.slice(siblings.indexOf(slot) + 1);
  let open = 1;
  for (const [at, node] of following.entries()) {
    if (!isCommentNode(node)) continue;
    if (node.data.startsWith('$')) open++;
    if (node.data === '/$' && --open === 0) return following.slice(0, at);
  }
  return [];
}

/** The root has no parent, so that nothing above it counts as an ancestor. @param {Parent} document */
function findRoot(document) {
  for (const element of descendants(document)) {
    const isProgram = is(element, 'script') && !attribute(element, 'type')?.startsWith('math/tex');
    if (isProgram || is(element, ...NEVER_CONTENT)) detachNode(element);
  }
  const body = children(document).flatMap(children).find((element) => is(element, 'body', 'frameset')) ?? wrap('body', []);
  /** @param {Element} element */
  const isMain = (element) => is(element, 'main') || attribute(element, 'role') === 'main';
  const mains = nodesBelow(body, (element) => !isMain(element) && !is(element, ...OPAQUE))
    .filter(isElementNode)
    .filter((element) => isMain(element) && !isBlank(textOf(element)));
  const hasMain = mains.length > 0;
  return { hasMain, root: wrap('div', hasMain ? mains.map((main) => wrap('div', main.childNodes)) : body.childNodes) };
}
