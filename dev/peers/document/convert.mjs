// Step 7: walk the root, and give each element the first row of the table that fits.
import { footnote, item, quote } from './blocks.mjs';
import { isBlank, lowerCase, plain, smallNumber } from './characters.mjs';
import { codeBlocks } from './code.mjs';
import { formula, formulaMarkup, formulaOf } from './formulas.mjs';
import { holds } from './frame.mjs';
import { isKind, isKindInProse } from './kinds.mjs';
import { anchorName, destinationOf, isPermalink, ownName } from './links.mjs';
import { bareText, writeParagraph } from './paragraph.mjs';
import { cellsOf, pipeTable, readTable } from './tables.mjs';
import { BLOCKS, HEADINGS, attribute, children, classes, has, is, isElementNode, isTextNode, textOf } from './tree.mjs';
import { Writer } from './writer.mjs';

/** @import { Container } from './blocks.mjs' */
/** @import { Footnotes } from './footnotes.mjs' */
/** @import { Page } from './page.mjs' */
/** @import { Style } from './paragraph.mjs' */
/** @import { Element } from './tree.mjs' */

const SEVERITIES = new Map([['danger', '**Danger**'], ['warning', '**Warning**'], ['caution', '**Caution**']]);

/** @param {Page} page @param {Footnotes} footnotes */
export function convert(page, footnotes) {
  const walk = new Walk(page, footnotes);
  walk.children(page.root, {});
  walk.out.endParagraph();
  return { blocks: walk.out.blocks, firstHeading: walk.firstHeading };
}

class Walk {
  out = new Writer();
  /** @type {string | undefined} */
  firstHeading;
  /** @type {{ isOrdered: boolean, start: number, count: number }[]} The lists that the walk is inside. */
  lists = [];
  /** @type {Set<Element>} The rows that are items. */
  itemRows = new Set();
  /** @type {Map<Element, string>} Their cells, each with its caption or an empty string. */
  itemCells = new Map();

  /** @param {Page} page @param {Footnotes} footnotes */
  constructor(page, footnotes) {
    this.page = page;
    this.footnotes = footnotes;
  }

  /** @param {Element} element @param {Style} style */
  children(element, style) {
    for (const node of element.childNodes) {
      if (isTextNode(node)) this.textNode(node.value, style);
      if (isElementNode(node)) this.element(node, style);
    }
  }

  /** @param {string} text @param {Style} style */
  textNode(text, style) {
    while (this.page.hasMathJax && !style.code) {
      const open = text.search(/\\[([]/);
      const display = text[open + 1] === '[';
      const close = text.indexOf(display ? '\\]' : '\\)', open + 2);
      if (open < 0 || close < 0) break;
      this.out.text(text.slice(0, open), style);
      this.formula(formula(text.slice(open + 2, close), display), style);
      text = text.slice(close + 2);
    }
    this.out.text(text, style);
  }

  /** @param {import('./formulas.mjs').Formula | undefined} found @param {Style} style */
  formula(found, style) {
    if (!found) return;
    if (found.display) this.out.edge(style);
    this.out.markup(formulaMarkup(found), style);
    if (found.display) this.out.edge(style);
  }

  /** The table's rows down to "any other block element". @param {Element} element @param {Style} style @returns {void} */
  element(element, style) {
    const { out } = this;
    const { labels, references, notes } = this.footnotes;
    const inBlocks = out.mode === 'blocks';
    out.lastName = ownName(element) ?? out.lastName;

    if (labels.has(element) || isPermalink(element)) return;
    if (references.has(element)) return out.markup(`[^${references.get(element)}]`, { ...style, script: undefined });
    const found = formulaOf(element);
    if (found || is(element, 'math', 'script')) return this.formula(found, style);
    if (inBlocks) {
      if (isCodeBlock(element, out.hasContent)) return this.code(element);
      if (is(element, ...HEADINGS)) return this.heading(element);
      if (isTerm(element)) return this.term(element);
      if (is(element, 'table')) return this.table(element, style);
      if (this.itemRows.has(element)) return this.container(item('- '), element, style);
      if (this.itemCells.has(element)) return this.itemCell(element, style);
    }
    if (is(element, 'td', 'th', 'button', 'label')) return this.spaced(element, style);
    const number = notes.get(element);
    if (inBlocks && number) return this.container(footnote(number), element, style);
    if (is(element, 'ul', 'ol', 'menu', 'dir')) return this.list(element, style);
    if (is(element, 'li') && out.mode !== 'line' && (this.lists.at(-1)?.isOrdered || !holds(element, ...HEADINGS))) {
      return this.listItem(element, style);
    }
    if (inBlocks && isQuote(element)) return this.container(quote(), element, style);
    if (is(element, ...BLOCKS)) return this.block(element, is(element, 'summary') ? this.emphasised(style, '**') : style);
    this.inline(element, style);
  }

  /** The rows from `br` on. @param {Element} element @param {Style} style */
  inline(element, style) {
    const { out } = this;
    if (is(element, 'br')) return out.br(style);
    if (is(element, 'img')) return this.image(element, style);
    const isTask = is(element, 'input') && attribute(element, 'type') === 'checkbox' && has(element, 'disabled');
    if (isTask && this.lists.length > 0 && !out.hasContent) {
      out.markup(has(element, 'checked') ? '[x]' : '[ ]', style);
      return out.space(style);
    }
    if (!style.code && is(element, 'span') && isKindInProse(element, 'box')) {
      return this.spaced(element, classes(element).includes('classifier') ? { ...style, code: true } : style);
    }
    if (is(element, 'q')) out.text('"', style);
    if (is(element, 'sup') && style.code) out.text('^', style);
    this.children(element, is(element, 'q') ? style : this.styleInside(element, style));
    if (is(element, 'q')) out.text('"', style);
  }

  /** @param {Element} element @param {Style} style @returns {Style} */
  styleInside(element, style) {
    const parent = element.parentNode;
    if (is(element, 'a') && (!style.code || (is(parent, 'code') && parent?.childNodes.length === 1))) {
      const destination = this.out.mode !== 'line' && destinationOf(attribute(element, 'href'), this.page);
      return destination ? { ...style, link: { destination } } : style;
    }
    if (style.code) return style;
    if (is(element, 'code', 'kbd', 'samp', 'tt')) return { ...style, code: true };
    if (is(element, 'b', 'strong')) return this.emphasised(style, '**');
    if (is(element, 'i', 'em', 'var')) return this.emphasised(style, '*');
    if (is(element, 'del', 's', 'strike')) return { ...style, struck: true };
    if (is(element, 'sup', 'sub')) return { ...style, script: is(element, 'sup') ? 'sup' : 'sub' };
    return style;
  }

  /** @param {Style} style @param {Style['emphasis']} emphasis @returns {Style} */
  emphasised(style, emphasis) {
    return this.out.mode === 'line' || style.emphasis || style.link || style.script || style.code ? style : { ...style, emphasis };
  }

  /** @param {Element} element @param {Style} style */
  spaced(element, style) {
    this.out.space(style);
    this.children(element, style);
    this.out.space(style);
  }

  /** @param {Element} element @param {Style} style */
  block(element, style) {
    this.out.edge(style);
    this.children(element, style);
    this.out.edge(style);
  }

  /** @param {Container} container @param {Element} element @param {Style} style */
  container(container, element, style) {
    this.out.container(container, () => {
      this.out.block(severityOf(element));
      this.children(element, style);
    });
  }

  /** @param {'line' | 'cell'} mode @param {Element} element @param {Style} style */
  fillLine(mode, element, style = {}) {
    return this.out.fillLine(mode, () => this.children(element, style));
  }

  /** @param {Element} element */
  code(element) {
    this.out.endParagraph();
    for (const block of codeBlocks(element)) this.out.block(block);
  }

  /** @param {Element} element */
  heading(element) {
    this.out.endParagraph();
    const anchor = anchorName(element, this.out.lastName);
    const pieces = this.fillLine('line', element);
    const text = writeParagraph(pieces, 'heading');
    if (text === '') return;
    this.firstHeading ??= bareText(pieces);
    this.out.block(`${'#'.repeat(Number(element.tagName[1]))} ${text}`, anchor);
  }

  /** @param {Element} element */
  term(element) {
    this.out.endParagraph();
    const anchor = anchorName(element, this.out.lastName);
    const pieces = this.fillLine('line', element, holds(element, 'a signature') ? { code: true } : { emphasis: '**' });
    this.out.block(writeParagraph(pieces, 'paragraph'), anchor);
  }

  /** @param {Element} element @param {Style} style */
  table(element, style) {
    const table = readTable(element);
    if (table?.form === 'pipes') {
      this.out.endParagraph();
      for (const caption of children(element).filter((child) => is(child, 'caption'))) {
        this.out.block(writeParagraph(this.fillLine('line', caption), 'paragraph'));
      }
      return this.out.block(pipeTable(table, (cell) => writeParagraph(this.fillLine('cell', cell), 'cell')));
    }
    table?.rows.forEach((row, at) => {
      if (at === 0 && table.hasHeader) return;
      this.itemRows.add(row);
      for (const cell of cellsOf(row)) {
        const header = table.hasHeader && table.grid[0][table.grid[at].indexOf(cell)];
        this.itemCells.set(cell, header && !isBlank(textOf(cell)) ? plain(textOf(header)) : '');
      }
    });
    this.block(element, style);
  }

  /** @param {Element} cell @param {Style} style */
  itemCell(cell, style) {
    const caption = this.itemCells.get(cell);
    if (caption) this.out.captioned(`${caption}:`, { emphasis: '**' }, style, () => this.children(cell, style));
    else this.block(cell, style);
  }

  /** @param {Element} element @param {Style} style */
  list(element, style) {
    this.lists.push({ isOrdered: is(element, 'ol'), start: smallNumber(attribute(element, 'start')) ?? 1, count: 0 });
    this.block(element, style);
    this.lists.pop();
  }

  /** @param {Element} element @param {Style} style */
  listItem(element, style) {
    const list = this.lists.at(-1);
    const marker = list?.isOrdered ? `${list.start + list.count++}.` : '-';
    if (this.out.mode === 'cell') return this.out.captioned(marker, {}, style, () => this.children(element, style));
    this.container(item(`${marker} `, list?.isOrdered && list.count === 1 && list.start !== 1), element, style);
  }

  /** @param {Element} element @param {Style} style */
  image(element, style) {
    const alt = plain(attribute(element, 'alt') ?? '');
    if (style.code || alt === '') return this.out.text(alt, style);
    const source = destinationOf(attribute(element, 'src') || undefined, this.page) ?? '';
    this.out.markup(`![${alt.replace(/[\\[\]`<]/g, '\\$&')}](${source})`, style);
  }
}

/** @param {Element} element @param {boolean} isMidParagraph */
function isCodeBlock(element, isMidParagraph) {
  if (is(element, 'div', 'table')) return isKind(element, 'code block') && !holds(element, 'pre', 'p', ...HEADINGS);
  if (is(element, 'code')) return holds(element, 'br', 'div') && !holds(element, 'pre') && !isMidParagraph;
  return is(element, 'pre', 'listing', 'xmp', 'plaintext', 'textarea');
}

/** @param {Element} element */
const isTerm = (element) =>
  (is(element, 'dt') || (is(element, 'div', 'table') && isKind(element, 'signature'))) && !holds(element, 'pre', ...HEADINGS);

/** @param {Element} element */
const isQuote = (element) =>
  (is(element, 'aside') && !classes(element).includes('footnote-list')) ||
  (is(element, 'blockquote') && !holds(element, 'pre', 'table')) ||
  (is(element, 'blockquote', 'div', 'p', 'details') && isKind(element, 'admonition'));

/** The block that a container starts with, or an empty string. @param {Element} element */
function severityOf(element) {
  if (!isKind(element, 'admonition')) return '';
  const word = classes(element).map((name) => name.slice(name.lastIndexOf('-') + 1)).find((end) => SEVERITIES.has(end));
  const text = textOf(element);
  return word && !isBlank(text) && !lowerCase(text).includes(word) ? (SEVERITIES.get(word) ?? '') : '';
}
