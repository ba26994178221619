// Runs the document procedure on files. Parity checks compare the Rust crate with it.
//
//   stdin,  one JSON object a line: {"path", "url", "format"?: "html" | "markdown" | "text" | "rst", "contentType"?}
//   stdout, one JSON object a line, in the same order:
//     {"path", "skipped", "title", "contentHash", "rawHash", "markdown", "anchors": [{"offset", "name"}]} or {"path", "error"}
//
// A path ending in .gz is unpacked first; rawHash covers the unpacked bytes.
// For a thin page, title, contentHash and markdown are null and anchors is empty. The limits are not enforced.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { gunzipSync } from 'node:zlib';
import { canonicalize } from './procedure.mjs';

/** @param {string} line */
function answer(line) {
  let path = null;
  try {
    const request = JSON.parse(line);
    if (typeof request.path !== 'string') throw new Error('path must be a string');
    path = request.path;
    const stored = readFileSync(path);
    return { path, ...canonicalize(path.endsWith('.gz') ? gunzipSync(stored) : stored, request) };
  } catch (error) {
    return { path, error: String(error) };
  }
}

for await (const line of createInterface({ input: process.stdin, crlfDelay: Infinity })) {
  if (line.trim() === '') continue;
  if (!process.stdout.write(`${JSON.stringify(answer(line))}\n`)) await once(process.stdout, 'drain');
}
