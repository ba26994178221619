// What a test does as the operator or a buyer, and the sites that it has them crawl.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { after } from 'node:test';
import { promisify } from 'node:util';
import { stack } from './browser.mjs';

const { env, cwd } = stack.programs;

export const cli = (...words) => promisify(execFile)(stack.programs.cli, words, { env, cwd });
export const agent = (...words) => promisify(execFile)(stack.programs.agent, words, { env, cwd });

/** A page that is long enough to be indexed. */
export function article(title, text) {
  const filler = 'It goes on for long enough that nobody would take it for an empty page, or for a notice.';
  return { type: 'text/html', body: `<title>${title}</title><main><h1>${title}</h1><p>${text}</p><p>${filler}</p></main>` };
}

/** A page that links to each of the others, for a crawl to start from. */
export function contents(paths) {
  return article('Contents', paths.map((path) => `<a href="${path}">link</a>`).join(' '));
}

/** Serves `pages`, an object from paths to replies that the test may change, on loopback. */
export async function serve(pages) {
  const server = createServer((request, response) => {
    const { status = 200, type = 'text/plain', location, body } = pages[request.url] ?? { status: 404 };
    response.writeHead(status, { 'content-type': type, ...(location && { location }) }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stop = () => server.close().closeAllConnections();
  after(stop);
  const host = `127.0.0.1:${server.address().port}`;
  return { host, url: (path) => `http://${host}${path}`, stop };
}
