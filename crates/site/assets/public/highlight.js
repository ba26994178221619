// Marks a query's words in a text. This only guides the eye: the server has already done the ranking.

import { h } from '../shared/dom.js';

const STOP_WORDS = new Set(
  'a an and are as at be by can do does for from how i if in is it my of on or that the this to was what when where which who why with you'.split(' '),
);
const UNSPACED = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}';
// One character of a script without spaces, or one word, or one part of a camelCase name.
const WORD = new RegExp(`[${UNSPACED}]|\\p{Lu}+(?!\\p{Ll})|\\p{Lu}?(?:(?![${UNSPACED}\\p{Lu}])[\\p{L}\\p{M}])+|\\p{N}+`, 'gu');

/**
 * Drops case, accents and common English endings, so that "Indexes" meets "indexing".
 * @param {string} word
 */
function root(word) {
  const plain = word.toLowerCase().normalize('NFKD').replace(/[\u0300-\u036f]/g, '');
  const singular = plain.replace(/(?<=.{2})ies$/, 'y').replace(/(?<=.{2}[^s])s$/, '');
  return singular.replace(/(?<=.{3})(ation|ment|ing|ed|e)$/, '').replace(/(?<=.{2})(.)\1$/, '$1');
}

/**
 * Returns a function that splits a text into plain and marked stretches.
 * @param {string} query
 * @returns {(text: string) => (string | HTMLElement)[]}
 */
export function highlighter(query) {
  // A name counts both in parts and whole, so that "JavaScript" also marks "javascript".
  const words = [WORD, /[\p{L}\p{N}]+/gu].flatMap((pattern) => query.match(pattern) ?? []);
  const telling = words.filter((word) => !STOP_WORDS.has(word.toLowerCase()));
  const roots = new Set((telling.length > 0 ? telling : words).map(root));

  return (text) => {
    /** @type {{start: number, end: number}[]} */
    const stretches = [];
    for (const { 0: word, index: start } of text.matchAll(WORD)) {
      if (!roots.has(root(word))) continue;
      const last = stretches.at(-1);
      if (last && /^[ _-]?$/.test(text.slice(last.end, start))) last.end = start + word.length;
      else stretches.push({ start, end: start + word.length });
    }
    const parts = stretches.flatMap(({ start, end }, position) => [
      text.slice(stretches[position - 1]?.end ?? 0, start),
      h('mark', {}, text.slice(start, end)),
    ]);
    return [...parts, text.slice(stretches.at(-1)?.end ?? 0)];
  };
}
