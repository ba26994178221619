import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['**/target/', '**/node_modules/'] },
  js.configs.recommended,
  { files: ['**/*.mjs'], languageOptions: { globals: globals.node } },
  // The sites' scripts, and the suites that send functions into a browser.
  { files: ['crates/**/*.js', 'dev/peers/site/**'], languageOptions: { globals: globals.browser } },
];
