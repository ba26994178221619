// The procedure's words for characters. JavaScript's own \s, trim() and toLowerCase() mean other things.

const SPACES = /[\0- \x7f-\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]+/g;
const INVISIBLE = /[\xad\u200b\u2060\ufeff]/g;

/** Removes invisible characters, and makes each run of space characters one U+0020. @param {string} text */
export const collapse = (text) => text.replace(INVISIBLE, '').replace(SPACES, ' ');

/** @param {string} text */
export const plain = (text) => collapse(text).replace(/^ | $/g, '');

/** @param {string} text */
export const isBlank = (text) => plain(text) === '';

/** @param {string} text */
export const lowerCase = (text) => text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());

/** Removes leading empty lines and trailing white space, but keeps the first line's indent. @param {string} text */
export const trim = (text) => text.replace(/^[ \t\n]*\n/, '').replace(/(?<![ \t\n])[ \t\n]+$/, '');

/** @param {string | undefined} value */
export const smallNumber = (value) => (/^[0-9]{1,8}$/.test(value ?? '') ? Number(value) : undefined);

/** The length of the longest sequence of backticks. @param {string} text */
export const longestBackticks = (text) => (text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 0);
