// What the pages show while the API is slow, down or refusing, and where the keyboard is afterwards.
import assert from 'node:assert/strict';
import { audit } from './audit.mjs';
import { browse, newVisitor, sees, signIn, spendAllowance, stack, texts } from './browser.mjs';

const down = (route) => route.fulfill({ status: 503, json: { error: 'the service is unavailable' } });
const hasFocus = (page, selector) => page.waitForFunction((selector) => document.activeElement.matches(selector), selector);

const READ = `/read/?url=${stack.crawled}/changing`;
/** A path, and what shows once it has loaded. */
const PUBLIC = [
  ['/', /pages in the index/], ['/?q=almanac', 'Tide tables'], [READ, 'second edition'], ['/agents/', '$0.02'],
  ['/catalog/', 'Open to all'], ['/bot/', 'can be reached at'], ['/privacy/', 'Questions go to'],
];
const ADMIN = [
  ['/', 'Crawl activity'], ['/indexes/', 'Listed and unlisted'], ['/indexes/one/?index=global', 'Failed URLs'],
  ['/sources/', 'What is crawled'], ['/documents/', 'Most recently fetched'], ['/documents/one/?id=1', 'Canonical text'],
  ['/documents/snapshot/?id=1&number=1', 'The first snapshot'], ['/lookup/?url=a.example', 'never come across'],
  ['/activity/', 'Every request made'], ['/payments/', 'settled payments'],
];

browse('every page says that it is loading, then that the API is down, and can be retried', async (page) => {
  await signIn(page);
  const all = [...PUBLIC.map((entry) => [stack.public, ...entry]), ...ADMIN.map((entry) => [stack.admin, ...entry])];
  for (const [origin, path, loaded] of all) {
    const outage = Promise.withResolvers();
    await page.route('**/api/**', (route) => outage.promise.then(() => down(route)));
    await page.goto(origin + path);
    await sees(page, /Loading…|Searching…/);
    outage.resolve();
    await sees(page, 'The service is unavailable.');
    await page.unrouteAll({ behavior: 'wait' });
    await page.getByRole('button', { name: 'Try again' }).click();
    await sees(page, loaded);
    await hasFocus(page, 'main [tabindex="-1"]');
  }
});

browse('an API that never answers is given up on', async (page) => {
  await page.clock.install();
  await page.route('**/api/**', () => {});
  await page.goto(`${stack.public}/catalog/`);
  await sees(page, 'Loading…');
  await page.clock.fastForward('00:31');
  await sees(page, 'The server did not answer.');
});

browse('with the API down, the page for agents shows no command that would fail', async (page) => {
  await page.route('**/api/about', down);
  await page.goto(`${stack.public}/agents/`);
  await sees(page, 'This server’s own terms could not be loaded');
  assert.doesNotMatch(await page.locator('main').innerText(), /WUZZY_URL|EAS_ATTESTER|mcpServers/);
  await audit(page, 'agents-down');
});

browse('a card whose counts fail says so, and can be retried', async (page) => {
  await page.route('**/api/indexes/*', down, { times: 1 });
  await page.goto(`${stack.public}/catalog/`);
  await sees(page, 'Its counts are not available');
  await sees(page, 'Holds');
  await audit(page, 'catalog-card-down');
  await page.getByRole('button', { name: 'Try again' }).click();
  await page.getByText('Holds').nth(1).waitFor();
});

browse('“Show more” and “Next” leave the keyboard on what they brought', async (page) => {
  const { indexes } = await (await fetch(`${stack.public}/api/indexes`)).json();
  await page.route('**/api/indexes', (route) => route.fulfill({ json: { indexes: Array(14).fill(indexes[0]) } }));
  await page.goto(`${stack.public}/catalog/`);
  await page.getByRole('button', { name: 'Show more (2 left)' }).press('Enter');
  await hasFocus(page, '.card:nth-child(13)');

  await page.goto(`${stack.public}/?q=paraffin`);
  await page.getByRole('link', { name: 'Next' }).press('Enter');
  await sees(page, '11–20 of');
  await page.keyboard.press('Tab');
  await hasFocus(page, '.result:first-child h2 a');

  await signIn(page, '/documents/');
  await page.getByRole('link', { name: 'Next' }).press('Enter');
  await sees(page, '26–50 of');
  await hasFocus(page, '#view');
});

browse('over the rate limit, the search runs by itself later and leaves the box alone', async (page, headers) => {
  await spendAllowance(headers);
  await page.clock.install();
  await page.goto(stack.public + READ);
  await sees(page, 'Too many searches for now');
  await page.goto(`${stack.public}/?q=almanac`);
  await sees(page, 'Too many searches for now');
  await page.fill('#q', 'half a new que');
  // The server's clock cannot be moved, so the visitor is.
  await page.context().setExtraHTTPHeaders(newVisitor());
  await page.clock.fastForward('49:00');
  assert.deepEqual(await texts(page, '.result h2'), ['Tide tables']);
  assert.equal(await page.inputValue('#q'), 'half a new que');
});

browse('a query with no words finds nothing, whatever vectors lie nearest', async (page) => {
  await page.goto(`${stack.public}/?q=%3F%3F%3F`);
  await sees(page, 'Nothing matches “???”');
  // This stack has no model, so an answer is made to look as if vectors alone had found it.
  await page.route('**/api/web-search', async (route) => {
    const answer = await (await route.fetch({ postData: { query: 'paraffin' } })).json();
    const results = answer.results.map((result) => ({ ...result, ranks: { lexical: null, vector: 1 } }));
    await route.fulfill({ json: { ...answer, weak: true, results } });
  });
  await page.goto(`${stack.public}/?q=%3F!`);
  await sees(page, 'Nothing matches “?!”');
  assert.deepEqual(await texts(page, '#summary'), ['No results']);
  await page.goto(`${stack.public}/?q=qqzz`);
  await sees(page, '1–10 of 25+ distant pages');
});

browse('on a first run, the catalog and the search page count the same manual', async (page) => {
  await page.goto(stack.firstRun);
  const [pages] = /\d+ pages of Wuzzy’s own manual/.exec((await texts(page, '.size'))[0]);
  await page.getByRole('link', { name: 'Indexes' }).click();
  await sees(page, pages);
  await audit(page, 'catalog-first-run');
});

browse('the bot page does not name itself as the contact', async (page) => {
  await page.goto(`${stack.firstRun}/bot/`);
  await sees(page, `(+${stack.firstRun}/bot)`);
  assert.doesNotMatch(await page.locator('main').innerText(), /can be reached at/);
  await page.goto(`${stack.firstRun}/agents/`);
  await sees(page, 'This server names no attester.');
});

browse('a table of the manual is read without scrolling sideways on a phone', async (page) => {
  await page.setViewportSize({ width: 390, height: 800 });
  await page.goto(`${stack.public}/manual/docs/crawling/`);
  const overflows = await page.locator('.scroll').evaluateAll((all) => all.map((table) => table.scrollWidth - table.clientWidth));
  assert.deepEqual(new Set(overflows), new Set([0]));
  assert.ok((await page.locator('td[data-heading="Value"]').last().boundingBox()).width > 300);
});
