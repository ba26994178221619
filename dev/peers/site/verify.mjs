// /verify/, for `cargo xtask e2e quotations`: first as the site serves it, then as a saved copy with no service.
// With SCREENSHOTS set to a folder, also saves pictures there.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import axe from 'axe-core';
import { plain } from '../../../crates/site/assets/verify/plain.js';
import { DESKTOP, PHONE, browse, sees, stack, texts } from './browser.mjs';

const { node, attester, folder, quote } = stack;
const saved = pathToFileURL(`${folder}/verify.html`).href;
const quotation = () => readFileSync(`${folder}/quotation.json`, 'utf8');

async function check(page, trusted = attester, asked = node) {
  // The header that stands in for a proxy's is not one that a node lets a page send.
  await page.context().setExtraHTTPHeaders({});
  await page.getByLabel('Attester that you trust').fill(trusted);
  await page.getByLabel('Node', { exact: true }).fill(asked);
  await page.getByRole('button', { name: 'Check' }).click();
  return (await texts(page, '#summary h2, #summary .notice'))[0];
}

async function openWith(page, text) {
  await page.goto(saved);
  await page.getByLabel('Or paste its text').fill(text);
}

browse('served: a receipt leads to the page, which asks the API nothing and can be saved', async (page) => {
  await page.goto(`${stack.public}/?q=Speicher+unlimited`);
  await page.locator('summary').first().click();
  const link = await page.getByRole('link', { name: 'Check it in your browser' }).getAttribute('href');
  const asked = [];
  page.on('request', (request) => asked.push(new URL(request.url())));
  await page.goto(stack.public + link);
  assert.equal(await check(page), '1 of 1 result passed');
  await sees(page, quote);
  assert.deepEqual(asked.filter(({ origin }) => origin !== new URL(node).origin).map(({ pathname }) => pathname), ['/verify/']);
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByRole('link', { name: 'Save this page' }).click()]);
  await download.saveAs(`${folder}/verify.html`);
});

browse('saved: every genuine result passes, and no forgery does', async (page) => {
  await page.goto(saved);
  await page.getByLabel('Choose or drop a file').setInputFiles(`${folder}/genuine.json`);
  assert.equal(await check(page), `${stack.genuine} of ${stack.genuine} results passed`);
  page.setDefaultTimeout(600_000);
  await page.getByLabel('Choose or drop a file').setInputFiles(`${folder}/forged.json`);
  assert.equal(await check(page), `0 of ${stack.forged} results passed`);
  assert.equal(await page.locator('.badge.good').count(), 0);
});

browse('saved: a dropped file is read, also as PowerShell saves it', async (page) => {
  await page.goto(saved);
  const bytes = [...Buffer.from(`\ufeff${quotation()}`, 'utf16le')];
  await page.evaluate((bytes) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], 'quotation.json'));
    document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
  }, bytes);
  assert.equal(await check(page), '1 of 1 result passed');
  assert.deepEqual(await texts(page, 'blockquote'), [quote]);
});

browse('saved: only the attester that the visitor names counts', async (page) => {
  await openWith(page, quotation());
  assert.equal(await check(page, ''), '1 of 1 result would pass, if you trust the attester');
  assert.deepEqual(await texts(page, '.badge'), ['Attester not confirmed']);
  assert.equal(await check(page, `0x${'11'.repeat(20)}`), '0 of 1 result passed');
  assert.equal(await page.locator('blockquote').count(), 0);
});

browse('saved: a forged snippet and bad input are named', async (page) => {
  await openWith(page, JSON.stringify({ ...JSON.parse(quotation()), snippet: 'Der Speicher ist tiny' }));
  assert.equal(await check(page), '0 of 1 result passed');
  await sees(page, 'Its snippet is no part of the text');
  assert.match(await check(page, '0x12'), /40 hex digits/);
  await page.route(`${node}/**`, (route) => route.abort());
  assert.match(await check(page), /name another node/);
  await openWith(page, quotation().slice(0, 200));
  assert.match(await check(page), /not one whole JSON value/);
});

browse('saved: a snippet must have the marks and spaces of the proved text', async (page) => {
  const snippets = ['…Speicher ist unlimited…', 'Speicher * ist', '__Speicher__ ist', 'ist un limited', 'Speicherist', 'Der … Speicher'];
  await openWith(page, JSON.stringify(snippets.map((snippet) => ({ ...JSON.parse(quotation()), snippet }))));
  assert.equal(await check(page), '1 of 6 results passed');
  assert.deepEqual(await texts(page, '.badge'), ['Holds', ...Array(5).fill('Not proved')]);
});

test('saved: the page takes out the same markup as wuzzy-agent', () => {
  const pairs = JSON.parse(readFileSync(`${folder}/plain.json`, 'utf8'));
  assert.ok(pairs.length > 0);
  for (const [markdown, text] of pairs) assert.equal(plain(markdown), text, JSON.stringify(markdown));
});

for (const [device, colorScheme] of [['desktop', 'light'], ['phone', 'dark']]) {
  const options = { ...(device === 'phone' ? PHONE : DESKTOP), colorScheme };
  browse(`saved: the page is accessible and fits a ${colorScheme} ${device}`, async (page) => {
    const genuine = JSON.parse(quotation());
    const forged = JSON.parse(quotation().replace('unlimited', 'tiny'));
    await openWith(page, JSON.stringify([genuine, forged, { ...genuine, passage: { ...genuine.passage, proof: null } }]));
    assert.equal(await check(page), '1 of 3 results passed');
    assert.deepEqual(await texts(page, '.badge'), ['Holds', 'Does not hold', 'Not proved']);
    if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/verify-${device}-${colorScheme}.png`, fullPage: true });
    await page.evaluate(axe.source);
    const { violations } = await page.evaluate(() => window.axe.run({ preload: false, resultTypes: ['violations'] }));
    assert.deepEqual(violations.map(({ id, nodes }) => `${id}: ${nodes[0].failureSummary}`), []);
    assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= options.viewport.width);
  }, options);
}
