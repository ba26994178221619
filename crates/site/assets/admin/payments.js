// The ledger, and what each route has earned.

import { badge, code, outsideLink } from '../shared/dom.js';
import { ago, brief, count, number } from '../shared/format.js';
import { sum } from './chart.js';
import { asked, get, offsetPager, show } from './page.js';
import { dollars, figures, panel, small, table } from './parts.js';

/**
 * @typedef {object} Payment
 * @property {string} payer
 * @property {number} amount
 * @property {string} route
 * @property {string} description
 * @property {string} state
 * @property {string | null} reason
 * @property {number} chainId
 * @property {string | null} transactionHash
 * @property {string} claimedAt
 */

/**
 * @typedef {object} Ledger
 * @property {number} total
 * @property {number} limit
 * @property {number} offset
 * @property {number} open
 * @property {{route: string, payments: number, amount: number}[]} revenue
 * @property {Payment[]} payments
 */

const EXPLORERS = new Map([[8453, 'https://basescan.org'], [84532, 'https://sepolia.basescan.org']]);

/** @param {Payment} payment */
function stateBadge({ state }) {
  const name = state.charAt(0).toUpperCase() + state.slice(1);
  return badge(name, state === 'settled' ? 'good' : state === 'expired' ? '' : 'warn');
}

/** @param {Payment} payment */
function transaction({ chainId, transactionHash }) {
  return transactionHash ? outsideLink(`${EXPLORERS.get(chainId) ?? ''}/tx/${transactionHash}`, brief(transactionHash)) : '–';
}

show(async () => {
  /** @type {Ledger} */
  const ledger = await get('/payments', asked('filter', 'offset'));
  const { revenue } = ledger;
  const rows = table(ledger.payments, 'No payments to show.', [
    ['State', stateBadge],
    ['For', ({ route, description, reason }) => [code(route), small(description), small(reason)], 'main'],
    ['Amount', (row) => dollars(row.amount), 'right'],
    ['Payer', (row) => brief(row.payer)],
    ['Transaction', transaction],
    ['When', (row) => ago(row.claimedAt), 'right'],
  ]);
  /** @type {Parameters<typeof figures>[0]} */
  const byRoute = revenue.map(({ route, amount, payments }) => [route.replace('{reference}', '…'), dollars(amount), count(payments, 'payment')]);
  return [
    figures([
      ['Revenue', dollars(sum(revenue.map((row) => row.amount))), count(sum(revenue.map((row) => row.payments)), 'settled payment')],
      ...byRoute,
      ['Open', number(ledger.open), 'Outcome not known yet'],
    ]),
    panel(count(ledger.total, 'payment'), 'Newest first', rows),
    offsetPager(ledger),
  ];
});
