// The log of fetches, newest first.

import { asked, olderPager, parameters } from './address.js';
import { show } from './page.js';
import { fetchTable, panel } from './parts.js';
import { get } from './session.js';

const PAGE_SIZE = 50;

show(async () => {
  /** @type {import('./parts.js').Fetch[]} */
  const found = await get('/activity', { ...asked('filter', 'host', 'index', 'document', 'before'), limit: String(PAGE_SIZE + 1) });
  const fetches = found.slice(0, PAGE_SIZE);
  const subject = parameters.has('document') ? 'one document' : 'a page';
  return [
    panel('Fetches', `Every request made for ${subject}, newest first`, fetchTable(fetches)),
    olderPager(found.length > PAGE_SIZE && fetches.at(-1)?.id),
  ];
});
