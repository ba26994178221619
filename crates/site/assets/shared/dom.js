// Builds pages from data. Strings only ever become text nodes, so crawled text cannot become markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * Makes an element.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} [attributes]
 * @param {...Child} children Those that are false or absent are left out.
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  fill(element, ...children);
  return element;
}

/**
 * Replaces an element's children.
 * @param {Element} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => child || []));
}

/**
 * The element that a page's template gave this id.
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function byId(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`the page has no #${id}`);
  return element;
}

/**
 * A link to another site. Anything but an http or https address stays text.
 * @param {string} url
 * @param {...Child} children
 */
export function outsideLink(url, ...children) {
  return /^https?:\/\//i.test(url) ? h('a', { href: url, rel: 'noreferrer nofollow' }, ...children) : h('span', {}, ...children);
}

/**
 * @param {Child} text
 * @param {'good' | 'warn' | 'bad' | ''} [tone]
 */
export function badge(text, tone = '') {
  return h('span', { class: `badge ${tone}` }, text);
}

/**
 * A boxed message.
 * @param {'good' | 'warn' | 'bad' | ''} tone
 * @param {string} heading
 * @param {Child} text
 * @param {Child} [action]
 */
export function notice(tone, heading, text, action) {
  const role = tone === 'bad' ? 'alert' : 'note';
  return h('div', { class: `notice ${tone}`, role }, h('strong', {}, heading), h('p', {}, text), action);
}

/**
 * @param {string} text
 * @param {() => void} act
 */
export function button(text, act) {
  const element = h('button', { type: 'button' }, text);
  element.addEventListener('click', act);
  return element;
}

/**
 * Names beside their values. A name without a value is left out.
 * @param {[name: string, value: Child, explanation?: Child][]} rows
 */
export function facts(rows) {
  const pairs = rows.flatMap(([name, value, explanation]) =>
    value ? [h('dt', {}, name), h('dd', {}, value, explanation && h('small', {}, explanation))] : [],
  );
  return h('dl', { class: 'facts' }, ...pairs);
}

/** @param {string | null | undefined} text */
export function code(text) {
  return text ? h('code', {}, text) : null;
}

/**
 * Links to the pages before and after this one.
 * @param {string} position
 * @param {string | false} previous
 * @param {string | false} next
 */
export function pager(position, previous, next) {
  if (!previous && !next) return null;
  return h(
    'nav',
    { class: 'pager', 'aria-label': 'Pages' },
    previous && h('a', { class: 'button', rel: 'prev', href: previous }, 'Previous'),
    h('span', {}, position),
    next && h('a', { class: 'button', rel: 'next', href: next }, 'Next'),
  );
}
