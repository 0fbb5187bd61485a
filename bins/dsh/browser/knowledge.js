// The wiki's sidebar entry and page.

import React from 'react';

import { ROUTE, SAVING_STYLE, SavePopup, SaveReply, SaveToast } from './saving.js';
import { Frame, GRAPH_ICON, Icon, addStyle, addView, h, language, renewedToken, say, theme, useLook } from './shared.js';

/** @import { Dsh } from './shared.js' */

const ID = 'dsh-graphs-knowledge';
const BACK_ICON = 'M13 8H3m4-4L3 8l4 4';
const STYLE = `
.dshg-entry { display: flex; align-items: center; gap: 8px; box-sizing: border-box; width: calc(100% + 4px); height: 42px;
  margin: 0 -2px; padding: 0 8px; border: 0; border-radius: 12px; font: inherit; font-size: 14px; white-space: nowrap;
  overflow: hidden; color: var(--dsw-alias-label-primary, CanvasText); background: none; cursor: pointer; }
.dshg-entry.dshg-rail { justify-content: center; width: 36px; height: 36px; margin: 0; padding: 0; border-radius: 50%; }
.dshg-entry:hover { background: var(--dsw-alias-interactive-bg-hover, #8882); }
.dshg-panel { width: calc(100vw - 32px); height: calc(100vh - 32px); max-width: none; max-height: none; padding: 0; }
.dshg-panel[open] { display: flex; flex-direction: column; }
.dshg-panel::backdrop { background: #0005; }
.dshg-back { display: flex; align-items: center; gap: 6px; padding: 6px 14px; font: inherit; font-size: 13px; cursor: pointer;
  color: var(--dsw-alias-label-secondary, CanvasText); background: none; outline-offset: -2px;
  border: 0; border-bottom: 1px solid var(--dsw-alias-border-l2, #8884); }
.dshg-back:hover { background: var(--dsw-alias-interactive-bg-hover, #8882); }`;

const pageTitle = () => say('Knowledge Graph', '知识图谱');

function WikiPage() {
  const [src, setSrc] = React.useState('');
  React.useEffect(() => {
    void renewedToken(ROUTE).then((token) => {
      setSrc(`${ROUTE}/?${new URLSearchParams({ theme: theme(), lang: language(), ...(token && { token }) })}`);
    });
  }, []);
  return src && h(Frame, { src, title: pageTitle(), style: { flex: 1, height: '100%', minHeight: 0 } });
}

/**
 * For a DSH without sidebar pages: a button at the foot of the sidebar, and the page over the window.
 * @param {{wide: boolean}} props
 */
function FooterEntry({ wide }) {
  useLook();
  const [isOpen, setOpen] = React.useState(false);
  const dialog = React.useRef(/** @type {HTMLDialogElement | null} */ (null));
  React.useEffect(() => dialog.current?.showModal(), [isOpen]);
  const className = `dshg-entry ${wide ? '' : 'dshg-rail'}`;
  const back = { type: 'button', className: 'dshg-back', onClick: () => dialog.current?.close() };
  return h(
    React.Fragment,
    null,
    h(
      'button',
      { type: 'button', className, title: pageTitle(), 'aria-label': pageTitle(), onClick: () => setOpen(true) },
      h(Icon, { path: GRAPH_ICON, size: wide ? 16 : 18 }),
      wide && pageTitle(),
    ),
    isOpen &&
      h(
        'dialog',
        { ref: dialog, className: 'dshg-card dshg-panel', 'aria-label': pageTitle(), onClose: () => setOpen(false) },
        h('button', back, h(Icon, { path: BACK_ICON }), say('Back to chat', '返回对话')),
        h(WikiPage),
      ),
  );
}

/** @param {Dsh} ctx */
export function apply(ctx) {
  addStyle(ctx, SAVING_STYLE + STYLE);
  addView(ctx, { name: 'shell.overlay', id: `${ID}-popup` }, SavePopup);
  addView(ctx, { name: 'shell.overlay', id: `${ID}-toast` }, SaveToast);
  addView(ctx, { name: 'conversation.chat.assistant-actions', id: ID }, SaveReply);

  const removeFooterEntry = addView(ctx, { name: 'sidebar.footer.action', id: ID }, FooterEntry);
  addView(ctx, { name: 'main', key: ID }, WikiPage);
  ctx.slots.inject('sidebar.panellist', () => {
    removeFooterEntry?.();
    const entry = { name: 'sidebar.panellist', id: ID, order: 30, label: pageTitle };
    return ctx.slots.register(entry, () => h(Icon, { path: GRAPH_ICON }));
  });
}
