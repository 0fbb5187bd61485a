// A scripted model on loopback, which speaks the part of DeepSeek's API that DSH uses.

import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const textOf = ({ content }) => (Array.isArray(content) ? content.map((part) => part.text).join('') : (content ?? ''));

export class ScriptedModel {
  /** Every request's body. */
  requests = [];
  /** Answers a request of the wiki's organizer. */
  organize = () => ({ pages: [] });
  #turns = new Map();
  #server = createServer((request, response) => this.#serve(request, response));

  async listen() {
    await once(this.#server.listen(0, '127.0.0.1').unref(), 'listening');
    this.url = `http://127.0.0.1:${this.#server.address().port}`;
    return this;
  }

  /**
   * Plans the turn that the user starts by saying `task`. A step is `[tool, arguments, text before]`, or a function
   * from the results so far to one. The returned record fills as the turn runs.
   */
  plan(task, steps, answer = `Finished: ${task}`) {
    const turn = { task, steps, answer, results: [] };
    this.#turns.set(task, turn);
    return turn;
  }

  async #serve(request, response) {
    const body = await json(request);
    this.requests.push(body);
    const delta = this.#reply(body);
    const chunks = [{ delta }, { delta: {}, finish_reason: delta.tool_calls ? 'tool_calls' : 'stop' }];
    const events = chunks.map((chunk) => `data: ${JSON.stringify({ choices: [{ index: 0, ...chunk }] })}\n\n`);
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(`${events.join('')}data: [DONE]\n\n`);
  }

  #reply({ messages, tools }) {
    const note = /<note>\n([^]*)\n<\/note>/.exec(textOf(messages.at(-1)))?.[1];
    if (!tools) return { content: note ? JSON.stringify(this.organize(note)) : 'A session' };
    // DSH adds user messages of its own after the task.
    const start = messages.findLastIndex((message) => message.role === 'user' && this.#turns.has(textOf(message)));
    if (start < 0) return { content: 'Nothing was planned.' };
    const turn = this.#turns.get(textOf(messages[start]));
    turn.system = textOf(messages[0]);
    turn.tools = tools.map((tool) => tool.function.name);
    turn.results = messages.slice(start).flatMap((message) => (message.role === 'tool' ? textOf(message) : []));
    const step = turn.steps[turn.results.length];
    if (!step) return { content: turn.answer };
    const [name, args = {}, content] = typeof step === 'function' ? step(turn.results) : step;
    const call = { name, arguments: JSON.stringify(args) };
    return { content, tool_calls: [{ index: 0, id: `call${this.requests.length}`, type: 'function', function: call }] };
  }
}
