// Totals, crawling and revenue over time, and where the documents came from.

import { code, h, notice } from '../shared/dom.js';
import { ago, count, number } from '../shared/format.js';
import { asked, queryString } from './address.js';
import { chart } from './chart.js';
import { show } from './page.js';
import { dollars, figures, panel, share, sum, table } from './parts.js';
import { get } from './session.js';

/**
 * @typedef {object} Stats
 * @property {number} documents
 * @property {number} chunks
 * @property {number} fetches
 * @property {number} embedded
 * @property {number} attested
 * @property {number} unindexed
 * @property {number} skipped
 * @property {number} failed
 * @property {number} hostCount
 * @property {string | null} lastFetchedAt
 * @property {{host: string, documents: number}[]} hosts
 * @property {{protocol: string, protocolVersion: number, documents: number}[]} protocols
 */

const HOSTS_SHOWN = 15;
const CENT = 10_000;

/** @param {Stats} stats */
function totals(stats) {
  const live = stats.documents - stats.unindexed;
  /** @param {number} part */
  const percent = (part) => `${Math.floor((100 * part) / (live || 1))}% of ${number(live)} live`;
  return figures([
    ['Documents', number(stats.documents), `${number(stats.unindexed)} withdrawn`],
    ['Chunks', number(stats.chunks), `${number(Math.round(stats.chunks / (live || 1)))} per document`],
    ['Embedded', number(stats.embedded), percent(stats.embedded)],
    ['Attested', number(stats.attested), percent(stats.attested)],
    ['Fetches', number(stats.fetches), `${number(stats.failed)} failed, ${number(stats.skipped)} skipped`],
  ]);
}

/** @param {Stats} stats */
function hosts({ hosts, hostCount }) {
  const largest = hosts[0]?.documents ?? 0;
  const aside = hostCount > HOSTS_SHOWN ? `The largest ${HOSTS_SHOWN} of ${number(hostCount)}` : count(hostCount, 'host');
  /** @param {Stats['hosts'][number]} row */
  const host = ({ host, documents }) => [
    h('a', { href: `/documents/${queryString({ host })}` }, host),
    h('div', { class: 'meter' }, share('changed', documents, largest)),
  ];
  return panel('Hosts', aside, table(hosts.slice(0, HOSTS_SHOWN), 'No hosts yet.', [
    ['Host', host, 'main'],
    ['Documents', (row) => number(row.documents), 'right'],
  ]));
}

/** @param {Stats} stats */
function procedures({ protocols }) {
  return panel('Hashing procedures', null, table(protocols, 'Nothing has been hashed yet.', [
    ['Procedure', (row) => code(`${row.protocol}, version ${row.protocolVersion}`), 'main'],
    ['Documents', (row) => number(row.documents), 'right'],
  ]));
}

show(async () => {
  /** @type {[Stats, import('./chart.js').Series]} */
  const [stats, series] = await Promise.all([get('/stats'), get('/series', asked('range'))]);
  const crawling = chart(series, [['changed', 'New text'], ['unchanged', 'Unchanged'], ['skipped', 'Skipped'], ['failed', 'Failed']], number, 2);
  const revenue = chart(series, [['revenue', 'Settled']], dollars, 2 * CENT);
  return [
    stats.fetches === 0 && notice('', 'Nothing has been crawled yet', h('span', {}, 'Start with ', code('wuzzy-cli crawl URL'), '.')),
    totals(stats),
    h(
      'div',
      { class: 'columns' },
      panel('Crawl activity', stats.lastFetchedAt && h('span', {}, 'Last fetch ', ago(stats.lastFetchedAt)), crawling),
      panel('Revenue', count(sum(series.points.map((point) => point.payments)), 'payment'), revenue),
      hosts(stats),
      procedures(stats),
    ),
  ];
}, { live: true });
