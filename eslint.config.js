import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['target/'] },
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'no-eval': 'error', 'no-var': 'error', 'prefer-const': 'error' } },
  { files: ['bins/web/**'], languageOptions: { globals: globals.browser } },
  {
    // bins/src/javascript.rs links these modules, and knows only named imports and exported declarations.
    files: ['bins/web/**', 'bins/dsh/browser/**'],
    rules: {
      'no-restricted-syntax': [
        'error',
        'ExportAllDeclaration',
        'ExportDefaultDeclaration',
        'ExportSpecifier',
        'ExportNamedDeclaration > VariableDeclaration:not([kind="const"][declarations.length=1])',
        'ExportNamedDeclaration > VariableDeclaration > VariableDeclarator[id.type!="Identifier"]',
        'ImportDeclaration[specifiers.length=0]',
        'ImportExpression',
        'ImportNamespaceSpecifier',
      ],
    },
  },
  // Tests, benchmarks and the plugin have parts that run in Node and parts that run in a page.
  { ignores: ['bins/web/**'], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
