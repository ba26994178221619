// One snapshot of a document: what changed in it, and its text.

import { code, facts, h, notice, pager } from '../shared/dom.js';
import { count, moment } from '../shared/format.js';
import { askedNumber, hereWith } from './address.js';
import { entitle, show } from './page.js';
import { attestationBadge, attestationLink, documentLink, panel } from './parts.js';
import { get } from './session.js';

/** @typedef {import('./document.js').Snapshot & {content: string, diff: string | null, isNewest: boolean}} Opened */

/** @param {string} diff In the unified format. */
function changes(diff) {
  const lines = diff.trimEnd().split('\n').filter((line) => !line.startsWith('\\'));
  /** @param {string} sign */
  const tally = (sign) => count(lines.filter((line) => line.startsWith(sign)).length, 'line');
  const text = h('pre', { class: 'diff', tabindex: '0' });
  for (const line of lines) {
    text.append(h(line.startsWith('+') ? 'ins' : line.startsWith('-') ? 'del' : 'span', line.startsWith('@') ? { class: 'faint' } : {}, line));
  }
  return panel('Changes from the one before', `${tally('+')} added, ${tally('-')} removed`, diff ? text : h('p', { class: 'empty' }, 'The text is the same.'));
}

show(async () => {
  const [id, number] = [askedNumber('id'), askedNumber('number')];
  /** @type {Opened} */
  const { title, state, erased, provenance, content, diff, isNewest } = await get(`/documents/${id}/snapshots/${number}`);
  entitle(`${title ?? 'Document'}, snapshot ${number}`);
  return [
    panel('Provenance', documentLink(id, 'See the document'), facts([
      ['Fetched', moment(provenance.fetchedAt)],
      ['Text hash', code(provenance.contentHash)],
      ['State', attestationBadge(state)],
      ['Attestation', attestationLink(provenance)],
    ])),
    erased && notice('warn', 'Its text has been erased', 'The hashes are kept, so its receipts still hold.'),
    !erased && diff !== null && changes(diff),
    !erased && panel('Canonical text', diff === null && 'The first snapshot', h('pre', { tabindex: '0' }, content)),
    pager(`Snapshot ${number}`, number > 1 && hereWith({ number: String(number - 1) }), !isNewest && hereWith({ number: String(number + 1) })),
  ];
});
