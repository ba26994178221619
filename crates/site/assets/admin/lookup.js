// One URL: whether it is in search, and all that bears on that.

import { facts, h, notice, outsideLink } from '../shared/dom.js';
import { moment } from '../shared/format.js';
import { asked, parameters } from './address.js';
import { show } from './page.js';
import { documentLink, fetchTable, indexLink, listOf, lookupLink, panel, small, stateBadges, table } from './parts.js';
import { get } from './session.js';
import { verdict } from './verdict.js';

show(async () => {
  if (!parameters.get('url')?.trim()) {
    // This asks for the token now, so that it is not asked for after the URL has been typed.
    await get('/activity', { limit: '1' });
    return [notice('', 'Why is a page in search, or not?', 'Paste its address, with or without a fragment. It need never have been stored.')];
  }
  /** @type {import('./verdict.js').Lookup} */
  const lookup = await get('/lookup', asked('url'));
  const { url, documents, similar, outcome, orders, fetches } = lookup;
  return [
    notice(...verdict(lookup)),
    panel('What is known', null, facts([
      ['Address', outsideLink(url, url)],
      ['Leads to', outcome?.movedTo && lookupLink(outcome.movedTo)],
      ['Last considered', outcome && moment(outcome.decidedAt)],
      ['Stored as', listOf(similar.map(lookupLink)), 'A spelling that differs a little'],
    ])),
    documents.length > 0 && panel('Stored', null, table(documents, '', [
      ['Document', ({ id, title }) => documentLink(id, title || url), 'main'],
      ['State', stateBadges],
      ['Held by', ({ indexes }) => h('span', { class: 'wrap' }, listOf(indexes.map(indexLink)) ?? 'No index')],
    ])),
    orders.length > 0 && panel('Ordered for', null, table(orders, '', [
      ['Index', ({ index, reason }) => [indexLink(index), small(reason)], 'main'],
      ['State', ({ state }) => state],
    ])),
    fetches.length > 0 && panel('Last requests', 'Newest first', fetchTable(fetches)),
  ];
});
