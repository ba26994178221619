// One index: its progress, balance, failed URLs, sources and payments.

import { code, facts, h, notice } from '../shared/dom.js';
import { count, moment, number } from '../shared/format.js';
import { ownerOf } from '../shared/indexes.js';
import { askedNumber, offsetPager, parameters, queryString } from './address.js';
import { paymentTable } from './ledger.js';
import { entitle, show } from './page.js';
import { dollars, figures, lookupLink, panel, small, sum, table } from './parts.js';
import { access, progress } from './progress.js';
import { sourceTable } from './schedule.js';
import { get } from './session.js';

/** @typedef {import('./progress.js').Index} Index */

const PAGE_SIZE = 25;

const reference = parameters.get('index') || 'global';

/**
 * A link to another screen, narrowed to this index.
 * @param {string} path
 * @param {string} text
 */
function narrowed(path, text) {
  return h('a', { href: path + queryString({ index: reference }) }, text);
}

/**
 * @param {Index} index
 * @param {import('./ledger.js').Ledger} ledger
 */
function totals({ pages, attestations, attestationsOwed, balance, spent }, { revenue }) {
  const spending = spent && `${number(spent.snapshots)} spent on pages, ${number(spent.checks)} on checks`;
  return figures([
    ['Pages', number(pages), narrowed('/documents/', 'See its documents')],
    ['Attested', number(attestations), `${number(attestationsOwed)} pending`],
    ['Balance', balance === null ? 'None' : count(balance, 'page'), balance === null ? 'No site was ordered' : spending],
    ['Paid', dollars(sum(revenue.map((row) => row.amount))), count(sum(revenue.map((row) => row.payments)), 'settled order')],
  ]);
}

/** @param {Index} index */
function standing(index) {
  return panel('Progress', narrowed('/activity/', 'See its activity'), facts([
    ['State', h('div', {}, ...progress(index))],
    ['Slug', code(index.slug)],
    ['Access', ...access(index)],
    ['Owner', ownerOf(index)],
    ['Created', moment(index.createdAt)],
  ]));
}

show(async () => {
  const window = { offset: askedNumber('offset'), limit: PAGE_SIZE };
  const firstPage = { index: reference, limit: String(PAGE_SIZE) };
  /** @type {[Index, import('./schedule.js').Source[], import('./ledger.js').Ledger]} */
  const [index, sources, ledger] = await Promise.all([
    get(`/indexes/${encodeURIComponent(reference)}`, { offset: String(window.offset), limit: String(PAGE_SIZE) }),
    get('/sources', firstPage),
    get('/payments', firstPage),
  ]);
  entitle(index.name);
  const failures = table(index.failures, 'None has failed.', [['URL and reason', ({ url, reason }) => [lookupLink(url), small(reason)], 'main']]);
  return [
    index.stopReason && notice('warn', index.pages > 0 ? 'Work has stopped short' : 'It has no pages', index.stopReason),
    totals(index, ledger),
    standing(index),
    panel('Failed URLs', count(index.failed, 'URL'), failures, offsetPager({ total: index.failed, ...window })),
    sources.length > 0 && panel('Sources', sources.length === PAGE_SIZE && narrowed('/sources/', 'See all'), sourceTable(sources)),
    panel('Payments', ledger.total > PAGE_SIZE ? narrowed('/payments/', `See all ${number(ledger.total)}`) : 'Its orders, newest first', paymentTable(ledger.payments)),
  ];
}, { live: true });
