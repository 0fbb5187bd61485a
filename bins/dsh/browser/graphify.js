// The result card of /graphify.

import React from 'react';

import { GRAPH_ICON, Icon, addChatRow, addStyle, addView, call, h, say, useLook } from './shared.js';

/** @import { Dsh } from './shared.js' */
/** @typedef {{kind: string, text?: string}} Outcome */

const ROUTE = '/dsh-graphify';
const POLL_MS = 1000;
const STYLE = `
.dshg-typed { width: fit-content; max-width: 82%; margin-left: auto; padding: 10px 16px; border-radius: 22px;
  font-size: 16px; line-height: 24px; overflow-wrap: anywhere; color: var(--dsw-alias-label-primary, CanvasText);
  background: var(--dsw-specific-bubble, #8882); }`;

/**
 * How a command stands, which is null while it runs. DSH's record is wrong if DSH exited or the page was reloaded.
 * @param {string} commandId
 * @param {Outcome | null} recorded
 * @returns {Outcome | null}
 */
function useOutcome(commandId, recorded) {
  const [run, setRun] = React.useState(/** @type {{isKnown: boolean, outcome: Outcome | null} | null} */ (null));
  const isSettled = recorded?.kind === 'success' || Boolean(run && (run.outcome || !run.isKnown));
  React.useEffect(() => {
    if (isSettled) return undefined;
    const poll = () => call(ROUTE, `command?id=${encodeURIComponent(commandId)}`).then(setRun, () => {});
    const timer = setInterval(poll, POLL_MS);
    void poll();
    return () => clearInterval(timer);
  }, [commandId, isSettled]);

  if (!run || recorded?.kind === 'success') return recorded;
  if (run.isKnown) return run.outcome;
  const text = say('DSH stopped before this finished. Type the command again.', 'DSH 在完成前已退出，请重新输入该命令。');
  return recorded ?? { kind: 'interrupted', text };
}

/** @param {{node: {commandId: string, outcome: Outcome | null}}} props */
function ResultCard({ node }) {
  useLook();
  const outcome = useOutcome(node.commandId, node.outcome);
  /** @type {Record<string, string[]>} */
  const states = {
    running: ['busy', say('Running', '运行中')],
    success: ['good', say('Done', '完成')],
    interrupted: ['bad', say('Interrupted', '已中断')],
  };
  const [tone, state] = states[outcome?.kind ?? 'running'] ?? ['bad', say('Failed', '失败')];
  return h(
    'section',
    { className: 'dshg-card', 'aria-label': 'Graphify' },
    h(
      'div',
      { className: 'dshg-head' },
      h(Icon, { path: GRAPH_ICON }),
      h('b', null, 'Graphify'),
      h('span', { className: `dshg-badge dshg-${tone}`, role: 'status' }, state),
    ),
    outcome?.text && h('p', { className: 'dshg-text' }, outcome.text),
  );
}

/** @param {Dsh} ctx */
export function apply(ctx) {
  addStyle(ctx, STYLE);
  addView(ctx, { name: 'conversation.chat.commandview', key: 'graphify' }, ResultCard);
  // DSH shows a session that holds only commands as empty. The typed line counts as content.
  addChatRow(ctx, {
    kind: 'dsh-graphs-graphify-input',
    match: ({ type, data }) =>
      type === 'command/run' && data.name === 'graphify' ? { id: String(data.commandId), role: 'start' } : null,
    build: ([{ seq, data }]) => ({ seq: seq - 0.1, data: { line: `/graphify ${data.args?.trim() ?? ''}` } }),
    View: ({ line }) => h('div', { className: 'dshg-typed' }, line),
  });
}
