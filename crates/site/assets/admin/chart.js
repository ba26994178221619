// Stacked bars over time.

import { h } from '../shared/dom.js';
import { share, sum } from './parts.js';

/** @typedef {'changed' | 'unchanged' | 'skipped' | 'failed' | 'revenue'} Measure Also the class of its colour. */
/** @typedef {{stepSeconds: number, points: ({at: string, payments: number} & Record<Measure, number>)[]}} Series */

const CLOCK = new Intl.DateTimeFormat('en-GB', { hour: '2-digit', minute: '2-digit', timeZone: 'UTC' });
const DATE = new Intl.DateTimeFormat('en-GB', { day: 'numeric', month: 'short', timeZone: 'UTC' });

/**
 * The top of a scale that reaches `highest`, and whose half is a round number too.
 * @param {number} highest
 */
function ceiling(highest) {
  const unit = 10 ** Math.floor(Math.log10(highest));
  return unit * ([1, 2, 4, 6, 8].find((multiple) => multiple * unit >= highest) ?? 10);
}

/**
 * @param {Series} series
 * @param {[Measure, name: string][]} measures From the bottom of the stack up.
 * @param {(value: number) => string} format
 * @param {number} least The lowest that the scale may end, which keeps its marks whole.
 */
export function chart({ stepSeconds, points }, measures, format, least) {
  /** @param {{at: string} | undefined} point */
  const when = (point) => point && (stepSeconds < 86_400 ? `${CLOCK.format(new Date(point.at))} UTC` : DATE.format(new Date(point.at)));
  const top = ceiling(Math.max(least, ...points.map((point) => sum(measures.map(([measure]) => point[measure])))));

  const bars = points.map((point) => {
    const present = measures.filter(([measure]) => point[measure] > 0);
    const values = present.map(([measure, name]) => `${name} ${format(point[measure])}`).join(', ');
    const title = `${when(point)}: ${values || 'none'}`;
    return h('div', { class: 'bar', title }, ...present.map(([measure]) => share(measure, point[measure], top)));
  });
  const description = bars.filter((bar) => bar.hasChildNodes()).map((bar) => bar.title).join('. ');
  const plot = h(
    'div',
    { class: 'chart', role: 'img', 'aria-label': description || 'Nothing in this period' },
    h('div', { class: 'scale' }, ...[top, top / 2, 0].map((mark) => h('span', {}, format(mark)))),
    h('div', { class: 'bars' }, ...bars),
    h('div', { class: 'times' }, ...[0, points.length >> 1, -1].map((place) => h('span', {}, when(points.at(place))))),
  );
  const legend = measures.map(([measure, name]) =>
    h('li', {}, h('i', { class: measure }), `${name} `, h('b', {}, format(sum(points.map((point) => point[measure]))))),
  );
  return h('div', {}, plot, h('ul', { class: 'legend' }, ...legend));
}
