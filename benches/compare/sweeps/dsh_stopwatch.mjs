// A plugin that times tools inside the real DSH, and prints the median seconds of each as one line of JSON.

import { setTimeout as sleep } from 'node:timers/promises';

/** @typedef {{tool: string, arguments: object}} Call */

const ROUNDS = 21;

export const inject = ['tools'];

/**
 * @param {any} ctx
 * @param {{calls: Call[]}} config
 */
export function apply(ctx, { calls }) {
  time(ctx, calls).then(
    (medians) => console.log(`stopwatch ${JSON.stringify(medians)}`),
    (error) => console.log(`stopwatch ${JSON.stringify(String(error))}`),
  );
}

/**
 * @param {any} ctx
 * @param {Call[]} calls
 */
async function time(ctx, calls) {
  // Until DSH has booted and has all the tools.
  await sleep(5000);
  const samples = calls.map(() => /** @type {number[]} */ ([]));
  for (let round = 0; round < ROUNDS; round++) {
    for (const [at, call] of calls.entries()) {
      const started = performance.now();
      await ctx.tools.get(call.tool).execute(call.arguments, { signal: new AbortController().signal });
      samples[at].push((performance.now() - started) / 1e3);
    }
  }
  return samples.map((times) => times.sort((a, b) => a - b)[ROUNDS >> 1]);
}
