// What the binary may ask of DSH: a secret, the selected model, and a completion.

import { messageOf } from './pipe.js';

/** @import { Dsh, Method } from './types.js' */
/** @typedef {{provider: string, model: string, system: string, user: string, maxTokens: number, timeoutMs: number}} Prompt */

/**
 * @param {Dsh} ctx
 * @returns {Record<string, Method>}
 */
export function hostMethods(ctx) {
  return {
    'dsh/secret': async ({ name }) => ({ secret: (await ctx.get('credentials')?.resolve(name))?.value || null }),
    'dsh/model': (configured) => {
      const selected = ctx.get('agentDefaultModel')?.currentSelection();
      const [provider, model] = [configured.provider || selected?.provider, configured.model || selected?.model];
      if (!provider || !model) throw new Error('no model is selected in DSH');
      return { provider, model };
    },
    'dsh/complete': (prompt, signal) => {
      const llm = ctx.get('llm');
      if (!llm) throw new Error('this DSH profile has no model service');
      return complete(llm, prompt, signal);
    },
  };
}

/**
 * Says how the call ended. What follows from that is for the binary to decide.
 * @param {Dsh} llm
 * @param {Prompt} prompt
 * @param {AbortSignal} stopped
 */
async function complete(llm, { provider, model, system, user, maxTokens, timeoutMs }, stopped) {
  const deadline = AbortSignal.timeout(Math.min(timeoutMs, 2 ** 31 - 1));
  const signal = AbortSignal.any([stopped, deadline]);
  let text = '';
  /** @type {Dsh} */
  let reason = { kind: 'error' };
  try {
    // Thinking would use up `maxTokens`, but a model that cannot switch it off refuses to be asked to.
    const { reasoning } = (await llm.resolveModelInfo?.(provider, model, signal)) ?? {};
    const effort = reasoning?.efforts.some((/** @type {Dsh} */ { id }) => id === 'off') && { reasoningEffort: 'off' };
    const messages = [{ role: 'user', content: [{ type: 'text', text: user }] }];
    for await (const chunk of llm.stream({ provider, model, system, messages, maxTokens, signal, ...effort })) {
      if (chunk.type === 'text-delta') text += chunk.text;
      if (chunk.type === 'finish') reason = chunk.reason;
    }
  } catch (/** @type {Dsh} */ error) {
    reason = { kind: 'error', failure: { code: String(error?.code), message: messageOf(error) } };
  }
  const { code, status, message = "the model's reply broke off" } = reason.failure ?? {};
  return { text, finish: deadline.aborted ? 'timeout' : reason.kind, code, status, problem: message };
}
