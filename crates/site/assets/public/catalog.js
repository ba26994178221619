// The catalog of listed indexes.

import { call } from '../shared/api.js';
import { badge, button, byId, code, facts, h } from '../shared/dom.js';
import { count, day, number } from '../shared/format.js';
import { ownerOf, statusBadge } from '../shared/indexes.js';
import { focusOn, load } from '../shared/loading.js';

/** @typedef {{id: string, slug: string, name: string, owner: string, readPolicy: string, createdAt: string}} Index */

/** Each card costs a request for its counts. */
const CARDS_AT_A_TIME = 12;

/** @param {Index} index */
async function counts(index) {
  /** @type {import('../shared/indexes.js').Progress} */
  const progress = await call(`/indexes/${index.id}`);
  if (index.slug === 'global' && progress.pages === 0) {
    /** @type {import('./about.js').About} */
    const { manual, pages } = await call('/about');
    if (manual) return [badge('Manual only'), facts([['Holds', `${count(pages, 'page')} of Wuzzy’s own manual`, 'Until a site is crawled']])];
  }
  const waiting = progress.pending > 0 ? `, and ${number(progress.pending)} to come` : '';
  return [
    statusBadge(progress),
    facts([
      ['Holds', count(progress.pages, 'page') + waiting],
      ['Failed', progress.failed > 0 && count(progress.failed, 'URL')],
      ['Attested', count(progress.attestations, 'page')],
    ]),
  ];
}

/** @param {Index} index */
function card(index) {
  const progress = h('div', { class: 'progress' });
  load(progress, 'Its counts are not available', () => counts(index));
  return h(
    'section',
    { class: 'card' },
    h('h2', { dir: 'auto' }, index.name),
    progress,
    facts([
      ['Index', code(index.slug)],
      ['Access', index.readPolicy === 'open' ? 'Open to all' : 'Allowlist only'],
      ['Owner', ownerOf(index)],
      ['Created', day(index.createdAt)],
    ]),
  );
}

load(byId('catalog', HTMLElement), 'The catalog is not available', async () => {
  /** @type {{indexes: Index[]}} */
  const { indexes } = await call('/indexes');
  const cards = h('div', { class: 'cards' });
  const more = button('', () => {
    const [first] = showMore();
    if (first) focusOn(first);
  });
  const showMore = () => {
    const added = indexes.splice(0, CARDS_AT_A_TIME).map(card);
    cards.append(...added);
    more.textContent = `Show more (${number(indexes.length)} left)`;
    more.hidden = indexes.length === 0;
    return added;
  };
  showMore();
  return [cards, more];
});
