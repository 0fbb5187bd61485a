// A model's streamed reply, in the two protocols that most hosts speak.
//
// A reply has `text`, a `call` with `id`, `name` and `args`, or both. `isCutOff` ends it at the limit on tokens.

export function anthropicEvents({ text, call, isCutOff }) {
  const blocks = [];
  if (text) blocks.push([{ type: 'text', text: '' }, { type: 'text_delta', text }]);
  if (call) {
    const { id, name, args } = call;
    blocks.push([{ type: 'tool_use', id, name, input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(args) }]);
  }
  const usual = call ? 'tool_use' : 'end_turn';
  return [
    { type: 'message_start', message: { id: 'm', role: 'assistant', content: [], usage: { input_tokens: 1, output_tokens: 1 } } },
    ...blocks.flatMap(([content_block, delta], index) => [
      { type: 'content_block_start', index, content_block },
      { type: 'content_block_delta', index, delta },
      { type: 'content_block_stop', index },
    ]),
    { type: 'message_delta', delta: { stop_reason: isCutOff ? 'max_tokens' : usual }, usage: { output_tokens: 1 } },
    { type: 'message_stop' },
  ];
}

export function chatEvents({ text, call, isCutOff }) {
  const tool_calls = call && [{ index: 0, id: call.id, type: 'function', function: { name: call.name, arguments: JSON.stringify(call.args) } }];
  const usual = call ? 'tool_calls' : 'stop';
  return [
    { choices: [{ index: 0, delta: { content: text, tool_calls } }] },
    { choices: [{ index: 0, delta: {}, finish_reason: isCutOff ? 'length' : usual }] },
    '[DONE]',
  ];
}

/** Answers with server-sent events. */
export function stream(response, events) {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const event of events) {
    const data = typeof event === 'string' ? event : JSON.stringify(event);
    response.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${data}\n\n`);
  }
  response.end();
}
