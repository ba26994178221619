// The form of /verify/. It sends nothing until the visitor asks, and then only attestation UIDs, to the node.

import { byId, fill, h, notice } from '../shared/dom.js';
import { NETWORKS, connect } from './chain.js';
import { check } from './check.js';
import { verdict } from './verdict.js';

/** @typedef {import('./check.js').Saved} Saved */

const LARGEST_FILE_MIB = 64;

const form = byId('check', HTMLFormElement);
const [chooser, pasted] = [byId('file', HTMLInputElement), byId('pasted', HTMLTextAreaElement)];
const [nodeField, attesterField] = [byId('node', HTMLInputElement), byId('attester', HTMLInputElement)];
const [summary, verdicts] = [byId('summary', HTMLElement), byId('verdicts', HTMLElement)];
/** Counts changes to the form, so that no verdict is shown beside another file than its own. */
let version = 0;

function forget() {
  version++;
  fill(summary);
  fill(verdicts);
}

/** The text of the chosen file, or else what was pasted. */
async function savedText() {
  const file = chooser.files?.[0];
  if (!file) return pasted.value;
  if (file.size > LARGEST_FILE_MIB << 20) throw new Error(`The file is over ${LARGEST_FILE_MIB} MiB. Split it, or use wuzzy-agent.`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  // PowerShell saves a command's output as UTF-16.
  return new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8').decode(bytes);
}

/**
 * The results in a response, in a list, or alone.
 * @param {string} text
 * @returns {Saved[]}
 */
function resultsIn(text) {
  if (!text.trim()) throw new Error('Choose a file, or paste its text.');
  let saved;
  try {
    saved = JSON.parse(text.trim());
  } catch {
    throw new Error('That is not one whole JSON value. Give a search response, a result or a proof as it came.');
  }
  const results = [saved?.results ?? saved].flat();
  if (!results.length) throw new Error('The response has no results.');
  const broken = results.findIndex((result) => typeof result?.url !== 'string' || !result.provenance);
  if (broken >= 0) throw new Error(`Result ${broken + 1} is not a receipt: it needs its url and its provenance.`);
  return results;
}

/** @param {number} began The form's version. */
async function checkAll(began) {
  if (!crypto.subtle) throw new Error('Browsers hash only on pages that come by https. Save this page, and open the copy.');
  const [results, trusted] = [resultsIn(await savedText()), attesterField.value.trim()];
  if (!/^(0x[0-9a-f]{40})?$/i.test(trusted)) throw new Error('An attester’s address is 0x and 40 hex digits.');
  const named = results.map(({ provenance }) => NETWORKS.get(provenance.chainId ?? 0)).find(Boolean);
  const node = nodeField.value.trim() || named?.node;
  if (!node && results.every(({ provenance }) => !provenance.attestationUid)) throw new Error('It was saved before its page was attested. Search again later.');
  if (!node || !/^https?:\/\//i.test(node)) throw new Error('Name a node of the file’s chain, by an address that starts with https://.');

  const chain = await connect(node);
  let holding = 0;
  for (const result of results) {
    const finding = await check(result, chain, trusted || `${result.provenance.attester}`);
    if (version !== began) return;
    verdicts.append(verdict(result, finding, Boolean(trusted)));
    if ('gaps' in finding && !finding.gaps.length) holding++;
  }
  const tally = `${holding} of ${results.length} ${results.length === 1 ? 'result' : 'results'}`;
  const heading = trusted || !holding ? `${tally} passed` : `${tally} would pass, if you trust the attester`;
  fill(summary, h('h2', {}, heading), h('p', { class: 'faint' }, `As the node at ${new URL(node).host} has it.`));
  summary.scrollIntoView({ block: 'start' });
}

form.addEventListener('submit', (event) => {
  event.preventDefault();
  forget();
  const began = version;
  fill(summary, h('p', {}, 'Checking…'));
  checkAll(began).catch((error) => version === began && fill(summary, notice('bad', 'Nothing was checked', error.message)));
});
form.addEventListener('input', ({ target }) => {
  if (target === chooser) pasted.value = '';
  if (target === pasted) chooser.value = '';
  forget();
});
addEventListener('dragover', (event) => event.preventDefault());
addEventListener('drop', (event) => {
  if (!event.dataTransfer?.files.length) return;
  event.preventDefault();
  [chooser.files, pasted.value] = [event.dataTransfer.files, ''];
  forget();
});

/** A link may carry a file's JSON as its fragment, which no server sees. It cannot choose the node or the attester. */
function takeFragment() {
  const text = new URLSearchParams(`text=${location.hash.slice(1).replace(/[+&]/g, encodeURIComponent)}`).get('text') ?? '';
  if (!/^\s*[[{]/.test(text)) return;
  [chooser.value, pasted.value] = ['', text];
  forget();
}
addEventListener('hashchange', takeFragment);
takeFragment();

// A saved copy has no site around it.
for (const part of document.querySelectorAll('[data-site]')) part.toggleAttribute('hidden', location.protocol === 'file:');
