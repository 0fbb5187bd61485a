// A scripted model on loopback, in the protocols of four hosts. It calls one tool, and keeps what it is given back.

import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

import { anthropicEvents, chatEvents, stream } from '../replies.js';

const replyOf = (tool, args) => (tool ? { call: { id: 'toolu_1', name: tool.name, args } } : { text: 'Done.' });
const textOf = (content) => (Array.isArray(content) ? content.map((part) => part.text ?? '').join('\n') : content);

// Each protocol lists a request's tools, finds a tool's result in it, and makes the events of a reply. A reply calls
// `tool` with `args`, or without a tool ends the turn.
const ANTHROPIC = {
  tools: (body) => body.tools ?? [],
  result: (body) => textOf(body.messages.flatMap((it) => it.content).find((it) => it.type === 'tool_result')?.content),
  events: (tool, args) => anthropicEvents(replyOf(tool, args)),
};

const RESPONSES = {
  tools: (body) => (body.tools ?? []).flatMap((it) => it.tools?.map((tool) => ({ ...tool, namespace: it.name })) ?? it),
  result: (body) => textOf(body.input.find((it) => it.type === 'function_call_output')?.output),
  events: (tool, args) => [
    { type: 'response.created', response: { id: 'r' } },
    {
      type: 'response.output_item.done',
      item: tool
        ? { type: 'function_call', call_id: 'c', name: tool.name, namespace: tool.namespace, arguments: JSON.stringify(args) }
        : { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Done.' }] },
    },
    { type: 'response.completed', response: { id: 'r' } },
  ],
};

const GEMINI = {
  tools: (body) => (body.tools ?? []).flatMap((it) => it.functionDeclarations ?? []),
  result: (body) => {
    const parts = body.contents.flatMap((it) => it.parts);
    return parts.find((it) => it.functionResponse)?.functionResponse.response.output;
  },
  events: (tool, args) => {
    const parts = [tool ? { functionCall: { name: tool.name, args } } : { text: 'Done.' }];
    return [{ candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }] }];
  },
};

const CHAT = {
  tools: (body) => (body.tools ?? []).map((it) => it.function),
  result: (body) => textOf(body.messages.find((it) => it.role === 'tool')?.content),
  events: (tool, args) => chatEvents(replyOf(tool, args)),
};

const PROTOCOLS = [
  [/\/messages(\?|$)/, ANTHROPIC],
  [/\/responses$/, RESPONSES],
  [/:streamGenerateContent/, GEMINI],
  [/\/chat\/completions$/, CHAT],
];

/** Resolves to the model's `url`, and once the turn has run, the `tools` and the `result` that it was given. */
export async function startModel(toolName, args) {
  const model = {};
  const server = createServer(async (request, response) => {
    const protocol = PROTOCOLS.find(([path]) => path.test(request.url))?.[1];
    if (!protocol || request.method !== 'POST') return response.writeHead(404).end();
    const body = await json(request);
    model.result ??= protocol.result(body);
    if (protocol.tools(body).length) model.tools = protocol.tools(body).map((it) => it.name);
    const tool = model.result === undefined && protocol.tools(body).find((it) => it.name?.endsWith(toolName));
    stream(response, protocol.events(tool || undefined, args));
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  model.url = `http://127.0.0.1:${server.address().port}`;
  return model;
}
