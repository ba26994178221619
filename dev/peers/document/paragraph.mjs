// Step 8: write a paragraph's pieces as markdown.
import { longestBackticks } from './characters.mjs';

/**
 * A layer that is not set is undefined. A link is an object, so that two links to one destination differ.
 * @typedef {{ struck?: true, emphasis?: '**' | '*', link?: { destination: string }, script?: 'sup' | 'sub', code?: true }} Style
 * @typedef {{ type: 'text' | 'markup' | 'space' | 'break', text: string, style: Style }} Piece
 * @typedef {'paragraph' | 'heading' | 'cell'} Place
 */

/** Outermost first. */
const LAYERS = /** @type {const} */ (['struck', 'emphasis', 'link', 'script', 'code']);
const PUNCTUATION = /[!-/:-@[-`{-~]/;
const BESIDE_EMPHASIS = /[ -/:-@[-`{-~\u2010-\u2027]/;
const DELIMITER = /\*+|_+|~+|`+/g;

/** @param {Piece[]} pieces @param {Place} place */
export function writeParagraph(pieces, place) {
  const runs = joinRuns(dropLooseEmphasis(resolveSpaces(pieces)));
  const counts = countDelimiters(runs);
  const lines = groups(runs, (a, b) => (a.type === 'break') === (b.type === 'break'))
    .filter(([first]) => first.type !== 'break')
    .map((line) => {
      const written = writeLayer('', line, 0, counts);
      const startsBare = line[0].type === 'text' && sameStyle(line[0].style, {});
      return place === 'paragraph' && startsBare ? escapeLineStart(written) : written;
    });
  const text = lines.join(place === 'cell' ? '<br>' : '  \n');
  return place === 'heading' ? text.replace(/(?<=^| )#+$/, '\\$&') : text;
}

/** The text and markup alone, as a title has them. @param {Piece[]} pieces */
export const bareText = (pieces) => resolveSpaces(pieces).map(({ text }) => text).join('');

/**
 * Splits a list into the longest sequences of neighbours that belong together.
 * @param {Piece[]} pieces
 * @param {(a: Piece, b: Piece) => boolean} together
 */
function groups(pieces, together) {
  /** @type {Piece[][]} */
  const found = [];
  for (const [at, piece] of pieces.entries()) {
    if (at > 0 && together(pieces[at - 1], piece)) found[found.length - 1].push(piece);
    else found.push([piece]);
  }
  return found;
}

/** @param {Style} a @param {Style} b */
const sameStyle = (a, b) => LAYERS.every((layer) => a[layer] === b[layer]);

/** @param {Piece} piece */
const isGap = ({ type }) => type === 'space' || type === 'break';

/** 8.1. @param {Piece[]} pieces @returns {Piece[]} */
function resolveSpaces(pieces) {
  return groups(pieces, (a, b) => isGap(a) && isGap(b)).flatMap((group, at, all) => {
    if (!isGap(group[0])) return group;
    if (at === 0 || at === all.length - 1) return [];
    if (group.some(({ type }) => type === 'break')) return [{ type: 'break', text: ' ', style: {} }];
    const styles = [...all[at - 1], ...group, ...all[at + 1]].map(({ style }) => style);
    const differs = LAYERS.findIndex((layer) => styles.some((style) => style[layer] !== styles[0][layer]));
    const shared = differs < 0 ? LAYERS : LAYERS.slice(0, differs);
    return [{ type: 'text', text: ' ', style: Object.fromEntries(shared.map((layer) => [layer, styles[0][layer]])) }];
  });
}

/** 8.2. @param {Piece[]} pieces */
function dropLooseEmphasis(pieces) {
  /** @param {Piece | undefined} piece @param {0 | -1} nearest */
  const allows = (piece, nearest) => !piece || (!piece.style.emphasis && BESIDE_EMPHASIS.test(piece.text.at(nearest) ?? ''));
  return groups(pieces, (a, b) => a.style.emphasis === b.style.emphasis && a.style.struck === b.style.struck).flatMap(
    (group, at, all) => {
      if (allows(all[at - 1]?.at(-1), -1) && allows(all[at + 1]?.[0], 0)) return group;
      return group.map((piece) => ({ ...piece, style: { ...piece.style, emphasis: undefined } }));
    },
  );
}

/** 8.3. @param {Piece[]} pieces */
function joinRuns(pieces) {
  return groups(pieces, (a, b) => a.type === b.type && sameStyle(a.style, b.style)).map((run) => ({
    ...run[0],
    text: run.map(({ text }) => text).join(''),
  }));
}

/** @param {string} text */
function liveDelimiters(text) {
  return [...text.matchAll(DELIMITER)].filter(({ 0: delimiter, index }) => {
    const sides = (text[index - 1] ?? '') + (text[index + delimiter.length] ?? '');
    return delimiter[0] === '`' || !(sides === '  ' || (delimiter[0] === '_' && /^[A-Za-z0-9]{2}$/.test(sides)));
  });
}

/** 8.4. @param {Piece[]} runs */
function countDelimiters(runs) {
  /** @type {Record<string, number>} */
  const counts = { '*': 0, _: 0, '~': 0, '`': 0 };
  for (const { type, text, style } of runs) {
    if (type === 'text' && !style.code) for (const [delimiter] of liveDelimiters(text)) counts[delimiter[0]]++;
    if (style.struck) counts['~']++;
    if (style.emphasis) counts['*']++;
    if (style.code) counts['`']++;
  }
  return counts;
}

/**
 * 8.5. Adds runs, which agree on the layers outside `depth`, to the line so far.
 * @param {string} line
 * @param {Piece[]} runs
 * @param {number} depth
 * @param {Record<string, number>} counts
 * @returns {string}
 */
function writeLayer(line, runs, depth, counts) {
  const layer = LAYERS[depth];
  if (layer === 'code') return runs.reduce((soFar, run) => soFar + writeRun(soFar, run, counts), line);
  for (const group of groups(runs, (a, b) => a.style[layer] === b.style[layer])) {
    const { struck, emphasis, link, script } = group[0].style;
    let [open, close] = ['', ''];
    if (layer === 'struck' && struck) [open, close] = ['~~', '~~'];
    if (layer === 'emphasis' && emphasis) [open, close] = [emphasis, emphasis];
    if (layer === 'script' && script) [open, close] = [`<${script}>`, `</${script}>`];
    if (layer === 'link' && link) {
      if (group.length === 1 && group[0].text === link.destination && !link.destination.startsWith('#')) {
        line += `<${link.destination}>`;
        continue;
      }
      if (line.endsWith('!')) line = `${line.slice(0, -1)}\\!`;
      [open, close] = ['[', `](${link.destination})`];
    }
    line = writeLayer(line + open, group, depth + 1, counts) + close;
  }
  return line;
}

/** @param {string} line @param {Piece} run @param {Record<string, number>} counts */
function writeRun(line, { type, text, style }, counts) {
  if (type === 'markup') return text;
  if (style.code) {
    const backticks = '`'.repeat(longestBackticks(text) + 1);
    const padding = /^`|`$/.test(text) ? ' ' : '';
    return backticks + padding + text + padding + backticks;
  }
  const live = new Set(liveDelimiters(text).map(({ index }) => index));
  return text.replace(/\*+|_+|~+|`+|[\\<&([\]]/g, (found, at) => {
    const rest = text.slice(at + 1);
    const needsBackslash =
      (live.has(at) && counts[found[0]] >= 2) ||
      (found === '\\' && (rest === '' || PUNCTUATION.test(rest[0]))) ||
      (found === '<' && /^[A-Za-z/!?]/.test(rest)) ||
      (found === '&' && /^#?[A-Za-z0-9]+;/.test(rest)) ||
      (found === '(' && (at === 0 ? line.endsWith(']') : text[at - 1] === ']')) ||
      ((found === '[' || found === ']') && style.link);
    return needsBackslash ? found.replace(/./g, '\\$&') : found;
  });
}

/** 8.6. @param {string} line */
function escapeLineStart(line) {
  if (/^[0-9]{1,9}[.)]( |$)/.test(line)) return line.replace(/[.)]/, '\\$&');
  const startsBlock = /^((#{1,6}|[-+*])( |$)|>|```|~~~)/.test(line);
  const definesLink = line.startsWith('[') && line.includes(']:');
  const isRule = /^[-=_*|: ]*$/.test(line) && /[-=_*]/.test(line);
  return startsBlock || definesLink || isRule ? `\\${line}` : line;
}
