// The ledger, and what each route has earned.

import { count, number } from '../shared/format.js';
import { asked, offsetPager, parameters } from './address.js';
import { paymentTable } from './ledger.js';
import { show } from './page.js';
import { dollars, figures, panel, sum } from './parts.js';
import { get } from './session.js';

show(async () => {
  /** @type {import('./ledger.js').Ledger} */
  const ledger = await get('/payments', asked('filter', 'index', 'offset'));
  const { revenue } = ledger;
  /** @type {Parameters<typeof figures>[0]} */
  const byRoute = revenue.map(({ route, amount, payments }) => [route.replace('{reference}', '…'), dollars(amount), count(payments, 'payment')]);
  return [
    figures([
      ['Revenue', dollars(sum(revenue.map((row) => row.amount))), count(sum(revenue.map((row) => row.payments)), 'settled payment')],
      ...byRoute,
      ['Open', number(ledger.open), 'Outcome not known yet'],
    ]),
    panel(count(ledger.total, 'payment'), parameters.get('index') ? `For ${parameters.get('index')} alone` : 'Newest first', paymentTable(ledger.payments)),
    offsetPager(ledger),
  ];
});
