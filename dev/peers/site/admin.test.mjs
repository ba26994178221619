import assert from 'node:assert/strict';
import { ROWS, assertOnlyText, browse, follow, panel, sees, signIn, stack, texts } from './browser.mjs';

const stats = await (await fetch(`${stack.admin}/api/admin/stats`, { headers: { 'x-admin-token': stack.token } })).json();

browse('nothing shows until the right token is given, and it stays out of URLs', async (page) => {
  const urls = [];
  page.on('request', (request) => urls.push(request.url()));
  await page.goto(stack.admin);
  await page.getByLabel('Admin token').fill('a guess');
  await page.keyboard.press('Enter');
  await sees(page, 'That token is not right.');
  assert.equal(await page.locator('.figures').count(), 0);

  await signIn(page);
  await follow(page, 'Activity');
  await sees(page, 'Every request made for a page');
  assert.ok(urls.every((url) => !url.includes(stack.token)));
});

browse('signing out forgets the token, and Back shows nothing', async (page) => {
  await signIn(page);
  await follow(page, 'Payments');
  await follow(page, 'Sign out', 'button');
  await sees(page, 'Admin token');
  await page.goBack();
  await sees(page, 'Admin token');
  assert.equal(await page.evaluate(() => sessionStorage.length), 0);
  assert.equal(await page.locator('.figures, #sign-out:visible').count(), 0);
});

browse('the overview has the totals, the hosts and both charts', async (page) => {
  await signIn(page);
  assert.ok((await texts(page, '.figures dd'))[0].startsWith(String(stats.documents)));
  await follow(page, 'Day');
  assert.equal((await texts(page, `${panel('Crawl activity')} .bar`)).length, 24);
  const crawled = (await texts(page, `${panel('Crawl activity')} .legend b`)).map(Number);
  assert.equal(crawled.reduce((sum, part) => sum + part), stats.fetches);
  // Two searches, and two indexes of two pages.
  assert.deepEqual(await texts(page, `${panel('Revenue')} .legend b`), ['$0.10']);
  assert.ok((await page.locator('.bar .revenue').last().boundingBox()).height > 10);

  await follow(page, new URL(stack.crawled).host);
  await sees(page, `${stats.documents} documents`);
});

browse('indexes show their progress, unlisted ones too', async (page) => {
  await signIn(page, '/indexes/');
  const [global, unlisted, listed] = await texts(page, ROWS);
  assert.match(global, /Wuzzy global index.*Ready.*The operator/);
  assert.match(unlisted, /Bob's reading.*Crawling.*1 to fetch.*Unlisted/);
  assert.ok(listed.startsWith(stack.hostile));
  await assertOnlyText(page);
  await follow(page, "Bob's reading");
  await follow(page, 'See its documents');
  assert.match((await texts(page, ROWS)).join('|'), /^Lantern 1http[^|]*$/);
});

browse('documents are filtered and paged', async (page) => {
  await signIn(page, '/documents/');
  await page.getByLabel('URL or title').fill('LANTERNS/');
  await page.keyboard.press('Enter');
  await sees(page, '1–25 of 30');
  await follow(page, 'Next');
  await sees(page, '26–30 of 30');
  await follow(page, 'Unattested');
  await sees(page, 'No documents match.');
  assert.equal(await page.getByLabel('URL or title').inputValue(), 'LANTERNS/');
});

browse('a document shows its provenance, snapshots and fetches', async (page) => {
  await signIn(page, '/documents/?filter=unattested');
  await follow(page, 'Tide tables');
  const [second, first] = await texts(page, `${panel('Snapshots')} ${ROWS}`);
  assert.match(second, /^Snapshot 2.*Unattested/);
  assert.match(first, /^Snapshot 1.*Attested0x/);
  assert.equal((await texts(page, `${panel('Fetch history')} ${ROWS}`)).length, 2);
  assert.match((await texts(page, 'pre'))[0], /second edition/);

  await page.goto(`${stack.admin}/documents/one/?id=999999`);
  await sees(page, 'No such document.');
});

browse('script tags in a document stay text', async (page) => {
  await signIn(page, '/documents/?q=hostile');
  await sees(page, stack.hostile);
  await assertOnlyText(page);
  await follow(page, stack.hostile);
  assert.match((await texts(page, 'pre'))[0], /<script/);
  assert.deepEqual(await texts(page, 'h1'), [stack.hostile]);
  await assertOnlyText(page);
});

browse('activity tells failed fetches from skipped ones', async (page) => {
  await signIn(page, '/activity/');
  await follow(page, 'Failed');
  assert.match((await texts(page, ROWS)).join('|'), /Failed[^|]*\/dead-link[^|]*404/);
  await follow(page, 'Skipped');
  const skipped = (await texts(page, ROWS)).join('|');
  assert.match(skipped, /Skipped[^|]*\/picture[^|]*image\/png/);
  assert.doesNotMatch(skipped, /dead-link/);
});

browse('payments show what settled, and where', async (page) => {
  await signIn(page, '/payments/');
  assert.equal((await texts(page, '.figures dd'))[0], '$0.104 settled payments');
  assert.equal(await page.locator('a[href^="https://sepolia.basescan.org/tx/0x"]').count(), 4);
  await follow(page, 'Open');
  await sees(page, 'No payments to show.');
});
