// What a result shows of its passage: a few lines of text, with code as code.

import { h } from '../shared/dom.js';

/** @typedef {ReturnType<typeof import('./highlight.js').highlighter>} Highlight */

const LONGEST_TEXT = 300;
const MOST_CODE_LINES = 12;
// A passage may end before its code block does.
const CODE_BLOCK = /^([ >]*)(`{3,}|~{3,})[^`\n]*\n([\s\S]*?)(?:^[ >]*\2[`~]*[ \t]*$|$(?![\s\S]))/gm;
const CODE_SPAN = /`([^`\n]+)`/g;

/**
 * The address of a result's section, or else of its page.
 * @param {import('./receipt.js').Result} result
 */
export function sectionUrl({ url, passage: { anchor } }) {
  return anchor ? `${url}#${anchor}` : url;
}

/**
 * @param {import('./receipt.js').Result} result
 * @param {Highlight} highlight
 */
export function excerpt({ title, snippet, passage }, highlight) {
  const section = passage.headings.at(-1) ?? '';
  const heading = !title.includes(section) && h('b', {}, ...highlight(section), ' · ');
  const blocks = [...passage.text.matchAll(CODE_BLOCK)].map(([, indent = '', , code = '']) => unindent(code, indent));
  const prose = passage.text.replace(CODE_BLOCK, '');
  // The server's snippet runs code into the text, so a passage with a code block shows a paragraph instead.
  const paragraphs = prose.split(/\n\s*\n/).filter((paragraph) => !paragraph.startsWith('#')).map(plain).filter(Boolean);
  const text = blocks.length > 0 ? shorten(mostMarked(paragraphs, highlight)) : snippet;
  // A snippet from the top of a section starts with its heading, run into the text.
  const body = heading && text.startsWith(`${section} `) ? text.slice(section.length + 1) : text;
  return [
    h('p', { class: 'snippet', dir: 'auto' }, heading, ...withCodeSpans(body, prose, highlight)),
    blocks.length > 0 && codeBlock(mostMarked(blocks, highlight), highlight),
  ];
}

/**
 * The first of the texts that have the most words of the query.
 * @param {string[]} texts
 * @param {Highlight} highlight
 */
function mostMarked(texts, highlight) {
  const marks = texts.map((text) => highlight(text).length);
  return texts[marks.indexOf(Math.max(...marks))] ?? '';
}

/**
 * The lines of `code` around its first match.
 * @param {string} code
 * @param {Highlight} highlight
 */
function codeBlock(code, highlight) {
  const lines = code.trimEnd().split('\n');
  const match = lines.findIndex((line) => highlight(line).length > 1);
  const start = Math.max(Math.min(match - 2, lines.length - MOST_CODE_LINES), 0);
  const end = start + MOST_CODE_LINES;
  const shown = [start > 0 ? ['…'] : [], lines.slice(start, end), end < lines.length ? ['…'] : []].flat();
  return h('pre', { class: 'example' }, h('code', {}, ...highlight(shown.join('\n'))));
}

/**
 * Sets as code each stretch of `text` that `markdown` has in backticks.
 * @param {string} text
 * @param {string} markdown
 * @param {Highlight} highlight
 */
function withCodeSpans(text, markdown, highlight) {
  const spans = [...markdown.matchAll(CODE_SPAN)].map(([, span = '']) => span.trim()).filter(Boolean);
  if (spans.length === 0) return highlight(text);
  const choices = spans.sort((a, b) => b.length - a.length).map((span) => span.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  const parts = text.split(new RegExp(`(?<!\\w)(${choices.join('|')})(?!\\w)`));
  return parts.flatMap((part, position) => (position % 2 === 1 ? [h('code', {}, ...highlight(part))] : highlight(part)));
}

/**
 * Takes off the margin that a list or a quotation gives a code block.
 * @param {string} code
 * @param {string} indent
 */
function unindent(code, indent) {
  return code.replace(new RegExp(`^[ >]{0,${indent.length}}`, 'gm'), '');
}

/**
 * A paragraph on one line, without link targets, escapes, backticks or marks of bold.
 * @param {string} markdown
 */
function plain(markdown) {
  const unlinked = markdown.replace(/!?\[([^\]]*)\]\((?:\\.|[^)\\])*\)/g, '$1');
  return unlinked.replace(/`([^`]*)`|\\(\p{P})|\*\*/gu, '$1$2').replace(/\s+/g, ' ').trim();
}

/** @param {string} text */
function shorten(text) {
  const letters = [...text];
  return letters.length > LONGEST_TEXT ? `${letters.slice(0, LONGEST_TEXT).join('')}…` : text;
}
