// A skill in this package. It is read at each load, so an edit needs no restart.

import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** @import { Dsh } from './types.js' */

/** DSH's rank for bundled skills. The user's own skill of the same name wins over it. */
const BUNDLED = 600;

/**
 * @param {Dsh} ctx
 * @param {string} provider
 * @param {string} name
 */
export function addSkill(ctx, provider, name) {
  const folder = fileURLToPath(new URL(name, import.meta.url));
  const read = async () => {
    const path = join(folder, 'SKILL.md');
    const text = await readFile(path, 'utf8');
    const [frontMatter = ''] = /^\uFEFF?---\r?\n[^]*?\n---\r?\n/.exec(text) ?? [];
    const summary = {
      name,
      description: /^description: *(.+)/m.exec(frontMatter)?.[1] ?? name,
      invocation: { modelInvocable: true, userInvocable: true },
      source: 'bundled',
      provider,
      path,
      resourceBase: { kind: 'directory', path: folder },
    };
    return { summary, content: text.slice(frontMatter.length).trim() };
  };
  ctx.skills.registerProvider(() => ({
    name: provider,
    list: () => read().then(({ summary }) => [{ ...summary, rank: BUNDLED, locator: name }]),
    get: () => read().then(({ summary, content }) => ({ ...summary, content })),
  }));
}
