// Opens pages of the stack that `cargo xtask e2e site` has started and describes in WUZZY_STACK.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { chromium } from 'playwright-core';

export const stack = JSON.parse(process.env.WUZZY_STACK);
export const DESKTOP = { viewport: { width: 1280, height: 800 } };
export const PHONE = { viewport: { width: 360, height: 740 }, deviceScaleFactor: 2, isMobile: true, hasTouch: true };
export const ROWS = 'tbody tr';
export const panel = (name) => `.panel:has(h2:text-is("${name}"))`;

const browser = await chromium.launch({ executablePath: stack.chromium, args: ['--disable-gpu', '--disable-quic'] });
after(() => browser.close());

let visitors = 0;

/** Headers that make a request come from a network that has not searched yet. */
export function newVisitor() {
  return { 'x-forwarded-for': `2001:db8:${(process.pid % 0xffff).toString(16)}:${++visitors}::1` };
}

/** A test with a fresh browser profile. It also fails on a script error, a breach of the content policy or a request to another site. */
export function browse(name, body, options = DESKTOP) {
  test(name, async () => {
    const headers = newVisitor();
    const context = await browser.newContext({ ...options, extraHTTPHeaders: headers });
    context.setDefaultTimeout(120_000);
    const page = await context.newPage();
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => {
      const isRefusal = message.text().startsWith('Failed to load resource') && !message.location().url.includes('/assets/');
      if (message.type() === 'error' && !isRefusal) faults.push(message.text());
    });
    page.on('request', (request) => {
      const { origin, protocol } = new URL(request.url());
      if (protocol !== 'file:' && ![stack.public, stack.admin, stack.firstRun, stack.node].includes(origin)) faults.push(`asked for ${request.url()}`);
    });
    try {
      await body(page, headers);
      assert.equal(await page.evaluate(() => window.ran), undefined, 'crawled text ran as a script');
    } finally {
      await context.close();
      assert.deepEqual(faults, []);
    }
  });
}

/** Uses up the free searches of the visitor with these headers. */
export async function spendAllowance(headers) {
  const search = () => fetch(`${stack.public}/api/web-search`, { method: 'POST', headers, body: '{"query":"qqzz"}' });
  for (let spent = 0; spent < stack.rateLimit; spent++) assert.equal((await search()).status, 200);
}

/** Follows a link, or presses a button, to another page. */
export async function follow(page, name, role = 'link') {
  await Promise.all([page.waitForEvent('load'), page.getByRole(role, { name, exact: true }).click()]);
}

/** Waits until the page shows this text. */
export function sees(page, text) {
  return page.getByText(text).filter({ visible: true }).first().waitFor();
}

/** The texts of all that match, once one does. */
export async function texts(page, selector) {
  await page.locator(selector).first().waitFor();
  return page.locator(selector).allTextContents();
}

export async function signIn(page, path = '/') {
  await page.goto(stack.admin + path);
  await page.getByLabel('Admin token').fill(stack.token);
  await page.keyboard.press('Enter');
  await page.locator('.sign-in').waitFor({ state: 'detached' });
}

/** Fails if the hostile text has become elements. */
export async function assertOnlyText(page) {
  assert.equal(await page.locator('main script, main img').count(), 0);
  assert.equal(await page.evaluate(() => window.ran), undefined);
}
