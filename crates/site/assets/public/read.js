// The reading page: a result's text as it was hashed, with its passage marked.

import { failure, post } from '../shared/api.js';
import { byId, code, facts, fill, h, notice, outsideLink } from '../shared/dom.js';
import { moment } from '../shared/format.js';
import { loading } from '../shared/loading.js';
import { article } from './markdown.js';
import { attestationBadge } from './receipt.js';
import { explain } from './refusal.js';

/**
 * @typedef {object} Reading
 * @property {string} url
 * @property {string | null} title
 * @property {import('./receipt.js').Provenance} provenance
 * @property {boolean} hasChanged
 * @property {boolean} isWhole
 * @property {import('./markdown.js').Step[]} steps
 */

const view = byId('reading', HTMLElement);
const parameters = new URLSearchParams(location.search);

/** @param {Reading} reading */
function show({ url, title, provenance, hasChanged, isWhole, steps }) {
  const heading = title || url;
  byId('title', HTMLElement).textContent = heading;
  document.title = `${heading} · Wuzzy`;
  const { attestationUid, attestationUrl } = provenance;
  const source = facts([
    ['Page', outsideLink(url, url)],
    ['Fetched', moment(provenance.fetchedAt)],
    ['Text hash', code(provenance.contentHash)],
    ['Proof', attestationUid ? outsideLink(attestationUrl ?? '', attestationBadge(provenance)) : attestationBadge(provenance)],
  ]);
  const text = article(steps, url);
  if (text.firstElementChild?.matches('h2') && text.firstElementChild.textContent === heading) text.firstElementChild.classList.add('unseen');
  fill(
    view,
    h('div', { class: 'card' }, source),
    hasChanged && notice('warn', 'This page has changed since that result', 'Here is its newer text, with no passage marked.'),
    !isWhole && notice('', 'This page is very long', 'Only a part of it is shown here. The API gives all of it.'),
    text,
  );
  const start = [...text.querySelectorAll('mark')].find((mark) => !mark.closest('.unseen'));
  if (start && start.getBoundingClientRect().top > innerHeight * 0.7) start.scrollIntoView({ block: 'start' });
}

async function read() {
  const url = parameters.get('url');
  const search = h('a', { class: 'button', href: '/' }, 'Search');
  if (!url) return fill(view, notice('', 'No page is chosen', 'Search, and then follow “Read” under a result.', search));
  const [start, end] = /^(\d{1,9})-(\d{1,9})$/.exec(parameters.get('bytes') ?? '')?.slice(1).map(Number) ?? [];
  fill(view, loading());
  try {
    show(await post('/web-read', { url, contentHash: parameters.get('hash'), start, end }));
  } catch (thrown) {
    const error = failure(thrown);
    const isMissing = [400, 404].includes(error.status) && !error.isUnknownRoute;
    fill(view, isMissing ? notice('warn', 'There is nothing to read', error.message, search) : explain(error, 'The page could not be loaded', view, read));
  }
}

read();
