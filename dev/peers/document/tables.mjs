// Step 7, "Tables".
import { isBlank, smallNumber } from './characters.mjs';
import { holds } from './frame.mjs';
import { isKind } from './kinds.mjs';
import { HEADINGS, attribute, children, is, textOf } from './tree.mjs';

/** @import { Element } from './tree.mjs' */
/**
 * @typedef {object} Table
 * @property {'pipes' | 'items'} form
 * @property {Element[]} rows
 * @property {(Element | undefined)[][]} grid The cell that covers each column of each row.
 * @property {boolean} hasHeader
 */

/** @param {Element} row */
export const cellsOf = (row) => children(row).filter((child) => is(child, 'td', 'th'));

/** Nothing if the table is an ordinary block element. @param {Element} table @returns {Table | undefined} */
export function readTable(table) {
  const rows = children(table).flatMap(children).filter((row) => is(row, 'tr') && cellsOf(row).length > 0);
  const cells = rows.flatMap(cellsOf);
  const looksLikeLayout =
    rows.length < 2 || rows.every((row) => cellsOf(row).length < 2) || cells.some((cell) => holds(cell, 'table', ...HEADINGS));
  if (isKind(table, 'layout') || (looksLikeLayout && !cells.some((cell) => is(cell, 'th')))) return undefined;
  const form = cells.some((cell) => holds(cell, 'pre', 'table')) ? 'items' : 'pipes';
  if (form === 'items' && rows.length < 2) return undefined;
  const hasHeader = is(rows[0].parentNode, 'thead') || cellsOf(rows[0]).every((cell) => is(cell, 'th') || isBlank(textOf(cell)));
  return { form, rows, grid: layOut(rows), hasHeader };
}

/** @param {Element[]} rows */
function layOut(rows) {
  /** @type {Table['grid']} */
  const grid = [];
  /** @type {{ cell: Element, until: number }[]} The last cell to take each column, and the row before which it ends. */
  const spans = [];
  for (const [at, row] of rows.entries()) {
    grid.push(spans.map(({ cell, until }) => (at < until ? cell : undefined)));
    const cells = cellsOf(row);
    let column = 0;
    for (const cell of cells) {
      while (grid[at][column]) column++;
      const width = cells.length === 1 ? 1 : Math.min(smallNumber(attribute(cell, 'colspan')) || 1, 1000);
      const height = smallNumber(attribute(cell, 'rowspan')) || 1;
      for (const end = column + width; column < end; column++) {
        grid[at][column] = cell;
        spans[column] = { cell, until: at + height };
      }
    }
  }
  return grid;
}

/** Empty if there is no block. @param {Table} table @param {(cell: Element) => string} fill */
export function pipeTable({ rows, grid, hasHeader }, fill) {
  /** @type {Map<Element | undefined, string>} */
  const results = new Map(rows.flatMap(cellsOf).map((cell) => [cell, fill(cell).replaceAll('|', '\\|')]));
  const columns = [...Array(grid.reduce((widest, { length }) => Math.max(widest, length), 0)).keys()];
  const lines = grid.map((row) => columns.map((column) => results.get(row[column]) ?? ''));
  if (!lines.flat().some(Boolean)) return '';
  const [header, ...body] = hasHeader ? lines : [columns.map(() => ''), ...lines];
  return [header, columns.map(() => '---'), ...body.filter((line) => line.some(Boolean))]
    .map((line) => `| ${line.join(' | ')} |`)
    .join('\n');
}
