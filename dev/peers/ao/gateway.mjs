// A stand-in for a gateway and a bundler. It keeps only items that the makers' arbundles library accepts.
import { readFileSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { ArweaveSigner, DataItem, createData } from '@dha-team/arbundles';
import { tagList } from './network.mjs';

const author = new ArweaveSigner(JSON.parse(readFileSync(new URL('../../../fixtures/arweave/unfunded-wallet.json', import.meta.url))));

/** An HTTP handler. `onModule` is given each AO module that is uploaded. */
export function gateway(onModule) {
  const items = new Map();
  const names = new Map();
  const fetches = {};
  const tagOf = (item, name) => item.tags.find((tag) => tag.name === name)?.value;

  const routes = {
    async 'POST tx'(_, body) {
      const item = new DataItem(body);
      if (!(await item.isValid())) return undefined;
      items.set(item.id, item);
      if (tagOf(item, 'Type') === 'Module') await onModule(item.id, item.rawData, tagOf(item, 'Module-Format'));
      return { id: item.id };
    },
    'GET raw'(id) {
      fetches[id] = (fetches[id] ?? 0) + 1;
      return items.get(id)?.rawData;
    },
    'POST graphql'(_, body) {
      const item = items.get(JSON.parse(body).variables.id);
      const fields = item && { signature: item.signature, anchor: '', recipient: item.target, owner: { key: item.owner }, tags: item.tags };
      return { data: { transaction: fields ?? null } };
    },
    'GET ar-io': (name) => names.get(name),
    // The rest is for tests: putting content on the permaweb, and seeing what was fetched.
    async 'POST content'(_, body) {
      const { data, type, name } = JSON.parse(body);
      const item = createData(data, author, { tags: tagList({ 'Content-Type': type }) });
      await item.sign(author);
      items.set(item.id, item);
      names.set(name, { txId: item.id });
      return { id: item.id };
    },
    'GET fetches': () => fetches,
  };

  return async (request, response) => {
    const segments = request.url.split('/');
    const answer = await routes[`${request.method} ${segments[1]}`]?.(segments.at(-1), await buffer(request));
    response.writeHead(answer ? 200 : 404).end(Buffer.isBuffer(answer) ? answer : JSON.stringify(answer));
  };
}
