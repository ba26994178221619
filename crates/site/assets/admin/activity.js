// The log of fetches, newest first.

import { h } from '../shared/dom.js';
import { asked, get, hereWith, parameters, show } from './page.js';
import { fetchTable, panel } from './parts.js';

const PAGE_SIZE = 50;

show(async () => {
  /** @type {import('./parts.js').Fetch[]} */
  const found = await get('/activity', { ...asked('filter', 'before'), limit: String(PAGE_SIZE + 1) });
  const fetches = found.slice(0, PAGE_SIZE);
  // The log grows while it is read, so it is paged by id and not by offset.
  const newest = parameters.has('before') && h('a', { class: 'button', rel: 'prev', href: hereWith({ before: null }) }, 'Newest');
  const older = found.length > PAGE_SIZE && h('a', { class: 'button', rel: 'next', href: hereWith({ before: String(fetches.at(-1)?.id) }) }, 'Older');
  return [
    panel('Fetches', 'Every request made for a page, newest first', fetchTable(fetches)),
    (newest || older) && h('nav', { class: 'pager', 'aria-label': 'Pages' }, newest, older),
  ];
});
