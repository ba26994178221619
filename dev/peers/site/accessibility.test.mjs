// Audits every kind of page. Tests that bring a page into a rarer state audit it there.
import { audit } from './audit.mjs';
import { browse, sees, signIn, stack } from './browser.mjs';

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
  ['read', `/read/?url=${stack.crawled}/manual/docs/sites/&bytes=60-400`, 'Text hash'],
  ['agents', '/agents/', '$0.02'],
  ['catalog', '/catalog/', 'Holds'],
  ['bot', '/bot/', 'can be reached at'],
  ['privacy', '/privacy/', 'Questions go to'],
  ['manual', '/manual/docs/sites/', 'Reference'],
  ['missing', '/nowhere', 'No such page'],
];
const ADMIN = [
  ['overview', '/?range=hour', 'Crawl activity'],
  ['indexes', '/indexes/', 'Listed and unlisted'],
  ['index', '/indexes/one/?index=global', 'Failed URLs'],
  ['lookup', '/lookup/', 'Paste its address'],
  ['documents', '/documents/', 'Most recently fetched'],
  ['document', '/documents/?q=tide', openDocument],
  ['activity', '/activity/', 'Every request made'],
  ['payments', '/payments/', 'settled payments'],
];

function inspect(open, [name, path, finish]) {
  browse(`${name} is accessible, and fits a phone and a desktop`, async (page) => {
    await open(page, path);
    await (typeof finish === 'function' ? finish(page) : sees(page, finish));
    await audit(page, name);
  });
}

for (const entry of PUBLIC) inspect((page, path) => page.goto(stack.public + path), entry);
inspect((page) => page.goto(stack.admin), ['sign-in', '/', 'Admin token']);
for (const entry of ADMIN) inspect(signIn, entry);
