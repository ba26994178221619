// Runs axe over every kind of page. With SCREENSHOTS set to a folder, also saves a picture of each there.
import assert from 'node:assert/strict';
import axe from 'axe-core';
import { DESKTOP, PHONE, browse, sees, signIn, stack } from './browser.mjs';

const pictures = process.env.SCREENSHOTS;

/** Two looks cover both widths and both colour schemes. */
const LOOKS = [['desktop', 'light'], ['phone', 'dark'], ...(pictures ? [['desktop', 'dark'], ['phone', 'light']] : [])];

const openReceipt = async (page) => {
  await page.locator('summary').first().click();
  await sees(page, 'Check it yourself');
};
const openDocument = async (page) => {
  await page.getByRole('link', { name: 'Tide tables' }).click();
  await sees(page, 'Canonical text');
};

/** A name, an address, and the text or the steps that bring the page to its finished state. */
const PUBLIC = [
  ['welcome', '/', /pages in the index/],
  ['results', '/?q=paraffin+lantern&page=2', openReceipt],
  ['nothing-found', '/?q=qqzz', 'Nothing matches'],
  ['refused', `/?q=${'x'.repeat(4001)}`, 'That cannot be searched for'],
  ['agents', '/agents/', '$0.02'],
  ['catalog', '/catalog/', 'Open to all'],
  ['bot', '/bot/', 'can be reached at'],
  ['privacy', '/privacy/', 'Questions go to'],
  ['manual', '/manual/docs/sites/', 'Guides'],
  ['missing', '/nowhere', 'No such page'],
];
const ADMIN = [
  ['overview', '/?range=hour', 'Crawl activity'],
  ['indexes', '/indexes/', 'Listed and unlisted'],
  ['documents', '/documents/', 'Most recently fetched'],
  ['document', '/documents/?q=tide', openDocument],
  ['activity', '/activity/', 'Every request made'],
  ['payments', '/payments/', 'settled payments'],
];

for (const [device, colorScheme] of LOOKS) {
  const options = { ...(device === 'phone' ? PHONE : DESKTOP), colorScheme, reducedMotion: 'reduce' };
  browse(`every page is accessible and fits a ${colorScheme} ${device}`, async (page) => {
    const faults = [];
    const inspect = async (origin, [name, path, finish]) => {
      await page.goto(origin + path);
      await (typeof finish === 'function' ? finish(page) : sees(page, finish));
      if (pictures) await page.screenshot({ path: `${pictures}/${name}-${device}-${colorScheme}.png`, fullPage: true });
      await page.evaluate(axe.source);
      const { violations } = await page.evaluate(() => window.axe.run({ preload: false, resultTypes: ['violations'] }));
      faults.push(...violations.map(({ id, nodes }) => `${name}: ${id} at ${nodes[0].target}: ${nodes[0].failureSummary}`));
      const width = await page.evaluate(() => document.documentElement.scrollWidth);
      if (width > options.viewport.width) faults.push(`${name}: scrolls sideways, being ${width} wide`);
    };
    for (const entry of PUBLIC) await inspect(stack.public, entry);
    await inspect(stack.admin, ['sign-in', '/', 'Admin token']);
    await signIn(page);
    for (const entry of ADMIN) await inspect(stack.admin, entry);
    assert.deepEqual(faults, []);
  }, options);
}
