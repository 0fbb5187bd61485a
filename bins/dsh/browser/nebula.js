// One card for each turn, with that turn's last graph result or schema.

import React from 'react';

import { Frame, addChatRow, call, h, say, useLook } from './shared.js';

/** @import { Dsh } from './shared.js' */

const ROUTE = '/dsh-nebula';

/** @param {Dsh} event */
function graphOf({ type, data }) {
  return type === 'tool/result' && data.meta?.server === 'dsh-nebula' ? data.meta.result?.graphPayload : undefined;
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

/** @param {Dsh} ctx */
export function apply(ctx) {
  addChatRow(ctx, {
    kind: 'dsh-graphs-nebula',
    match: (event) => {
      if (event.type === 'turn/start') return { id: String(event.data.turn), role: 'start' };
      // Compaction repeats an old result in place of the original.
      const isNew = (event.surfaceOp ?? 'append') === 'append';
      return isNew && graphOf(event) ? { id: String(event.data.turn), role: 'update' } : null;
    },
    build: (events) => {
      const last = events.findLast(graphOf);
      if (!last) return null;
      const { gql, graph } = last.data.meta.arguments ?? {};
      return { seq: last.seq + 0.1, data: { seq: last.seq, payload: graphOf(last), caption: String(gql ?? graph ?? '') } };
    },
    View: GraphCard,
  });
}
