// `gas.mjs DOCUMENTS_JSON`: fills a nest on the official loader, and prints the mean cost of each kind of work.
import { readFileSync } from 'node:fs';
import { load, tagList, tagOf } from './network.mjs';

const QUERIES = [
  'borrow checker lifetime',
  'the trait object',
  'the',
  'How do I share mutable state between threads without causing a data race or a deadlock?',
];
const documents = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const env = { Process: { Id: 'nest', Owner: 'owner', Tags: [] } };
// Memory stays in the instance, so that the times leave out copying a snapshot.
const handle = await load('nest', { UNSAFE_MEMORY: true });
const rows = [];

async function send(tags, Data) {
  const result = await handle(null, { Id: 'message', Owner: 'owner', From: 'owner', Target: 'nest', Tags: tagList(tags), Data }, env);
  if (result.Output.data) throw new Error(result.Output.data);
  return result;
}

function index(number) {
  const tags = { 'Document-Url': `ar://docs/${number}`, 'Document-Last-Crawled-At': 1_700_000_000_000, 'Document-Content-Type': 'text/markdown' };
  return send({ Action: 'Index-Document', ...tags }, documents[number]);
}

/** The mean cost of `work` for each number from `first` up to `end`. */
async function mean(first, end, work) {
  const began = process.threadCpuUsage();
  let gas = 0;
  for (let number = first; number < end; number += 1) gas += (await work(number)).GasUsed;
  const { user, system } = process.threadCpuUsage(began);
  return { gas: gas / (end - first), milliseconds: (user + system) / 1000 / (end - first) };
}

let held = 0;
for (const size of new Set([1000, documents.length])) {
  const note = (work, cost) => rows.push({ documents: size, work, ...cost });
  const first = Math.max(held, size - 1000);
  await mean(held, first, index);
  note(`Index one (mean of numbers ${first + 1} to ${size})`, await mean(first, size, index));
  note('Replace one (mean of numbers 1 to 200)', await mean(0, 200, index));
  for (const query of QUERIES) {
    const search = () => send({ Action: 'Search' }, query);
    const total = tagOf((await search()).Messages[0], 'total');
    note(`Search \`${query}\` (${total} hits)`, await mean(0, 7, search));
  }
  const { Memory, Messages } = await send({ Action: 'Nest-Info' });
  const [memory, counted] = [Memory.byteLength, JSON.parse(Messages[0].Data).bytes_used].map((bytes) => (bytes / 2 ** 20).toFixed(1));
  console.error(`${size} documents: ${memory} MiB of memory, of which the nest counts ${counted} against its capacity`);
  held = size;
}
console.log(JSON.stringify(rows));
