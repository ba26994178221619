// From the body's bytes to text: "Decode" and "The declared charset".
import { isUtf8 } from 'node:buffer';
// Node's own TextDecoder departs from the Encoding standard for Big5, EUC-JP, EUC-KR and Shift_JIS.
import { legacyHookDecode, normalizeEncoding } from '@exodus/bytes/encoding.js';
import { Tokenizer, TokenizerMode } from 'parse5';
import { lowerCase } from './characters.mjs';

const CHARSET = /charset[\t\n\f\r ]*=[\t\n\f\r ]*(?:"([^"]*)"|'([^']*)'|([^;\t\n\f\r ]*))/i;
const TEXT_ELEMENTS = new Map([
  ['script', TokenizerMode.SCRIPT_DATA],
  ['style', TokenizerMode.RAWTEXT],
  ['textarea', TokenizerMode.RCDATA],
  ['title', TokenizerMode.RCDATA],
]);

/** The encoding that a label means, if it is known. @param {string} [label] */
function encodingOf(label = '') {
  const encoding = normalizeEncoding(label) ?? undefined;
  return encoding === 'replacement' ? 'utf-8' : encoding;
}

/** @param {string} [value] */
function encodingIn(value = '') {
  const [, double, single, bare] = CHARSET.exec(value) ?? [];
  return encodingOf(double ?? single ?? bare);
}

/** @param {Buffer} body */
function metaEncoding(body) {
  /** @type {string | undefined} */
  let found;
  const ignore = () => {};
  const tokenizer = new Tokenizer(
    {},
    {
      onStartTag({ tagName, attrs }) {
        tokenizer.state = TEXT_ELEMENTS.get(tagName) ?? tokenizer.state;
        if (tagName !== 'meta') return;
        const meta = Object.fromEntries(attrs.map(({ name, value }) => [name, value]));
        found ??= encodingOf(meta.charset);
        if (lowerCase(meta['http-equiv'] ?? '') === 'content-type') found ??= encodingIn(meta.content);
      },
      onEndTag: ignore,
      onComment: ignore,
      onDoctype: ignore,
      onCharacter: ignore,
      onNullCharacter: ignore,
      onWhitespaceCharacter: ignore,
      onEof: ignore,
    },
  );
  tokenizer.write(body.toString('latin1'), true);
  if (found?.startsWith('utf-16')) return 'utf-8';
  return found === 'x-user-defined' ? 'windows-1252' : found;
}

/**
 * @param {Buffer} body
 * @param {string} format
 * @param {string} [contentType]
 */
export function decode(body, format, contentType) {
  if (isUtf8(body) && !body.includes(0x00) && !body.includes(0x1b)) return legacyHookDecode(body, 'utf-8');
  const declared = encodingIn(contentType) ?? (format === 'html' ? metaEncoding(body) : undefined);
  return legacyHookDecode(body, declared ?? 'utf-8'); // It lets a byte order mark decide first.
}
