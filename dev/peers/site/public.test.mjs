import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { assertOnlyText, browse, sees, stack, texts } from './browser.mjs';

const TITLES = '.result h2';
const focused = (page) => page.evaluate(() => document.activeElement.id || document.activeElement.textContent);

browse('a search puts its query in the URL and marks its words', async (page) => {
  await page.goto(stack.public);
  await sees(page, /\d+ pages in the index/);
  await page.keyboard.type('the almanacs');
  await page.keyboard.press('Enter');
  assert.deepEqual(await texts(page, TITLES), ['Tide tables']);
  assert.equal(page.url(), `${stack.public}/?q=the+almanacs`);
  assert.equal(await page.title(), 'the almanacs · Wuzzy');
  assert.deepEqual(await texts(page, 'mark'), ['almanac']);
  assert.match((await texts(page, '.snippet'))[0], /^Spring · The second edition/);
  assert.deepEqual(await texts(page, '#summary'), ['1 result']);

  await page.goBack();
  await sees(page, /pages in the index/);
  assert.equal(await page.locator(TITLES).count(), 0);
});

browse('a result links to its section, and shows code as code', async (page) => {
  await page.goto(`${stack.public}/?q=almanac`);
  assert.deepEqual(await texts(page, '.snippet code'), ['tide.at()']);
  assert.equal(await page.locator('.result > pre code').textContent(), 'if (moon < 1) {\n  tide.at(<b>noon);\n}');
  assert.doesNotMatch((await texts(page, '.snippet'))[0], /moon/);
  assert.equal(await page.getAttribute(`${TITLES} a`, 'href'), `${stack.crawled}/changing#spring`);
});

browse('names, accents and scripts without spaces are marked', async (page) => {
  await page.goto(stack.public);
  const marks = (query, text) =>
    page.evaluate(async ([query, text]) => {
      const parts = (await import('/assets/public/highlight.js')).highlighter(query)(text);
      return parts.map((part) => (typeof part === 'string' ? part : `[${part.textContent}]`)).join('');
    }, [query, text]);
  assert.equal(await marks('get logs', 'Call eth_getLogs, not login.'), 'Call eth_[getLogs], not login.');
  assert.equal(await marks('cafe deploying', 'Café: deployment'), '[Café]: [deployment]');
  assert.equal(await marks('検索', '全文検索です'), '全文[検索]です');
  assert.equal(await marks('to be (.*', 'To be or not'), '[To be] or not');
});

browse('pages follow one another, and a floor is shown as one', async (page) => {
  await page.goto(`${stack.public}/?q=paraffin`);
  const seen = [];
  for (const range of ['1–10', '11–20', '21–25']) {
    if (seen.length > 0) await page.getByRole('link', { name: 'Next' }).click();
    await sees(page, `${range} of 25+ results`);
    seen.push(...(await texts(page, TITLES)));
  }
  assert.equal(new Set(seen).size, 25);
  assert.equal(await page.getByRole('link', { name: 'Next' }).count(), 0);
  assert.equal(page.url(), `${stack.public}/?q=paraffin&page=3`);

  await page.goBack();
  await sees(page, '11–20 of');
  await page.reload();
  assert.deepEqual(await texts(page, TITLES), seen.slice(10, 20));
  await page.goto(`${stack.public}/?q=paraffin&page=9`);
  await sees(page, 'The results end before this page');
});

browse('weak matches come with a warning', async (page) => {
  await page.goto(`${stack.public}/?q=paraffin+qqzz+zzqq+qzqz`);
  await sees(page, 'No close match');
  assert.equal((await texts(page, TITLES)).length, 10);
});

browse('the keyboard reaches results and receipts', async (page) => {
  await page.goto(`${stack.public}/?q=paraffin`);
  const titles = await texts(page, TITLES);
  for (const [key, expected] of [['/', 'q'], ['ArrowDown', titles[0]], ['ArrowDown', titles[1]], ['ArrowUp', titles[0]]]) {
    await page.keyboard.press(key);
    assert.equal(await focused(page), expected);
  }
  assert.equal(await page.inputValue('#q'), 'paraffin');
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await sees(page, 'Check it yourself');
});

browse('a receipt shows the provenance that the API gave, and can be saved', async (page) => {
  const answered = page.waitForResponse('**/api/web-search');
  await page.goto(`${stack.public}/?q=paraffin`);
  const [result] = (await (await answered).json()).results;
  const { contentHash, rawHash, attestationUid, attestationUrl, attester } = result.provenance;
  await sees(page, 'Attested on Base Sepolia');
  await page.locator('summary').first().click();
  const [slip] = await texts(page, '.slip');
  for (const fact of [result.url, contentHash, rawHash, attester, result.passage.text, 'wuzzy-agent verify']) {
    assert.ok(slip.includes(fact), fact);
  }
  assert.equal(await page.getByRole('link', { name: attestationUid }).getAttribute('href'), attestationUrl);

  const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Save receipt.json').click()]);
  assert.deepEqual(JSON.parse(await readFile(await download.path(), 'utf8')), result);
});

browse('a page that is not attested claims no proof', async (page) => {
  await page.goto(`${stack.public}/?q=almanac`);
  await sees(page, 'Not attested');
  await page.locator('summary').click();
  await sees(page, 'rests on this server’s word');
  assert.equal(await page.locator('.slip a[href*="easscan"]').count(), 0);
});

browse('script tags in a title, a passage, a query and an index’s name stay text', async (page) => {
  await page.goto(`${stack.public}/?q=marzipan`);
  assert.deepEqual(await texts(page, TITLES), [stack.hostile]);
  assert.equal(await page.getAttribute(`${TITLES} a`, 'href'), `${stack.crawled}/hostile?x=%22%3E%3Cscript%3E`);
  await page.locator('summary').click();
  assert.match((await texts(page, '.slip blockquote'))[0], /<script/);
  await assertOnlyText(page);

  await page.goto(`${stack.public}/?q=${encodeURIComponent('<qqzz onzzqq="zqzq">')}`);
  await sees(page, 'Nothing matches “<qqzz onzzqq="zqzq">”');

  await page.goto(`${stack.public}/catalog/`);
  assert.deepEqual(await texts(page, '.card h2'), ['Wuzzy global index', stack.hostile]);
  await assertOnlyText(page);
});

browse('only a web address becomes a link', async (page) => {
  await page.goto(stack.public);
  const tags = await page.evaluate(async () => {
    const { outsideLink } = await import('/assets/shared/dom.js');
    return ['https://a.test/', 'javascript:window.ran=1', ' https://a.test/', 'data:text/html,x'].map((url) => outsideLink(url).tagName);
  });
  assert.deepEqual(tags, ['A', 'SPAN', 'SPAN', 'SPAN']);
});

browse('each failure says what happened, and a passing one can be retried', async (page) => {
  await page.goto(`${stack.public}/?q=${'é'.repeat(4001)}`);
  await sees(page, 'Query is over 4000 characters; shorten it.');

  for (const [fault, message] of [
    [(route) => route.fulfill({ status: 404, json: { error: 'no such route' } }), 'Free search is switched off here'],
    [(route) => route.fulfill({ status: 502, body: '<h1>Bad gateway</h1>' }), 'The server answered with status 502.'],
    [(route) => route.abort(), 'The server did not answer.'],
  ]) {
    await page.route('**/api/web-search', fault, { times: 1 });
    await page.goto(`${stack.public}/?q=almanac`);
    await sees(page, message);
  }
  await page.getByRole('button', { name: 'Try again' }).click();
  assert.deepEqual(await texts(page, TITLES), ['Tide tables']);
});

browse('a slow answer does not replace a newer one', async (page) => {
  const held = Promise.withResolvers();
  await page.route('**/api/web-search', held.resolve, { times: 1 });
  await page.goto(`${stack.public}/?q=paraffin`);
  const slow = await held.promise;
  await page.fill('#q', 'almanac');
  await page.keyboard.press('Enter');
  await sees(page, 'Tide tables');
  await Promise.all([page.waitForEvent('requestfinished', (request) => request.postData()?.includes('paraffin')), slow.continue()]);
  await page.evaluate(() => fetch('/api/healthz'));
  assert.deepEqual(await texts(page, TITLES), ['Tide tables']);
});

browse('the static pages show this server’s own terms', async (page) => {
  await page.goto(`${stack.public}/agents/`);
  for (const term of ['$0.01', '$0.02', stack.payTo, `WUZZY_URL=${stack.public}/api`, 'X402_NETWORK=base-sepolia']) await sees(page, term);
  assert.deepEqual(JSON.parse((await texts(page, 'pre'))[0]).mcpServers.wuzzy, { type: 'http', url: `${stack.public}/api/mcp` });
  await sees(page, `EAS_ATTESTER=${stack.attester}`);
  await page.getByRole('link', { name: 'Privacy' }).click();
  await sees(page, 'An open index’s URLs are public');
  await page.getByRole('link', { name: 'For site owners' }).click();
  await sees(page, /WuzzyBot\/[\d.]+ \(\+crawler@example.com\)/);
  assert.equal(await page.getByRole('link', { name: 'crawler@example.com' }).getAttribute('href'), 'mailto:crawler@example.com');
});
