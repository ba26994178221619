// Numbers, times and hashes as people read them.

import { h } from './dom.js';

const MOMENT = new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium', timeStyle: 'medium', timeZone: 'UTC' });
const DAY = new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium', timeZone: 'UTC' });
const RELATIVE = new Intl.RelativeTimeFormat('en');

/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const SECONDS_IN = [['year', 31_557_600], ['month', 2_629_800], ['day', 86_400], ['hour', 3600], ['minute', 60]];

/** @param {number} value */
export function number(value) {
  return value.toLocaleString('en');
}

/**
 * Such as "1 page" or "1,200 pages".
 * @param {number} value
 * @param {string} noun
 * @param {string} [plural]
 */
export function count(value, noun, plural = `${noun}s`) {
  return `${number(value)} ${value === 1 ? noun : plural}`;
}

/** @param {string} time */
export function moment(time) {
  return `${MOMENT.format(new Date(time))} UTC`;
}

/** @param {string} time */
export function day(time) {
  return DAY.format(new Date(time));
}

/**
 * Such as "3 days ago" or "in 2 hours", with the exact time on hover.
 * @param {string} time
 */
export function ago(time) {
  const elapsed = (Date.now() - Date.parse(time)) / 1000;
  const unit = SECONDS_IN.find(([, seconds]) => Math.abs(elapsed) >= seconds);
  const text = unit ? RELATIVE.format(-Math.trunc(elapsed / unit[1]), unit[0]) : 'just now';
  return h('time', { datetime: time, title: moment(time) }, text);
}

/**
 * Such as "day" or "6 hours", to follow "every".
 * @param {number} seconds
 */
export function interval(seconds) {
  const [unit, length] = SECONDS_IN.find(([, length]) => seconds % length === 0) ?? ['second', 1];
  return seconds === length ? unit : count(seconds / length, unit);
}

/**
 * The two ends of a hash or a wallet, with all of it on hover.
 * @param {string} hex
 */
export function brief(hex) {
  return h('code', { title: hex }, `${hex.slice(0, 8)}…${hex.slice(-6)}`);
}
