// Takes markdown's punctuation out of a passage, exactly as `wuzzy_text::plain` does when it makes a snippet.
// The lengths there are in bytes, so the strings here have one character for each byte of UTF-8.

import { utf8 } from './bytes.js';

const LONGEST_EMPHASIS = 400;
const LONGEST_LABEL = 1024;
const LINK_START = /^\]\((?:<?http|ar:\/\/|\.{0,2}\/|#|mailto:|data:)/;

/**
 * The words of `markdown` on one line, without link targets, escapes, heading marks, backticks or marks of emphasis.
 * @param {string} markdown
 */
export function plain(markdown) {
  const bytes = Array.from(utf8(markdown), (byte) => String.fromCharCode(byte)).join('');
  /** @type {string[]} */
  const text = [];
  /** @type {number[]} Where in `text` the brackets are that may yet turn out to open a link. */
  const brackets = [];
  /** @type {{start: number, length: number}[]} The marks that end the open stretches of emphasis, innermost last. */
  const closers = [];
  for (let at = 0, used; at < bytes.length; at += used) {
    const [byte, ahead] = [bytes[at], bytes.slice(at, at + 9)];
    const closer = byte === '*' || byte === '_' ? closingEmphasis(bytes, at) : null;
    const heading = (at === 0 || bytes[at - 1] === '\n') && /^#{1,6}(?=[ \t])/.exec(ahead);
    used = 1;
    if (/^\\[!-/:-@[-`{-~]/.test(ahead)) {
      text.push(ahead[1]);
      used = 2;
    } else if (closers.at(-1)?.start === at) {
      used = closers.pop()?.length ?? 1;
    } else if (closer) {
      closers.push(closer);
      used = closer.length;
    } else if (heading) {
      used = heading[0].length;
    } else if (byte === ']') {
      const [bracket, target] = [brackets.pop(), LINK_START.test(ahead) && linkTarget(bytes, at)];
      if (!target) {
        text.push(byte);
      } else if (bracket !== undefined && text.length - bracket <= LONGEST_LABEL) {
        const image = text[bracket - 1] === '!' ? 1 : 0;
        text.splice(bracket - image, image + 1);
      }
      used = target || 1;
    } else if (byte <= ' ' || ahead.startsWith('<br>')) {
      if (text.length > 0 && text.at(-1) !== ' ') text.push(' ');
      used = byte === '<' ? '<br>'.length : 1;
    } else if (byte !== '`') {
      if (byte === '[') brackets.push(text.length);
      text.push(byte);
    }
  }
  const kept = Uint8Array.from(text, (byte) => byte.charCodeAt(0));
  return new TextDecoder('utf-8', { ignoreBOM: true }).decode(kept).trimEnd();
}

/**
 * If `*`, `**` or `_` opens emphasis at `at`, finds its partner. `2**3`, `*args` and `__init__` have none.
 * @param {string} bytes
 * @param {number} at
 */
function closingEmphasis(bytes, at) {
  const mark = bytes.startsWith('**', at) ? '**' : bytes[at];
  const isOutside = (/** @type {number} */ place) => !/[a-z0-9]/i.test(bytes.charAt(place)) && bytes[place] !== mark[0];
  const isInside = (/** @type {number} */ place) => bytes.charAt(place) > ' ' && bytes[place] !== mark[0] && bytes[place] !== '\\';
  const inside = at + mark.length;
  if (!isOutside(at - 1) || !isInside(inside)) return null;
  const start = inside + bytes.slice(inside, inside + LONGEST_EMPHASIS).split('\n', 1)[0].indexOf(mark[0]);
  const closes = start > inside && bytes.startsWith(mark, start) && isInside(start - 1) && isOutside(start + mark.length);
  return closes ? { start, length: mark.length } : null;
}

/**
 * The length of the `](target)` that starts at `from`, or 0 if it does not end.
 * @param {string} bytes
 * @param {number} from
 */
function linkTarget(bytes, from) {
  for (let at = from + 2, depth = 1, isEscaped = false; at < bytes.length; at++) {
    if (bytes[at] === '\n' || bytes.startsWith('](', at)) break;
    if (!isEscaped && bytes[at] === '(') depth++;
    if (!isEscaped && bytes[at] === ')' && --depth === 0) return at + 1 - from;
    isEscaped = bytes[at] === '\\' && !isEscaped;
  }
  return 0;
}
