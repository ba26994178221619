// Payments as a table.

import { badge, code, h, outsideLink } from '../shared/dom.js';
import { ago, brief } from '../shared/format.js';
import { dollars, indexLink, small, table } from './parts.js';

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
 * @property {{slug: string, name: string} | null} index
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

/** @param {Payment[]} payments */
export function paymentTable(payments) {
  return table(payments, 'No payments to show.', [
    ['State', stateBadge],
    ['For', ({ route, description, index, reason }) => [code(route), small(description), index && h('small', {}, 'For ', indexLink(index)), small(reason)], 'main'],
    ['Amount', (row) => dollars(row.amount), 'right'],
    ['Payer', (row) => brief(row.payer)],
    ['Transaction', transaction],
    ['When', (row) => ago(row.claimedAt), 'right'],
  ]);
}
