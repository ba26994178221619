// The catalog of listed indexes.

import { call, failure } from '../shared/api.js';
import { badge, button, byId, code, facts, fill, h, notice } from '../shared/dom.js';
import { brief, count, day, number } from '../shared/format.js';

/** @typedef {{id: string, slug: string, name: string, owner: string, readPolicy: string, createdAt: string}} Index */
/** @typedef {{status: string, pages: number, attestations: number, pending: number}} Progress */

/** Each card costs a request for its counts. */
const CARDS_AT_A_TIME = 12;

const catalog = byId('catalog', HTMLElement);

/**
 * @param {Index} index
 * @param {Progress | null} progress
 */
function card(index, progress) {
  const access = index.readPolicy === 'open' ? badge('Open to all') : badge('Allowlist only');
  const status = progress && (progress.status === 'ready' ? badge('Ready', 'good') : badge('Crawling', 'warn'));
  const waiting = progress?.pending ? `, and ${number(progress.pending)} to come` : '';
  return h(
    'section',
    { class: 'card' },
    h('h2', { dir: 'auto' }, index.name),
    h('p', {}, status, access),
    facts([
      ['Index', code(index.slug)],
      ['Holds', progress && count(progress.pages, 'page') + waiting],
      ['Attested', progress && count(progress.attestations, 'page')],
      ['Owner', /^0x0+$/.test(index.owner) ? 'The operator' : brief(index.owner)],
      ['Created', day(index.createdAt)],
    ]),
  );
}

/**
 * @param {HTMLElement} cards
 * @param {Index[]} indexes
 */
async function showMore(cards, indexes) {
  const [now, later] = [indexes.slice(0, CARDS_AT_A_TIME), indexes.slice(CARDS_AT_A_TIME)];
  fill(catalog, cards);
  const made = now.map(async (index) => card(index, await call(`/indexes/${index.id}`).catch(() => null)));
  cards.append(...(await Promise.all(made)));
  if (later.length > 0) catalog.append(button(`Show more (${number(later.length)} left)`, () => showMore(cards, later)));
}

async function render() {
  try {
    /** @type {{indexes: Index[]}} */
    const { indexes } = await call('/indexes');
    await showMore(h('div', { class: 'cards' }), indexes);
  } catch (error) {
    fill(catalog, notice('bad', 'The catalog is not available', failure(error).message, button('Try again', render)));
  }
}

render();
