// What the search page says of the index: its size, its sites, and whether it is still being built.

import { call } from '../shared/api.js';
import { byId, code, fill, h } from '../shared/dom.js';
import { ago, count, number } from '../shared/format.js';
import { load } from '../shared/loading.js';

/** @typedef {{host: string, pages: number, lastFetchedAt: string}} Site */

const SITES_SHOWN = 12;

const choice = byId('site', HTMLSelectElement);

/**
 * Has the list of sites show this one, even if the index does not have it.
 * @param {string} host Empty for all of them.
 */
export function chooseSite(host) {
  if (![...choice.options].some(({ value }) => value === host)) choice.add(new Option(host, host));
  choice.value = host;
  byId('narrow', HTMLElement).hidden = choice.length < 3 && !host;
}

/**
 * The API lists each version of a site apart. This gives each host once, the largest first. Files have no host.
 * @param {Site[]} versions
 */
function byHost(versions) {
  /** @type {Map<string, Site>} */
  const sites = new Map();
  for (const { host, pages, lastFetchedAt } of versions.filter(({ host }) => host)) {
    const known = sites.get(host) ?? { pages: 0, lastFetchedAt };
    sites.set(host, { host, pages: known.pages + pages, lastFetchedAt: lastFetchedAt > known.lastFetchedAt ? lastFetchedAt : known.lastFetchedAt });
  }
  return [...sites.values()].sort((a, b) => b.pages - a.pages);
}

/** @param {Site} site */
function tile({ host, pages, lastFetchedAt }) {
  const facts = h('small', {}, `${count(pages, 'page')} · `, ago(lastFetchedAt));
  return h('li', {}, h('a', { href: `/?${new URLSearchParams({ site: host })}` }, h('b', {}, host), facts));
}

/** @param {import('./about.js').About} about */
function size({ manual, pages }) {
  if (manual) return [`The index holds ${count(pages, 'page')} of Wuzzy’s own manual. To search a site, run `, code('wuzzy-cli up URL'), '.'];
  return [pages > 0 ? `${count(pages, 'page')} in the index` : 'Nothing has been indexed yet'];
}

/**
 * Says so while pages wait to be indexed, and looks again until none does.
 * @param {import('./about.js').About} about
 */
function showIndexing(about) {
  const note = byId('indexing', HTMLElement);
  note.hidden = about.indexing === 0;
  if (note.hidden) return;
  fill(note, `Indexing is under way, with ${count(about.indexing, 'page')} to go. A new search may find more.`);
  setTimeout(async () => showIndexing(await call('/about').catch(() => about)), 10_000);
}

load(byId('coverage', HTMLElement), 'What the index covers could not be loaded', async () => {
  /** @type {[import('./about.js').About, {sites: Site[]}]} */
  const [about, covered] = await Promise.all([call('/about'), call('/indexes/global/sites')]);
  showIndexing(about);
  const sites = byHost(covered.sites);
  const chosen = choice.value;
  choice.length = 1;
  choice.append(...sites.map(({ host }) => host).sort().map((host) => new Option(host, host)));
  chooseSite(chosen);
  const rest = sites.length - SITES_SHOWN;
  return [
    h('p', { class: 'size' }, ...size(about)),
    !about.manual && sites.length > 0 && h('ul', { class: 'sites', 'aria-label': 'Sites covered' }, ...sites.slice(0, SITES_SHOWN).map(tile)),
    rest > 0 && h('p', { class: 'size' }, `And ${number(rest)} more, in the list under the search box`),
  ];
});
