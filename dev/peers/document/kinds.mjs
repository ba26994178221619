// The kinds that classes and roles give an element.
import { OPAQUE, attribute, classes, isInside, words } from './tree.mjs';

/** Each kind's classes, then its roles. */
const KINDS = {
  frame: [
    `catlinks md-sidebar md-source-file nav-panel navfooter navheader prev-next-area printfooter sphinxsidebar spirit-nav
      theme-doc-toc-desktop theme-doc-toc-mobile tocset wy-breadcrumbs`,
    'banner contentinfo dialog menu menubar navigation search toolbar',
  ],
  'likely frame': ['bottomlang breadcrumb breadcrumbs footer mainmenu nav navbar navigation searchmenu submenu toplang', ''],
  decoration: [
    `MathJax_Preview example-line-numbers line-numbers-wrapper linenodiv lineno linenos mw-editsection mw-jump-link
      mwe-math-fallback-image-display mwe-math-fallback-image-inline skip-link src-line-numbers ttc twoslash-completion-list
      twoslash-popup-container twoslash-popup-info-hover viewcode-link`,
    '',
  ],
  unseen: ['material-icons material-symbols-outlined screen-reader-text sr-only visually-hidden', ''],
  gutter: ['code-line-number gutter line-number linenumber ln lnt rouge-gutter select-none source-line-no sourceLineNo', ''],
  'code line': ['code-line ec-line line token-line', ''],
  'code block': ['RktBlk fragment', ''],
  admonition: [
    'admonition admonitionblock alert callout caution custom-block danger important markdown-alert note notecard tip warning',
    'alert note',
  ],
  aside: ['', 'complementary'],
  signature: ['descname member-signature memname sig tsd-signature type-signature', ''],
  box: ['badge block classifier flex mlabel sep structfield', ''],
  formula: ['arithmatex formulaDsp formulaInl katex math', ''],
  'tab bar': ['nav-tabs', 'tablist'],
  tab: ['', 'tab'],
  'tab panel': ['tab-pane', 'tabpanel'],
  layout: ['', 'none presentation'],
};
const TOKENS = Object.fromEntries(Object.entries(KINDS).map(([kind, lists]) => [kind, lists.map(words)]));

/** @param {import('./tree.mjs').Element} element @param {...keyof typeof KINDS} kinds */
export function isKind(element, ...kinds) {
  const own = [classes(element), words(attribute(element, 'role') ?? '')];
  return kinds.some((kind) => own.some((tokens, at) => tokens.some((token) => TOKENS[kind][at].includes(token))));
}

/** For the rows of step 7 that can meet the inside of a `pre`. @type {typeof isKind} */
export const isKindInProse = (element, ...kinds) => isKind(element, ...kinds) && !isInside(element, ...OPAQUE);
