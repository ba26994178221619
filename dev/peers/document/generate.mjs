// Writes small pages of awkward HTML, on which two implementations of the document procedure must agree.
//
//   node generate.mjs FOLDER FIRST_SEED COUNT
//
// Each page is FOLDER/SEED.html, and depends on its seed alone.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

let state = 0;

/** A whole number under the limit, from a Weyl sequence and an integer hash. @param {number} limit */
function below(limit) {
  state = (state + 0x9e3779b9) | 0;
  let bits = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return ((bits ^ (bits >>> 16)) >>> 0) % limit;
}

/** @template T @param {T[]} choices */
const pick = (choices) => choices[below(choices.length)];
/** @param {string} list */
const oneOf = (list) => pick(list.split(/\s+/));
/** @param {number} percent @param {string} text */
const maybe = (percent, text) => (below(100) < percent ? text : '');
/** @param {number} most @param {() => string} make */
const some = (most, make) => Array.from({ length: 1 + below(most) }, make).join('');

const WORDS = 'tide gauge harbour ebb flood Menu path warning Danger x y2 1 2 12 marée 潮 🌊';
const SIGNS = `* ** _ __ a_b ~ ~~ ~~~ \` \`\` \`\`\` \\ \\* # ## ####### - + --- = | : . , ! [ ] ]: ( ) ]( [1] (2). 1. 2) 1234567890. &gt; &lt;
  &lt;b &lt;/ &amp; &amp;lt; &amp;#1; " — … ¶ § ↩&#xfe0e; 🔗 &#xe001; $ $$ \\( \\) \\[ \\] \\(a&lt;b\\) \\[c\\] \\(\\) https://tides.example/`;
const SPACES = [' ', ' ', ' ', '  ', '\n', '\n\n', '\t', '&nbsp;', '&#13;', '\u0085', '\u2003', '\u2028', '\u3000', '\u200b', '\xad', '\ufeff', '\x01'];
const INLINE = 'a a b strong i em var code code kbd samp tt del s strike sup sub q span span button label u font';
const BLOCKS = `p p p div div div h1 h2 h3 h6 ul ol li li dl dt dd blockquote aside article section header footer figure figcaption details
  summary pre address center fieldset form hgroup menu dir`;
const RARE = `main nav search dialog listing xmp textarea noscript template svg math select video audio canvas datalist iframe noembed
  noframes style title script object table tr td caption mjx-container`;
const CLASSES = `catlinks md-sidebar md-source-file nav-panel navfooter navheader printfooter sphinxsidebar theme-doc-toc-desktop
  theme-doc-toc-mobile wy-breadcrumbs bottomlang breadcrumb breadcrumbs footer mainmenu nav navbar navigation searchmenu submenu toplang
  MathJax_Preview example-line-numbers line-numbers-wrapper linenodiv lineno linenos mw-editsection mw-jump-link
  mwe-math-fallback-image-display mwe-math-fallback-image-inline skip-link src-line-numbers viewcode-link material-icons
  material-symbols-outlined screen-reader-text sr-only visually-hidden code-line-number gutter line-number linenumber ln lnt rouge-gutter
  select-none code-line line token-line fragment admonition admonitionblock alert callout caution custom-block danger important
  markdown-alert note notecard tip warning alert-danger descname member-signature memname sig type-signature classifier arithmatex
  formulaDsp formulaInl katex math nav-tabs tab-pane lang footnote-list footnote-reference Note prev-next-area spirit-nav tocset ttc
  twoslash-completion-list twoslash-popup-container twoslash-popup-info-hover source-line-no sourceLineNo ec-line RktBlk tsd-signature
  badge block flex mlabel sep structfield del remove`;
const ROLES = `banner contentinfo dialog menu menubar navigation search toolbar alert note complementary tablist tab tabpanel none
  presentation main Main`;
const FRAME_IDS = `MSearchResultsWindow MSearchSelectWindow breadcrumbs column2 footer ft gtoc hd leftnav main-nav menu nav nav-path navbar
  navigation navrow1 navrow2 package-header page-header path side-nav sidebar titlearea toc`;
const LANGUAGES = `rust brush: sourceCode js language-C++ lang-sh language- language-none language-default language-Default language-a/b
  highlight notranslate highlight-default highlight-source-go highlight-text`;
const URLS = ['', ' ', '#', '#a', '#é f', 'next.html', '/', '?q=a b', '../(a)', 'a)(', 'a(#b)', '//other.example/\\', 'https://tides.example/',
  'https://tides.example/page#b', 'mailto:a b@tides.example', 'ftp://tides.example/<a>', 'javascript:go()', 'ar://id/a b', 'data:,a', 'http://[', '?\\#\\'];
const NUMBERS = ['0', '1', '2', '2', '3', '9', '02', '', ' 2', '-1', '+2', '2x', '123456789'];
const TEX = ['x^2', 'a &lt; b&lt;c', ' ', '\\(x\\)', ' \\[ y \\] ', '$$z$$', '$z$', '$$', '$$$', '$$ $$', '\\( \\)', '\\begin{a}b\\end{a}'];

const id = () => pick(['a', 'b', 'c', 'n1', 'n2', '', 'é "%`#']);
const text = () => some(4, () => pick([() => oneOf(WORDS), () => oneOf(WORDS), () => oneOf(SIGNS), () => pick(SPACES), () => ' '])());
/** @param {string} name @param {string} value */
const attribute = (name, value) => ` ${name}="${value.replaceAll('"', '&quot;')}"`;
const language = () => maybe(50, attribute('class', some(3, () => `${oneOf(LANGUAGES)} `))) + maybe(10, attribute(oneOf('data-lang data-language'), pick(['Go', '', 'a b', 'default'])));

function attributes() {
  return (
    maybe(12, attribute('class', some(2, () => `${oneOf(CLASSES)} `))) +
    maybe(3, attribute('role', oneOf(ROLES) + maybe(20, ` ${oneOf(ROLES)}`))) +
    maybe(12, attribute('id', below(5) ? id() : oneOf(FRAME_IDS))) +
    maybe(4, ` ${pick(['aria-expanded', 'aria-controls=a', 'accesskey=n rel=next', 'data-line', 'hidden', 'style="user-select: none"', 'style="user-select:none"'])}`)
  );
}

/** Now and then the end tag is missing. @param {string} name @param {string} inside */
const tag = (name, inside, given = '') => `<${name}${given}${attributes()}>${inside}${maybe(97, `</${name}>`)}`;

/** @param {number} depth @returns {string} */
const mathMl = (depth) =>
  some(3, () =>
    depth > 0 && below(2)
      ? tag(oneOf('mfrac msqrt mroot msup mover msub munder msubsup munderover mtable mtr mrow annotation annotation-xml'), mathMl(depth - 1))
      : maybe(85, tag('mi', oneOf(WORDS))) + maybe(20, ' '),
  );
const math = () =>
  tag('math', mathMl(2) + maybe(30, `<annotation encoding="application/x-tex">${pick(TEX)}</annotation>`), maybe(30, ' display="block"') + maybe(20, attribute('alttext', pick(['', ...TEX]))));

/** @type {(() => string)[]} */
const LEAVES = [
  () => oneOf('<br> <br> <br><br> <hr> <wbr> <!--c-->'),
  () => `<img${maybe(85, attribute('alt', text()))}${maybe(85, attribute('src', pick(URLS)))}${attributes()}>`,
  () => `<input type="${oneOf('checkbox checkbox Checkbox radio')}"${maybe(80, ' disabled')}${maybe(50, ' checked')}>`,
  () => tag('a', oneOf('¶ # 🔗 <code></code> https://tides.example/ &#8203;'), attribute(oneOf('href href name'), pick(URLS))),
  () => pick([tag('sup', tag('a', oneOf('1 [1] (2) x'), ` href="#${oneOf('n1 n2')}"`)), '<a href="#n1"><sup>3</sup></a>', '<a class="footnote-reference" href="#n2">[2]</a>']),
  () =>
    pick([
      math,
      () => tag(oneOf('span div mjx-container'), below(2) ? math() + text() : pick(TEX), ` class="${oneOf('katex math arithmatex other')}"`),
      () => `<script type="${pick(['math/tex', 'math/tex; mode=display'])}">${pick(TEX)}</script>`,
      () => `<img class="${oneOf('math formulaInl formulaDsp')}" alt="${pick(TEX)}">`,
    ])(),
];

/** @param {number} depth @returns {string} */
function inline(depth) {
  if (depth <= 0 || below(10) < 4) return below(5) ? text() : pick(LEAVES)();
  const name = oneOf(INLINE);
  return tag(name, some(3, () => inline(depth - 1)), name === 'a' ? maybe(90, attribute('href', pick(URLS))) : '');
}

/** @param {number} depth @returns {string} */
const codeText = (depth) =>
  some(4, () =>
    depth > 0 && below(2)
      ? tag(oneOf('span span span div sup button summary'), maybe(80, codeText(depth - 1)), maybe(60, ` class="${oneOf('line line token-line k gp ln')}${maybe(15, ` ${oneOf('del remove')}`)}"`))
      : pick([text(), text(), '\n', '<br>', '\u200b']),
  );

/** @param {number} depth */
function table(depth) {
  /** @param {string} names */
  const row = (names) =>
    tag('tr', some(3, () => tag(oneOf(names), maybe(85, below(8) ? content(depth - 1) : tag('pre', text())), maybe(20, attribute('colspan', pick(NUMBERS))) + maybe(20, attribute('rowspan', pick(NUMBERS))))));
  const head = maybe(60, tag(oneOf('thead tbody'), row('th th th td')));
  return tag('table', maybe(20, tag('caption', content(depth - 1))) + head + maybe(90, some(4, () => row('td td td td th'))));
}

/** @param {number} depth */
function tabs(depth) {
  const panels = some(3, () => tag('div', content(depth - 1), maybe(70, ' role="tabpanel"') + maybe(30, attribute('aria-labelledby', id())) + maybe(30, attribute('id', id()))));
  const label = () => tag(oneOf('button li a'), content(depth - 2), maybe(70, ' role="tab"') + maybe(30, attribute('aria-controls', id())) + maybe(30, attribute('id', id())));
  const bar = below(3) ? tag('div', some(3, label), pick([' role="tablist"', ' class="nav-tabs"'])) : tag('div', some(3, () => maybe(50, '<input>') + tag('label', text())));
  return bar + tag('div', panels);
}

/** @param {number} depth */
function streamed(depth) {
  const [slot, part] = [oneOf('B:0 B:1 B:2 a'), oneOf('S:0 S:1 S:2 b')];
  const waiting = `<!--$?--><template id="${slot}"></template>${text()}${maybe(30, `<!--$-->${text()}<!--/$-->`)}${maybe(80, '<!--/$-->')}`;
  const call = pick([`$RC("${slot}","${part}")`, `$RR("${slot}","${part}",[])`, `$RS("${part}","${slot}")`]);
  return `${tag('div', waiting + text())}<div hidden id="${part}">${content(depth - 1)}</div><script>${call}</script>`;
}

/** @type {((depth: number) => string)[]} */
const STRUCTURES = [
  table,
  table,
  tabs,
  streamed,
  (depth) => tag(oneOf('ul ol'), some(3, () => tag('li', maybe(15, '<input type="checkbox" disabled>') + content(depth - 1))), maybe(40, attribute('start', pick(NUMBERS)))),
  (depth) => tag('dl', tag('dt', content(depth - 1), maybe(40, ' class="sig"')) + tag('dd', content(depth - 1))),
  (depth) => tag(oneOf('div aside p li blockquote details'), content(depth - 1), ` class="${oneOf('note alert warning')} ${oneOf('alert-danger caution x')}"`),
  (depth) => tag(oneOf('li aside div p'), maybe(60, tag(oneOf('span a sup'), oneOf('1 [1] 2. <b>2</b>'))) + content(depth - 1), ` id="${oneOf('n1 n2')}"`),
  (depth) => tag(oneOf('h2 dt'), maybe(50, inline(1)) + tag(oneOf('pre span span'), content(depth - 1) + pick(LEAVES)())),
  () => tag('p', some(8, () => inline(3))),
  () => tag('p', some(4, () => `${some(2, () => oneOf(SIGNS) + maybe(40, ' '))}<br>`)),
  (depth) => tag(oneOf(RARE), content(depth - 1)),
  () => tag('div', maybe(20, '<span class="lang">sh</span>') + tag('pre', below(2) ? codeText(2) : some(2, () => tag('code', codeText(2), language())), language()), language()),
  () => tag(oneOf('div code'), codeText(2), ' class="fragment"'),
  () => tag('table', tag('tr', tag('td', tag('pre', pick(['1\n2', '', 'x']))) + tag('td', tag('pre', codeText(1))))),
  () => tag(oneOf('aside ul ol div'), maybe(30, tag('h3', text())) + some(2, () => tag('li', tag('a', text(), ' href="/"'))), maybe(20, ' role="complementary"')),
  () => tag('div', maybe(70, tag('h2', oneOf(WORDS))) + text(), ` id="${oneOf('menu path')}"`),
];

/** @param {number} depth @returns {string} */
function content(depth) {
  return some(2, () => {
    const choice = depth <= 0 ? 0 : below(10);
    if (choice < 4) return inline(Math.min(depth + 1, 3));
    return choice < 7 ? tag(oneOf(below(6) ? BLOCKS : INLINE), content(depth - 1)) : pick(STRUCTURES)(depth);
  });
}

/** @param {number} seed */
function page(seed) {
  state = seed;
  const head =
    maybe(80, '<!doctype html>') +
    maybe(50, `<title>${text()}</title>`) +
    maybe(15, `<base${maybe(90, attribute('href', pick(URLS)))}>`) +
    maybe(30, '<script src="/MathJax.js"></script>');
  // The sentence keeps the page from being thin, which would hide any difference.
  const body = `<p>The gauge at the harbour mouth records the height of the water every six minutes, day and night.</p>${some(4, () => content(3))}`;
  return head + (below(4) ? body : content(1) + tag('main', body) + content(1));
}

const [folder, ...numbers] = process.argv.slice(2);
if (numbers.length !== 2 || !numbers.every((number) => /^[0-9]{1,9}$/.test(number))) {
  console.error('usage: node generate.mjs FOLDER FIRST_SEED COUNT');
  process.exit(2);
}
const [first, count] = numbers.map(Number);
mkdirSync(folder, { recursive: true });
for (let seed = first; seed < first + count; seed++) writeFileSync(join(folder, `${seed}.html`), page(seed));
