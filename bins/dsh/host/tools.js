// The server's tools and instructions, as DSH's own.

import { createHash } from 'node:crypto';

import { workspaceMeta } from './server.js';

/** @import { Server, Tool } from './server.js' */
/** @import { Dsh, Wiring } from './types.js' */
/** @typedef {{type: string, text?: string, uri?: string, resource?: {text?: string}}} Content */
/** @typedef {{content: Content[], structuredContent: unknown}} Result */

const LONGEST_NAME = 64;
const MOST_UNLOGGED = 16;

/**
 * @param {Dsh} ctx
 * @param {Server} server
 * @param {Wiring['relayed']} relayed
 */
export function addTools(ctx, server, relayed) {
  /** @type {(() => void)[]} */
  let removers = [];
  const remember = logDrawnResults(ctx);
  const replaceAll = () => {
    for (const remove of removers) remove();
    removers = server.tools.flatMap((tool) => {
      try {
        return ctx.tools.register({ name: publicName(tool.name, relayed), ...definition(ctx, server, tool, remember) });
      } catch (error) {
        server.warn(`cannot add the tool ${tool.name}: ${error}`);
        return [];
      }
    });
  };
  replaceAll();
  ctx.effect(() => {
    server.on('tools', replaceAll);
    return () => server.off('tools', replaceAll);
  });
}

/**
 * Before 0.2.0, DSH logs only the text of a call that a program makes, and a card needs the result. So that rides on
 * the logged copy of the text, which no model reads.
 * @param {Dsh} ctx
 * @returns {(callId: string, meta: object) => void}
 */
function logDrawnResults(ctx) {
  /** @type {Map<string, object>} */
  const unlogged = new Map();
  /** @type {(dispatch: Dsh, next: () => Promise<object[]>) => Promise<object[]>} */
  const attach = async ({ subCallId }, next) => {
    const [content, dshGraphs] = [await next(), unlogged.get(subCallId)];
    return unlogged.delete(subCallId) ? [{ ...content[0], dshGraphs }, ...content.slice(1)] : content;
  };
  ctx.on?.('tools/code-dispatch-log', attach, { prepend: true });
  return (callId, meta) => {
    unlogged.set(callId, meta);
    // A later DSH never asks.
    for (const old of [...unlogged.keys()].slice(0, -MOST_UNLOGGED)) unlogged.delete(old);
  };
}

/**
 * @param {string} name
 * @param {Wiring['relayed']} relayed
 */
function publicName(name, relayed) {
  const wanted = !relayed || relayed.ownTools.includes(name) ? name : `mcp__${relayed.server}__${name}`;
  const allowed = wanted.replace(/[^\w-]/g, '_');
  if (allowed === wanted && allowed.length <= LONGEST_NAME) return wanted;
  // A model's API refuses the whole request for one bad name.
  const suffix = `_${createHash('sha256').update(wanted).digest('hex').slice(0, 12)}`;
  return allowed.slice(0, LONGEST_NAME - suffix.length) + suffix;
}

/**
 * @param {Dsh} ctx
 * @param {Server} server
 * @param {Tool} tool
 * @param {(callId: string, meta: object) => void} remember
 */
function definition(ctx, server, tool, remember) {
  /** @type {(args: unknown, result: Result) => object} */
  const presentationMeta = (args, { structuredContent }) => ({
    version: 1,
    server: server.program,
    arguments: args,
    result: structuredContent,
  });
  return {
    description: tool.description ?? '',
    parameters: { ...tool.inputSchema, type: 'object' },
    isConcurrencySafe: () => tool.annotations?.readOnlyHint === true,
    /** @type {(args: unknown, call: Dsh) => Promise<Result>} */
    execute: async (args, { agent, signal, parent, callId }) => {
      if (typeof args !== 'object' || Array.isArray(args)) throw new Error('the arguments must be a JSON object');
      const _meta = { ...workspaceMeta(ctx, agent), 'dsh/session': agent?.session?.header?.id };
      const params = { name: tool.name, arguments: args ?? {}, _meta };
      const { content = [], structuredContent = null, isError } = await server.request('tools/call', params, signal);
      if (isError) throw new Error(textOf({ content, structuredContent }));
      if (parent && structuredContent?.graphPayload) remember(callId, presentationMeta(args, { content, structuredContent }));
      return { content, structuredContent };
    },
    output: {
      schema: {},
      /** @type {(args: unknown, result: Result) => object[]} */
      render: (_, result) => [{ type: 'text', text: textOf(result) }],
      presentationMeta,
    },
  };
}

/** @param {Result} result */
function textOf({ content, structuredContent }) {
  const parts = content.map((part) => part.text ?? part.resource?.text ?? part.uri ?? `[${part.type} left out]`);
  return parts.join('\n') || (structuredContent ? JSON.stringify(structuredContent) : '(no output)');
}

/**
 * @param {Dsh} ctx
 * @param {Server} server
 * @param {number} order
 */
export function addInstructions(ctx, server, order) {
  // DSH takes `{{` for a template variable, and fails the turn if it knows none by that name.
  const text = () => server.instructions.replace(/\{(?=\{)/g, '{ ');
  ctx.systemPrompt.section({ name: `${server.program}/instructions`, order, text });
}
