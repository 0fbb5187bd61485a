import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['target/'] },
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'no-eval': 'error', 'no-var': 'error', 'prefer-const': 'error' } },
  { files: ['bins/web/**'], languageOptions: { globals: globals.browser } },
  // Tests, benchmarks and the plugin have parts that run in Node and parts that run in a page.
  { ignores: ['bins/web/**'], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
