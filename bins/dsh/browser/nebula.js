// One card for each turn, with that turn's last graph result or schema.

import React from 'react';

import { Frame, addChatRow, addView, call, h, say, useLook } from './shared.js';

/** @import { Dsh } from './shared.js' */

const ROUTE = '/dsh-nebula';
const KIND = 'dsh-graphs-nebula';

/**
 * What the host half recorded of a call that has a graph. A program's calls are logged as dispatches.
 * @param {Dsh} event
 */
function recordOf({ type, data }) {
  if (!['tool/result', 'tool/code-dispatch', 'tool/ptc-dispatch'].includes(type)) return undefined;
  const meta = data.meta ?? data.content?.[0]?.dshGraphs;
  return meta?.server === 'dsh-nebula' && meta.result?.graphPayload ? meta : undefined;
}

/** @param {{seq: number, payload: object, caption: string}} props */
function GraphCard({ seq, payload, caption }) {
  useLook();
  const [page, setPage] = React.useState(/** @type {{html?: string, error?: string}} */ ({}));
  const [isNear, setNear] = React.useState(false);
  const card = React.useRef(/** @type {HTMLElement | null} */ (null));
  // A long session has many cards, and each runs a layout.
  React.useEffect(() => {
    const observer = new IntersectionObserver((seen) => seen.some((entry) => entry.isIntersecting) && setNear(true));
    if (card.current) observer.observe(card.current);
    return () => observer.disconnect();
  }, []);
  React.useEffect(() => {
    let isWanted = isNear;
    if (isWanted) {
      const drawn = call(ROUTE, 'page', { payload, caption }).catch((error) => ({ error: error.message }));
      void drawn.then((answer) => isWanted && setPage(answer));
    }
    return () => void (isWanted = false);
  }, [seq, isNear]);

  const title = say('NebulaGraph result', 'NebulaGraph 结果');
  return h(
    'section',
    { ref: card, className: 'dshg-card', 'aria-label': title, style: { height: page.error ? 'auto' : 460 } },
    page.error && h('div', { className: 'dshg-head dshg-bad', role: 'alert' }, `${title}: ${page.error}`),
    // Without `allow-same-origin`, nothing in a result can reach DSH.
    page.html && h(Frame, { title, sandbox: 'allow-scripts', srcDoc: page.html, height: '100%' }),
  );
}

/**
 * From 0.2.0, which has `useChat`, DSH folds a finished turn. Its card then moves to the turn's tail.
 * @param {Dsh} props
 */
function Row({ host, ...card }) {
  return host.useChat && host.node.location?.turn?.status === 'closed' ? null : h(GraphCard, card);
}

/** @param {Dsh} props */
function Tail({ turn, useChat }) {
  const card = useChat?.((/** @type {Dsh} */ { nodes }) => {
    const rows = [...nodes.values()].filter(({ kind, location }) => kind === KIND && location?.turn?.turn === turn.turn);
    return rows.sort((one, other) => one.anchorSeq - other.anchorSeq).at(-1)?.data;
  });
  return card ? h(GraphCard, card) : null;
}

/** @param {Dsh} event */
function match(event) {
  const { type, data, surfaceOp = 'append' } = event;
  if (type === 'turn/start') return { id: String(data.turn), role: /** @type {const} */ ('start') };
  // A dispatch names no turn, so each program has a row of its own.
  if (type === 'tool/call' && data.name === 'run_code') return { id: `program ${data.callId}`, role: /** @type {const} */ ('start') };
  // Compaction repeats an old result in place of the original.
  if (surfaceOp !== 'append' || !recordOf(event)) return null;
  return { id: type === 'tool/result' ? String(data.turn) : `program ${data.rootCallId}`, role: /** @type {const} */ ('update') };
}

/** @param {Dsh[]} events */
function build(events) {
  const last = events.findLast(recordOf);
  if (!last) return null;
  const { arguments: given, result } = recordOf(last);
  return { seq: last.seq + 0.1, data: { seq: last.seq, payload: result.graphPayload, caption: String(given?.gql ?? given?.graph ?? '') } };
}

/** @param {Dsh} ctx */
export function apply(ctx) {
  addChatRow(ctx, { kind: KIND, match, build, View: Row });
  // Before 0.2.0 the tail shows one view only, the first that selects itself.
  addView(ctx, { name: 'conversation.chat.turnTail', id: KIND, select: () => null }, Tail);
}
