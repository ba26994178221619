// The procedure of VERIFY.md on the libraries that define it. Parity checks use it as their oracle.
//
//   stdin,  one JSON object a line: {"path", "url", "format"?: "html" | "markdown", "charset"?}
//   stdout, one JSON object a line, in the same order:
//     {"path", "skipped", "title", "contentHash", "rawHash", "markdown", "ms"} or {"path", "error"}
//
// A path ending in .gz is gunzipped first; rawHash covers the unpacked bytes.
// For a thin page, title, contentHash and markdown are null.
// "charset" decodes the page by that label instead of UTF-8, as the charset procedure would.
//
//   --stages  add "fallback" and "fragment" (the HTML given to Turndown), and keep thin markdown
//   --cpu     add "cpuMs", the CPU time of all threads since the previous answer
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { gunzipSync } from 'node:zlib';
import { Readability } from '@mozilla/readability';
import { JSDOM, VirtualConsole } from 'jsdom';
import Turndown from 'turndown';

const { values: flags } = parseArgs({
  options: { stages: { type: 'boolean', default: false }, cpu: { type: 'boolean', default: false } },
});

const THIN_BELOW = 80; // UTF-16 code units
const COMMENTS_ONLY = 0x80; // NodeFilter.SHOW_COMMENT
const MARKDOWN_STYLE = {
  bulletListMarker: '-',
  codeBlockStyle: 'fenced',
  emDelimiter: '*',
  headingStyle: 'atx',
};

const sha256 = (data) => createHash('sha256').update(data).digest('hex');

function dropCodeAndComments(document) {
  document.querySelectorAll('script, style, template').forEach((node) => node.remove());
  const found = [];
  const cursor = document.createTreeWalker(document, COMMENTS_ONLY);
  for (let node = cursor.nextNode(); node; node = cursor.nextNode()) found.push(node);
  found.forEach((node) => node.remove());
}

function fromHtml(html, url) {
  // jsdom runs no scripts and loads no subresources unless it is asked to.
  const { window } = new JSDOM(html, { url, virtualConsole: new VirtualConsole() });
  try {
    const { document } = window;
    const titleTag = document.title.trim();
    dropCodeAndComments(document);
    const article = new Readability(document.cloneNode(true)).parse();
    const fallback = article?.content == null;
    const fragment = fallback ? document.body.innerHTML : article.content;
    const title = article?.title?.trim() || titleTag || null;
    return { title, fallback, fragment, text: new Turndown(MARKDOWN_STYLE).turndown(fragment) };
  } finally {
    try {
      window.close();
    } catch {
      // Clean-up is no part of the procedure and must not change a page's result.
    }
  }
}

function tidy(text) {
  let out = text.normalize('NFC');
  out = out.replace(/\r\n?/g, '\n');
  out = out.replace(/[ \t]+$/gm, '');
  out = out.replace(/\n{3,}/g, '\n\n');
  return out.trim();
}

function run({ path, url, format = 'html', charset = 'utf-8' }) {
  if (format !== 'html' && format !== 'markdown') throw new Error(`unknown format: ${format}`);
  if (typeof path !== 'string') throw new Error('path must be a string');
  if (format === 'html' && !URL.canParse(url)) throw new Error('url must be an absolute URL');
  const stored = readFileSync(path);
  const bytes = path.endsWith('.gz') ? gunzipSync(stored) : stored;

  const started = performance.now();
  const decoded = new TextDecoder(charset).decode(bytes);
  const found = format === 'html' ? fromHtml(decoded, url) : { title: null, text: decoded };
  const body = tidy(found.text);
  const skipped = body.length < THIN_BELOW;
  const markdown = `${body}\n`;
  return {
    path,
    skipped,
    title: skipped ? null : found.title,
    contentHash: skipped ? null : sha256(markdown),
    rawHash: sha256(bytes),
    markdown: skipped && !flags.stages ? null : markdown,
    ms: Math.round((performance.now() - started) * 100) / 100,
    ...(flags.stages && { fallback: found.fallback, fragment: found.fragment }),
  };
}

let cpuBefore = process.cpuUsage();
for await (const line of createInterface({ input: process.stdin, crlfDelay: Infinity })) {
  if (line.trim() === '') continue;
  let request, answer;
  try {
    request = JSON.parse(line);
    answer = run(request);
  } catch (error) {
    answer = { path: request?.path ?? null, error: String(error) };
  }
  await nextTurn(); // jsdom frees a window only once its queued tasks have run
  if (flags.cpu) {
    const { user, system } = process.cpuUsage(cpuBefore);
    cpuBefore = process.cpuUsage();
    answer.cpuMs = (user + system) / 1000;
  }
  if (!process.stdout.write(`${JSON.stringify(answer)}\n`)) await once(process.stdout, 'drain');
}
