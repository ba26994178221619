// Runs axe over a page. With SCREENSHOTS set to a folder, also saves pictures of it there.
import assert from 'node:assert/strict';
import axe from 'axe-core';
import { DESKTOP, PHONE } from './browser.mjs';

const pictures = process.env.SCREENSHOTS;

/** Two looks cover both widths and both colour schemes. */
const LOOKS = [['phone', 'dark'], ...(pictures ? [['phone', 'light'], ['desktop', 'dark']] : []), ['desktop', 'light']];

/** Fails unless the page, as it is now, is accessible and fits each look. */
export async function audit(page, name) {
  const faults = [];
  await page.evaluate(axe.source);
  for (const [device, colorScheme] of LOOKS) {
    const { viewport } = device === 'phone' ? PHONE : DESKTOP;
    const look = `${name}-${device}-${colorScheme}`;
    await page.setViewportSize(viewport);
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    if (pictures) await page.screenshot({ path: `${pictures}/${look}.png`, fullPage: true });
    const { violations } = await page.evaluate(() => window.axe.run({ preload: false, resultTypes: ['violations'] }));
    faults.push(...violations.map(({ id, nodes }) => `${look}: ${id} at ${nodes[0].target}: ${nodes[0].failureSummary}`));
    const width = await page.evaluate(() => document.documentElement.scrollWidth);
    if (width > viewport.width) faults.push(`${look}: scrolls sideways, being ${width} wide`);
  }
  assert.deepEqual(faults, []);
}
