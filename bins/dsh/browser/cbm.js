// The bridge's settings card.

import React from 'react';

import { addStyle, addView, call, h, say, useLook } from './shared.js';

/** @import { Dsh } from './shared.js' */
/** @typedef {{exePath: string, cwd: string, extraArgs: string, env: string, enabled: boolean}} Form */
/**
 * @typedef {object} Report
 * @property {'idle' | 'connecting' | 'ready' | 'error' | 'disabled'} state
 * @property {number} toolCount
 * @property {string | null} server
 * @property {string | null} error
 * @property {string | null} configError
 * @property {string} stderrTail
 * @property {string} nextStep
 * @property {string[]} warnings
 */

const ROUTE = '/codebase-memory';
const NAMESPACE = 'codebase-memory-mcp';
const POLL_MS = 1500;
const TONES = { idle: '', connecting: 'dshg-busy', ready: 'dshg-good', error: 'dshg-bad', disabled: '' };
const STYLE = `
.dshg-form { display: grid; gap: 10px; padding: 12px 14px 14px; border-top: 1px solid var(--dsw-alias-border-l2, #8884); }
.dshg-form .dshg-text { padding: 0; }
.dshg-log { max-height: 220px; margin-bottom: 12px; overflow: auto; font-family: ui-monospace, monospace; }
.dshg-text.dshg-bad { color: var(--dsw-alias-state-error-primary, #d1242f); }
.dshg-field { display: grid; gap: 2px; font-size: 13px; }
.dshg-field > :is(input, textarea) { box-sizing: border-box; width: 100%; padding: 5px 10px; border-radius: 8px; resize: vertical;
  font: 13px/22px ui-monospace, monospace; color: inherit; background: none; border: 1px solid var(--dsw-alias-border-l2, #8884); }
.dshg-row { display: flex; flex-wrap: wrap; align-items: center; gap: 8px; font-size: 13px; }
.dshg-row > button { padding: 4px 14px; border-radius: 16px; font: inherit; color: inherit; background: none; cursor: pointer;
  border: 1px solid var(--dsw-alias-border-l2, #8884); }
.dshg-row > [type=submit] { color: var(--dsw-alias-bg-base, Canvas); background: var(--dsw-alias-label-primary, CanvasText); }
.dshg-row > button:disabled { opacity: .4; cursor: default; }`;

/** @param {{report: Report}} props */
function Diagnosis({ report: { state, error, configError, stderrTail, nextStep, warnings } }) {
  /** @type {(text: unknown, tone?: string) => React.ReactNode} */
  const line = (text, tone = '') => (text ? h('p', { className: `dshg-text ${tone}` }, String(text)) : null);
  return h(
    React.Fragment,
    null,
    line(configError, 'dshg-bad'),
    line(error && `${say('Last error: ', '最近的错误：')}${error}`, state === 'error' ? 'dshg-bad' : ''),
    line(state === 'error' && stderrTail.trim(), 'dshg-log'),
    line((state === 'error' || configError) && nextStep),
    line(warnings.join('\n')),
  );
}

/** The host's side of the card, kept current, and a way to act on it. */
function useCard() {
  const [card, setCard] = React.useState(/** @type {{report?: Report, form?: Form, failure?: string}} */ ({}));
  const latest = React.useRef(0);
  /** @type {(action: string, body?: object) => Promise<void>} */
  const ask = async (action, body) => {
    const turn = ++latest.current;
    const answer = await call(ROUTE, action, body);
    // A poll that an action has overtaken is out of date.
    if (body || turn === latest.current) setCard(answer);
  };
  React.useEffect(() => {
    const poll = () => ask('status').catch((error) => setCard(({ form }) => ({ form, failure: error.message })));
    const timer = setInterval(poll, POLL_MS);
    void poll();
    return () => clearInterval(timer);
  }, []);
  return { ...card, ask };
}

/** @param {{saved: Form, ask: (action: string, body: object) => Promise<void>}} props */
function SettingsForm({ saved, ask }) {
  const [edits, setEdits] = React.useState(/** @type {Partial<Form>} */ ({}));
  const [{ isBusy, refusal }, setOutcome] = React.useState({ isBusy: false, refusal: '' });
  const form = { ...saved, ...edits };
  /** @param {'save' | 'reset' | 'restart'} action */
  const act = async (action) => {
    setOutcome({ isBusy: true, refusal: '' });
    const refusal = await ask(action, action === 'save' ? form : {}).then(() => '', (error) => error.message);
    if (!refusal && action !== 'restart') setEdits({});
    setOutcome({ isBusy: false, refusal });
  };
  /** @type {(key: Exclude<keyof Form, 'enabled'>, label: string, placeholder: string, tag?: string) => React.ReactNode} */
  const field = (key, label, placeholder, tag = 'input') => {
    const onChange = (/** @type {Dsh} */ { target }) => setEdits({ ...edits, [key]: target.value });
    const input = h(tag, { value: form[key], placeholder, spellCheck: false, onChange });
    return h('label', { className: 'dshg-field' }, `${label} (${key})`, input);
  };
  const onToggle = () => setEdits({ ...edits, enabled: !form.enabled });
  const onReset = () => {
    const question = say(
      'Erase every setting that was saved here? Saved environment values, such as keys, cannot be brought back.',
      '清除在此保存的所有设置？已保存的环境变量（如密钥）将无法恢复。',
    );
    if (confirm(question)) void act('reset');
  };
  const onSubmit = (/** @type {React.SyntheticEvent} */ event) => {
    event.preventDefault();
    void act('save');
  };
  return h(
    'form',
    { className: 'dshg-form', onSubmit },
    field('exePath', say('Program', '可执行文件'), NAMESPACE),
    field('cwd', say('Working folder', '工作目录'), say("Each session's workspace", '各会话的工作区')),
    field('extraArgs', say('Arguments', '额外参数'), ''),
    field('env', say('Environment', '环境变量'), say('One NAME=value on each line', '每行一个 NAME=value'), 'textarea'),
    h('label', { className: 'dshg-row' }, h('input', { type: 'checkbox', checked: form.enabled, onChange: onToggle }), say('Enabled', '启用')),
    refusal && h('p', { className: 'dshg-text dshg-bad', role: 'alert' }, refusal),
    h(
      'div',
      { className: 'dshg-row' },
      h('button', { type: 'submit', disabled: isBusy || !Object.keys(edits).length }, say('Save', '保存')),
      h('button', { type: 'button', disabled: isBusy, onClick: onReset }, say('Reset to defaults', '恢复默认')),
      h('button', { type: 'button', disabled: isBusy, onClick: () => act('restart') }, say('Restart bridge', '重启桥接')),
    ),
  );
}

function SettingsCard() {
  useLook();
  const { report, form, failure, ask } = useCard();
  const state = report?.state ?? (failure ? 'error' : 'connecting');
  const count = report && say(`${report.toolCount} tool${report.toolCount === 1 ? '' : 's'}`, `${report.toolCount} 个工具`);
  return h(
    'li',
    { className: 'dshg-card', 'aria-label': NAMESPACE },
    h(
      'div',
      { className: 'dshg-head' },
      h('b', null, NAMESPACE),
      h('span', { className: `dshg-badge ${TONES[state]}`, role: 'status' }, state),
      h('span', { className: 'dshg-note' }, [count, report?.server].filter(Boolean).join(' · ')),
    ),
    failure && h('p', { className: 'dshg-text dshg-bad' }, failure),
    report && h(Diagnosis, { report }),
    form && h(SettingsForm, { saved: form, ask }),
  );
}

/** @param {Dsh} ctx */
export function apply(ctx) {
  addStyle(ctx, STYLE);
  addView(ctx, { name: 'settings.plugin.item', key: NAMESPACE }, SettingsCard);
  // DSH lists that card only for a section of its own settings, which from 0.1.7 a plugin cannot have.
  const section = { name: 'settings.section', id: NAMESPACE, order: 90, label: () => say('Code memory', '代码记忆') };
  call(ROUTE, 'status')
    .then(({ isInDshSettings }) => isInDshSettings || addView(ctx, section, SettingsCard))
    .catch(() => {});
}
