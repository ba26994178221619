// The four modules together on @permaweb/ao-loader, metered. The tests share one network, and run in order.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { before, test } from 'node:test';
import { MESSENGER, Network, load, tagList, tagOf } from './network.mjs';

const SITE = 'Rix7e0HB-8OAaimcoYkxTZB-dStgTOHWUik1DvKD5vM';
const LEASE_MS = 300_000;
const network = new Network();

const hash = (algorithm, data) => createHash(algorithm).update(data).digest('hex');
const page = (word) =>
  `<title>About ${word}</title><p>The ${word} is the subject of this page, which has enough words on it to be kept by a nest, café included.</p>`;
const withAction = (messages, action) => messages.filter((message) => tagOf(message, 'Action') === action);
const request = (owner, nest, Path) => network.send(owner, nest, { Action: 'Request-Crawl', 'TX-Id': SITE, Path });
const found = async (nest, query) => (await network.view(nest, 'Search', query)).map((hit) => hit.URL);

function spawnNest(id, owner, code) {
  return network.spawn('nest', id, owner, { 'Nest-Registry': 'registry', 'Crawl-Request-Queue': 'queue', 'Registration-Code': code });
}

async function poll(crawler) {
  await network.send('operator', crawler, { Action: 'Poll' });
  return (await network.view(crawler, 'View-State')).current_task;
}

function deliver(crawler, task, html) {
  return network.send('operator', crawler, { Action: 'Deliver-Content', 'Canonical-Id': task.canonical_id, Attempt: task.attempt }, html);
}

before(async () => {
  await network.spawn('registry', 'registry', 'operator', { 'Crawl-Request-Queue': 'queue' });
  await network.spawn('queue', 'queue', 'operator', { 'Nest-Registry': 'registry' });
  for (const crawler of ['crawler', 'spare']) {
    await network.spawn('crawler', crawler, 'operator', { 'Crawl-Request-Queue': 'queue', Gateway: 'http://127.0.0.1:9' });
    await network.send('operator', 'queue', { Action: 'Add-Crawler', 'Crawler-Id': crawler });
  }
});

test('two nests register with one-time codes', async () => {
  const addCode = (code, tags) =>
    network.send('operator', 'registry', { Action: 'Add-Registration-Code', 'Registration-Hash': hash('sha512', code), ...tags });
  await addCode('first', {});
  await addCode('second', { 'Registration-Owner': 'bob' });
  await network.send('bob', 'registry', { Action: 'Approve-Nest', 'Registration-Hash': hash('sha512', 'second'), 'Nest-Id': 'nest-b' });

  const stolen = await spawnNest('thief', 'mallory', 'second');
  assert.match(withAction(stolen, 'Register-Nest-Error')[0].Data, /bound to bob/);
  await spawnNest('nest-a', 'ann', 'first');
  await spawnNest('nest-b', 'bob', 'second');
  assert.deepEqual((await network.view('queue', 'View-State')).registered_nests, ['nest-a', 'nest-b']);
});

test('a target that both request is fetched once, reaches both, and both find it', async () => {
  await request('ann', 'nest-a', 'otter.html');
  await request('bob', 'nest-b', '/otter.html');
  const task = await poll('crawler');
  assert.equal(await poll('spare'), null);
  await deliver('crawler', task, page('otter'));
  assert.equal(await poll('crawler'), null);
  assert.equal((await network.view('queue', 'View-State')).crawl_requests[0].status, 'completed');

  for (const nest of ['nest-a', 'nest-b']) {
    const [hit, ...others] = await network.view(nest, 'Search', 'otters cafe');
    const stored = JSON.parse((await network.ask('reader', nest, { Action: 'Get-Document', 'Document-Id': hit.DocumentId })).Data);
    assert.deepEqual([hit.URL, hit.Title, others], [`ar://${SITE}/otter.html`, 'About otter', []]);
    assert.equal(hit.Provenance.rawHash, hash('sha256', page('otter')));
    assert.equal(hit.Provenance.contentHash, hash('sha256', stored.Markdown));
  }
});

test('a crawler that dies loses no task', async () => {
  await request('ann', 'nest-a', 'heron.html');
  const lost = await poll('crawler');
  network.down.add('crawler');
  assert.equal(await poll('spare'), null);
  network.now += LEASE_MS;
  await deliver('spare', await poll('spare'), page('heron'));
  network.down.clear();

  assert.equal(withAction(await deliver('crawler', lost, page('stale')), 'Deliver-Content-Error').length, 1);
  assert.deepEqual([await found('nest-a', 'heron'), await found('nest-a', 'stale')], [[`ar://${SITE}/heron.html`], []]);
});

test('a relayed page is canonicalized inside the crawler', async () => {
  await network.send('operator', 'spare', { Action: 'Configure', 'Content-Source': 'relay' });
  await request('bob', 'nest-b', 'lynx.html');
  const [asked] = withAction(await network.send('operator', 'spare', { Action: 'Poll' }), 'Relay-Result');
  assert.equal(tagOf(asked, 'relay-path'), `http://127.0.0.1:9/${SITE}/lynx.html`);
  const response = tagList({ status: 200, 'content-type': 'text/html', body: page('lynx') });
  await network.deliver({ ...asked, Tags: [...asked.Tags.filter((tag) => tag.name !== 'resolve'), ...response] });
  assert.deepEqual(await found('nest-b', 'lynx'), [`ar://${SITE}/lynx.html`]);
});

test('spent codes, unregistered nests and forged senders are refused', async () => {
  const spent = await network.send('mallory', 'thief', { Action: 'Register', 'Registration-Code': 'first' });
  assert.match(withAction(spent, 'Register-Nest-Error')[0].Data, /already spent/);
  assert.match(withAction(await request('mallory', 'thief', 'a'), 'Request-Crawl-Error')[0].Data, /Only registered nests/);

  const Tags = tagList({ Action: 'Notify-Nest-Registered', 'Nest-Id': 'thief', 'From-Process': 'registry' });
  const [refusal] = await network.deliver({ Owner: 'mallory', From: 'registry', Target: 'queue', Tags });
  assert.deepEqual([refusal.Target, tagOf(refusal, 'Action')], ['mallory', 'Notify-Nest-Registered-Error']);
  assert.deepEqual((await network.view('queue', 'View-State')).registered_nests, ['nest-a', 'nest-b']);
});

test('a replay on a new instance gives the same replies and the same state', async () => {
  for (const id of ['registry', 'queue', 'spare', 'nest-a']) {
    await network.send('reader', id, { Action: 'Export-State' });
    const { kind, env, history } = network.processes.get(id);
    const handle = await load(kind);
    const replay = async (memory) => {
      for (const { message, Messages } of history) {
        const result = await handle(memory, message, env);
        assert.deepEqual(result.Messages, Messages);
        memory = result.Memory;
      }
      return hash('sha256', memory);
    };
    const blank = (await handle(null, {}, {})).Memory;
    assert.equal(await replay(blank), await replay(blank), `the memory of ${id}`);
  }
});

test('no message traps a process', async () => {
  const index = { Action: 'Index-Document', 'Document-Url': 'ar://docs', 'Document-Last-Crawled-At': 1, 'Document-Content-Type': 'text/html' };
  const nested = (tag, depth) => `<${tag}>`.repeat(depth) + page('deep');
  const depths = [500, 4000, 20_000];
  const bodies = ['', '\0', '\ud800', '['.repeat(100_000), 'x'.repeat(11 << 20), ...['div', 'b', 'ul><li', 'table><td'].flatMap((tag) => depths.map((depth) => nested(tag, depth)))];
  for (const body of bodies) {
    await network.send('ann', 'nest-a', index, body);
  }
  for (const Action of ['Update-Roles', 'Import-State', 'Search', 'Request-Crawl']) {
    await network.send('ann', 'nest-a', { Action }, '['.repeat(100_000));
  }
  await network.send('mallory', 'registry', { Action: 'Register-Nest' }, `{"owner":"a","acl":[${'0,'.repeat(5e6)}0]}`);
  for (const Target of ['registry', 'queue', 'crawler', 'nest-a']) {
    await network.deliver({ Target, Owner: MESSENGER, From: 7, Tags: [{ name: null }, { value: [] }], Data: { type: 'Buffer' }, Timestamp: -1 });
  }
  assert.deepEqual(await found('nest-a', 'otter'), [`ar://${SITE}/otter.html`]);
});
