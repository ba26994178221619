// The document procedure of VERIFY.md, from a body to its hashes. Start reading here.
import { createHash } from 'node:crypto';
import { writeBlocks } from './blocks.mjs';
import { trim } from './characters.mjs';
import { convert } from './convert.mjs';
import { decode } from './decode.mjs';
import { findFootnotes } from './footnotes.mjs';
import { removeFrame } from './frame.mjs';
import { readPage } from './page.mjs';
import { rstToMarkdown } from './rst.mjs';
import { labelTabs } from './tabs.mjs';
import { markdownTitle } from './title.mjs';

const THIN_BELOW = 80; // UTF-16 code units

/** @param {string | Buffer} data */
const sha256 = (data) => createHash('sha256').update(data).digest('hex');

/** @param {string} source @param {URL} url */
function fromHtml(source, url) {
  const page = readPage(source, url);
  labelTabs(page.root);
  removeFrame(page);
  const { blocks, firstHeading } = convert(page, findFootnotes(page.root));
  return { ...writeBlocks(blocks), title: page.title || firstHeading };
}

/** @param {string} source @param {string} format */
function fromText(source, format) {
  const lines = source.replace(/\r\n?/g, '\n').replaceAll('\0', '\ufffd');
  const text = trim(format === 'rst' ? rstToMarkdown(lines) : lines);
  return { text, anchors: [], title: markdownTitle(text) };
}

/**
 * @param {Buffer} body
 * @param {{ url: string, format?: string, contentType?: string }} response
 */
export function canonicalize(body, { url, format = 'html', contentType }) {
  if (!['html', 'markdown', 'text', 'rst'].includes(format)) throw new Error(`unknown format: ${format}`);
  const source = decode(body, format, contentType);
  const { text, title, anchors } = format === 'html' ? fromHtml(source, new URL(url)) : fromText(source, format);
  const rawHash = sha256(body);
  if (text.length < THIN_BELOW) return { skipped: true, title: null, contentHash: null, rawHash, markdown: null, anchors: [] };
  const markdown = `${text}\n`;
  return { skipped: false, title: title ?? null, contentHash: sha256(markdown), rawHash, markdown, anchors };
}
