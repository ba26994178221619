// Defuddle, speaking the JSON lines of `wuzzy-cli canonicalize --batch`.
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { Defuddle } from 'defuddle/node';
import { parseHTML } from 'linkedom';

// It would otherwise ask other hosts for the text of a page that seems empty.
const OPTIONS = { markdown: true, useAsync: false };

for await (const line of createInterface({ input: process.stdin })) {
  const { path, url } = JSON.parse(line);
  const { document } = parseHTML(readFileSync(path, 'utf8'));
  const { content } = await Defuddle(document, url, OPTIONS);
  process.stdout.write(`${JSON.stringify({ path, markdown: content })}\n`);
}
