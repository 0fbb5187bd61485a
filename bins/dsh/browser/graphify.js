// The result card of /graphify.

import { GRAPH_ICON, Icon, addChatRow, addStyle, addView, h, say, useLook } from './shared.js';

/** @import { Dsh } from './shared.js' */

const STYLE = `
.dshg-typed { width: fit-content; max-width: 82%; margin-left: auto; padding: 10px 16px; border-radius: 22px;
  font-size: 16px; line-height: 24px; overflow-wrap: anywhere; color: var(--dsw-alias-label-primary, CanvasText);
  background: var(--dsw-specific-bubble, #8882); }`;

/** @param {{node: {outcome: {kind: string, text?: string} | null}}} props */
function ResultCard({ node: { outcome } }) {
  useLook();
  const [tone, state] = !outcome
    ? ['busy', say('Running', '运行中')]
    : outcome.kind === 'success'
      ? ['good', say('Done', '完成')]
      : ['bad', say('Failed', '失败')];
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
