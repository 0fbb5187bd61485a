// Lets `dsh web` boot from the wheel of 0.2.1rc2, in which it fails even with no plugin: one of DSH's own packages
// is nested where another that imports it cannot see it.

const { registerHooks } = require('node:module');

const NESTED = '@deepseek-ai/dsh-host-directory-picker';
const url = `file:///snapshot/node/node_modules/@deepseek-ai/dsh/node_modules/${NESTED}-browse/node_modules/${NESTED}/lib/index.js`;

registerHooks({ resolve: (name, context, next) => (name === NESTED ? { url, shortCircuit: true } : next(name, context)) });
