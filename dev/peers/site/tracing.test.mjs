// How an operator finds out what became of a URL, a page, an index or a source. These add pages to the store.
import assert from 'node:assert/strict';
import { mkdtemp, writeFile } from 'node:fs/promises';
import { pathToFileURL } from 'node:url';
import { audit } from './audit.mjs';
import { ROWS, browse, follow, panel, sees, signIn, stack, texts } from './browser.mjs';
import { agent, article, cli, contents, serve } from './operator.mjs';

const KNOTS = ['bowline', 'hitch', 'bend', 'splice'];
const pages = {
  '/robots.txt': { body: 'User-agent: *\nDisallow: /cellar' },
  '/cellar': article('Cellar', 'Not for crawlers.'),
  '/old': { status: 301, location: '/new' },
  '/new': article('New', 'The page that the old one became.'),
  '/app': { type: 'text/html', body: '<title>App</title><div id="root"></div><script src="/app.js"></script><noscript>You need to enable JavaScript.</noscript>' },
  '/leaving': article('Leaving', 'It will be gone.'),
  '/mistake': article('Mistake', 'Its attestation will be revoked.'),
  '/secret': article('Secret', 'It will be erased.'),
};
pages['/'] = contents([...Object.keys(pages).slice(1), '/broken']);
const site = await serve(pages);
const rope = Object.fromEntries(KNOTS.map((knot) => [`/${knot}`, article(knot, `How to tie a ${knot}. `.repeat(30))]));
const knots = await serve(Object.assign(rope, { '/': contents(Object.keys(rope)) }));
const closed = await serve({});
closed.stop();

await cli('crawl', site.url('/'), '--every', '2d');
await cli('crawl', knots.url('/'));
await assert.rejects(cli('crawl', closed.url('/')));
await cli('embed');
await cli('attest');
await cli('revoke', site.url('/mistake'));
await cli('remove', site.url('/secret'), '--erase', '--yes');
delete pages['/leaving'];
await cli('crawl', '--all', site.url('/'));

const admin = async (path) => (await fetch(`${stack.admin}/api/admin${path}`, { headers: { 'x-admin-token': stack.token } })).json();

async function lookUp(page, url) {
  await page.getByLabel('URL').fill(url);
  await Promise.all([page.waitForEvent('load'), page.keyboard.press('Enter')]);
  return (await texts(page, '#view .notice'))[0];
}

browse('any URL can be looked up, and gets its reason', async (page) => {
  await signIn(page, '/lookup/');
  for (const [url, reason] of [
    [site.url('/new#a-section'), /^In search/],
    [` ${site.host}/new `, /^In search/],
    [site.url('/cellar#top'), /passed over.*robots\.txt/],
    [site.url('/app'), /passed over.*needs JavaScript/],
    [site.url('/broken'), /could not be fetched.*404/],
    [site.url('/leaving'), /withdrawn on.*404/],
    [site.url('/secret'), /operator removed it.*erased/],
    [closed.url('/'), /could not be fetched.*connection failed/],
    [closed.url('/guide'), /no crawl has reached it.*connection failed/],
    [`${stack.crawled}/not-fetched-yet`, /waits to be fetched/],
    ['ftp://files.example/', /not an http or https URL/],
    [knots.url('/hitch/'), /never come across it/],
  ]) {
    assert.match(await lookUp(page, url), reason, url);
  }
  await follow(page, knots.url('/hitch'));
  await sees(page, /^In search$/);
  await audit(page, 'lookup-stored');
  assert.match(await lookUp(page, site.url('/old')), /it has moved.*\/new/);
  await audit(page, 'lookup-moved');
});

browse('a private page is explained to the operator, and hidden from the public', async (page) => {
  const file = `${await mkdtemp(`${stack.programs.cwd}/notes-`)}/pay.md`;
  await writeFile(file, `# Pay\n\n${'The honorarium is not for strangers to know. '.repeat(5)}`);
  await cli('crawl', file.replace('/pay.md', ''));
  await cli('embed');
  await signIn(page, '/lookup/');
  assert.match(await lookUp(page, pathToFileURL(file).href), /^In search.*private.*free search does not find it/);
  await page.goto(`${stack.public}/read/?url=${pathToFileURL(file)}`);
  await sees(page, 'There is nothing to read');
  await page.goto(`${stack.public}/?q=honorarium`);
  await sees(page, 'Nothing matches');
});

browse('activity is filtered by host and by an index’s name', async (page) => {
  await signIn(page, '/activity/');
  await page.getByLabel('Host').fill(site.url('/'));
  await follow(page, 'Filter', 'button');
  assert.ok((await texts(page, ROWS)).every((row) => row.includes(site.host)));
  await follow(page, 'Skipped');
  assert.match((await texts(page, ROWS))[0], /\/app.*needs JavaScript/);

  await page.goto(`${stack.admin}/activity/?filter=failed&index=global&host=${site.host}`);
  await sees(page, site.url('/broken'));
  for (const screen of ['activity', 'documents']) {
    await page.goto(`${stack.admin}/${screen}/`);
    await page.getByLabel('Index').fill("bob's READING");
    await follow(page, 'Filter', 'button');
    assert.match((await texts(page, ROWS)).join('|'), /^[^|]*\/lanterns\/1[^|]*$/);
  }
});

browse('any snapshot opens, with the diff from the one before', async (page) => {
  await signIn(page, '/documents/?q=tide');
  await follow(page, 'Tide tables');
  await follow(page, 'Snapshot 2');
  assert.match((await texts(page, '.diff del')).join(), /first edition/);
  assert.match((await texts(page, '.diff ins')).join(), /second edition.*<b>noon/);
  await audit(page, 'snapshot');
  await follow(page, 'Previous');
  assert.match((await texts(page, 'pre')).join('|'), /^[^|]*first edition[^|]*$/);
});

browse('a long history goes on past fifty', async (page) => {
  await signIn(page, '/documents/?q=Lantern+30');
  await follow(page, 'Lantern 30');
  assert.equal((await texts(page, `${panel('Snapshots')} ${ROWS}`)).length, 50);
  await follow(page, 'Older');
  assert.deepEqual(await texts(page, `${panel('Snapshots')} .main a`), [5, 4, 3, 2, 1].map((number) => `Snapshot ${number}`));
  await follow(page, 'See older fetches');
  assert.equal((await texts(page, ROWS)).length, 5);
});

browse('a withdrawn page has its last fetch, and a revoked one is called so', async (page) => {
  await signIn(page, `/documents/?q=${encodeURIComponent(site.url('/leaving#top'))}`);
  const [last, first] = await admin(`/activity?host=${site.host}`).then((all) => all.filter(({ url }) => url.endsWith('/leaving')));
  assert.ok(last.fetched_at > first.fetched_at);
  assert.equal(await page.getAttribute(`${ROWS} time`, 'datetime'), last.fetched_at);

  await page.goto(`${stack.admin}/documents/?q=${site.url('/mistake')}`);
  assert.deepEqual((await texts(page, `${ROWS} .badge`)).slice(1), ['Revoked']);
  await follow(page, 'Mistake');
  await sees(page, 'Canonical text');
  assert.doesNotMatch(await page.locator('#view').innerText(), /Unattested/);
});

browse('every screen counts the same attested pages', async (page) => {
  await signIn(page);
  const figure = () => page.locator('.figures div:has(dt:text-is("Attested")) dd').evaluate((dd) => dd.firstChild.textContent);
  const attested = await figure();
  await page.goto(`${stack.admin}/documents/?filter=attested`);
  await sees(page, `${attested} documents`);
  const others = (await admin('/indexes')).find(({ slug }) => slug === 'minutes')?.attested ?? 0;
  await page.goto(`${stack.admin}/indexes/one/?index=global`);
  assert.equal(Number(await figure()) + others, Number(attested));
  await sees(page, site.url('/broken'));
});

browse('sources show their schedule, their last run and what is held back', async (page) => {
  for (const knot of KNOTS) rope[`/${knot}`] = article('Back soon', 'We are working on the site.');
  await cli('crawl', '--all', knots.url('/')).catch(({ stdout, stderr }) => assert.match(stdout + stderr, /held back/));
  await signIn(page, '/sources/');
  const row = (host) => page.locator(`${panel('What is crawled')} ${ROWS}`, { hasText: host });
  assert.match(await row(site.host).textContent(), /Every 2 daysNext in 1 day(just now|\d+ minutes? ago)/);
  assert.equal((await texts(page, `${panel('Held-back changes')} ${ROWS}`)).length, KNOTS.length);
  await audit(page, 'sources');
  await row(knots.host).getByRole('link', { name: '4', exact: true }).click();
  await sees(page, '4 documents');
});

browse('an index updates by itself, and lists its failures, its balance and its payments', async (page) => {
  const shop = await serve({ '/': contents(['/one']), '/one': article('One', 'The only page.') });
  await agent('commission', '--yes', '--name', 'Shop', '--site', shop.url('/'), '--max-pages', '5');
  await agent('commission', '--yes', '--name', 'Ruins', shop.url('/fallen'));
  await signIn(page, '/payments/');
  await follow(page, 'Ruins');
  await sees(page, '1 to fetch');
  await page.getByRole('link', { name: 'See its activity' }).focus();
  await cli('worker', '--once');
  await sees(page, 'It has no pages');
  assert.equal(await page.evaluate(() => document.activeElement.textContent), 'See its activity');
  assert.deepEqual(await texts(page, `${panel('Progress')} .badge`), ['Failed']);
  assert.match((await texts(page, `${panel('Failed URLs')} ${ROWS}`)).join('|'), /^[^|]*\/fallenHTTP 404$/);
  assert.match((await texts(page, `${panel('Payments')} ${ROWS}`)).join('|'), /^Settled[^|]*\$0\.02[^|]*$/);
  await audit(page, 'index-failed');

  await page.goto(`${stack.admin}/indexes/one/?index=shop`);
  assert.match((await texts(page, '.figures dd'))[2], /^3 pages2 spent on pages/);
  await audit(page, 'index-site');
  await page.route('**/api/**', (route) => route.abort());
  await sees(page, 'this may be out of date');

  await page.unrouteAll();
  await page.goto(`${stack.public}/catalog/`);
  assert.deepEqual(await texts(page, '.card:has(h2:text-is("Ruins")) .badge'), ['Failed']);
});
