// A scripted model on loopback. DSH 0.1 speaks chat completions to it, and 0.2 Anthropic's messages.

import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

import { anthropicEvents, chatEvents, stream } from '../replies.js';

const textOf = (content) => (Array.isArray(content) ? content.map((part) => part.text).join('') : (content ?? ''));

/** A request's conversation as a flat list, in which a tool's result has the role `tool`. */
function linesOf({ system, messages }) {
  const all = system ? [{ role: 'system', content: system }, ...messages] : messages;
  return all.flatMap(({ role, content }) => {
    if (role !== 'user' || !Array.isArray(content)) return { role, text: textOf(content) };
    return content.map((part) => (part.type === 'tool_result' ? { role: 'tool', text: textOf(part.content) } : { role, text: part.text }));
  });
}

export class ScriptedModel {
  /** Every request's body. */
  requests = [];
  /** The requests of the wiki's organizer, each with its `note`. */
  notes = [];
  /** Answers a request of the wiki's organizer. */
  organize = () => ({ text: '{"pages": []}' });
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
    if (request.method !== 'POST') return response.writeHead(404).end();
    const body = await json(request);
    this.requests.push(body);
    const events = request.url.endsWith('/messages') ? anthropicEvents : chatEvents;
    stream(response, events(this.#reply(body)));
  }

  #reply(body) {
    const lines = linesOf(body);
    if (!body.tools?.length) {
      const note = /<note>\n([^]*)\n<\/note>/.exec(lines.at(-1).text)?.[1];
      if (!note) return { text: 'A session' };
      this.notes.push({ ...body, note });
      return this.organize(note);
    }
    // DSH adds user messages of its own after the task.
    const start = lines.findLastIndex(({ role, text }) => role === 'user' && this.#turns.has(text));
    if (start < 0) return { text: 'Nothing was planned.' };
    const turn = this.#turns.get(lines[start].text);
    turn.system = lines[0].text;
    turn.tools = body.tools.map((tool) => (tool.function ?? tool).name);
    turn.results = lines.slice(start).flatMap(({ role, text }) => (role === 'tool' ? text : []));
    const step = turn.steps[turn.results.length];
    if (!step) return { text: turn.answer };
    const [name, args = {}, text] = typeof step === 'function' ? step(turn.results) : step;
    return { text, call: { id: `call${this.requests.length}`, name, args } };
  }
}
