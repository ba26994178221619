// The reading page, narrowing to a site, and paging while the index changes. These add pages to the store.
import assert from 'node:assert/strict';
import { audit } from './audit.mjs';
import { assertOnlyText, browse, sees, stack, texts } from './browser.mjs';
import { article, cli, contents, serve } from './operator.mjs';

const TITLES = '.result h2';
const GUIDE = `# Bee keeping

${'A hive wants a dry place out of the wind, and a keeper who looks in on it every week.\n\n'.repeat(40)}
#### Smoke

Light the **smoker** before you lift the lid, as [the next page](next.md#lid) shows.

## Odd things

${stack.hostile}

[A script](javascript:window.ran=1), ![a picture](https://pictures.example/bee.png) and \`<b>code</b>\`.

| Month | Job |
| --- | --- |
| May | Split |

3. Third
4. Fourth

${'>'.repeat(5000)} Deep.
`;
const pages = { '/bees.md': { type: 'text/markdown', body: GUIDE }, '/wax': article('Wax', 'Paraffin is not beeswax.') };
pages['/'] = contents(Object.keys(pages));
const site = await serve(pages);
await cli('crawl', site.url('/'));
await cli('embed');

const read = (url) => `${stack.public}/read/?${new URLSearchParams({ url })}`;

browse('a result opens into its text, with the passage marked and in view', async (page) => {
  await page.goto(`${stack.public}/?q=smoker`);
  await page.getByRole('link', { name: 'Read Bee keeping' }).click();
  const marked = (await texts(page, 'article mark')).join('');
  assert.match(marked, /Light the smoker before you lift the lid, as the next page shows\./);
  assert.ok(marked.length < GUIDE.length / 3);
  assert.ok(await page.evaluate(() => scrollY > 0 && document.querySelector('article mark').getBoundingClientRect().top < innerHeight));
  assert.deepEqual(await texts(page, 'h1'), ['Bee keeping']);
  assert.deepEqual(await texts(page, 'article th'), ['Month', 'Job']);
  assert.equal(await page.getAttribute('article ol', 'start'), '3');
});

browse('crawled markdown makes no markup of its own, no script link and no request', async (page) => {
  await page.goto(read(site.url('/bees.md#smoke')));
  await sees(page, stack.hostile);
  await sees(page, '<b>code</b>');
  await assertOnlyText(page);
  const links = await page.locator('article a').evaluateAll((all) => all.map((link) => link.href));
  assert.deepEqual(links, [site.url('/next.md#lid'), 'https://pictures.example/bee.png']);
  assert.equal(await page.locator('article blockquote').count(), 5000);
  assert.ok((await page.locator('article blockquote:last-child').count()) < 100);
});

browse('a result from before a change gets the newer text, with nothing marked', async (page) => {
  await page.goto(`${read(`${stack.crawled}/changing`)}&hash=${'0'.repeat(64)}&bytes=0-50`);
  await sees(page, 'This page has changed since that result');
  await sees(page, 'second edition');
  assert.equal(await page.locator('mark').count(), 0);
  await audit(page, 'read-changed');
});

browse('the home page shows the sites, and a search can be narrowed to one', async (page) => {
  await page.goto(stack.public);
  assert.match((await texts(page, '.sites li')).at(-1), new RegExp(`^${site.host}3 pages`));
  await audit(page, 'welcome-sites');
  await page.getByRole('link', { name: site.host }).click();
  await page.getByPlaceholder(`Search ${site.host}`).fill('paraffin');
  await page.keyboard.press('Enter');
  assert.deepEqual(await texts(page, TITLES), ['Wax']);
  await audit(page, 'results-narrowed');
  await page.getByLabel('Search in').selectOption('All sites');
  await sees(page, '1–10 of');
  await page.goBack();
  await sees(page, /^1 result$/);
  assert.equal(await page.getByLabel('Search in').inputValue(), site.host);
});

browse('pages keep their order while indexing goes on, which the page says', async (page) => {
  const add = async (name, text) => {
    const paths = Array.from({ length: 11 }, (_, number) => `/${name}/${number}`);
    const candles = Object.fromEntries(paths.map((path) => [path, article(`Candle ${path}`, `${path} ${text}`)]));
    await cli('crawl', (await serve({ ...candles, '/': contents(paths) })).url('/'));
  };
  await add('early', 'has some tallow, among a good many other words that water it down.');
  await cli('embed');
  await add('late', 'tallow tallow tallow.');

  await page.goto(`${stack.public}/?q=tallow`);
  await sees(page, 'Indexing is under way, with 12 pages to go.');
  const first = await texts(page, TITLES);
  await audit(page, 'results-indexing');
  await cli('embed');
  const seen = [...first];
  for (const range of ['11–20 of 22', '21–22 of 22']) {
    await page.getByRole('link', { name: 'Next' }).click();
    await sees(page, range);
    seen.push(...(await texts(page, TITLES)));
  }
  assert.equal(new Set(seen).size, 22);

  // Coming back from another page loads this one afresh.
  await page.goto(`${stack.public}/privacy/`);
  for (const range of ['21–22 of', '11–20 of', '1–10 of']) {
    await page.goBack();
    await sees(page, range);
  }
  assert.deepEqual(await texts(page, TITLES), first);
  await page.reload();
  await sees(page, '1–10 of 22');
  assert.ok((await texts(page, TITLES)).every((title) => title.includes('late')));
});

browse('what free search does not cover cannot be read', async (page) => {
  const own = await serve({ '/': article('Minutes', 'The quorum was met.') });
  await cli('crawl', own.url('/'), '--into', 'minutes');
  await cli('remove', site.url('/wax'));
  await cli('embed');
  for (const url of [own.url('/'), site.url('/wax'), site.url('/never')]) {
    await page.goto(`${read(url)}&index=minutes`);
    await sees(page, 'This page is not in the public index.');
  }
  for (const word of ['quorum', 'beeswax']) {
    await page.goto(`${stack.public}/?q=${word}`);
    await sees(page, 'Nothing matches');
  }
  await page.goto(read('javascript:window.ran=1'));
  await sees(page, 'There is nothing to read');
});
