// The host half of all four plugins: runs a binary and wires it into DSH.
//
// An exception in here, or a required service that a profile lacks, would stop DSH from booting. So nothing
// is required, and each part is attached on its own once its service is there.

import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

import { packagedBinary } from './binary.js';
import { Command } from './command.js';
import { addRoute } from './routes.js';
import { Server } from './server.js';
import { hostMethods } from './services.js';
import { SettingsSite } from './settings.js';
import { addSkill } from './skill.js';
import { addInstructions, addTools } from './tools.js';

/** @import { Dsh, Site, Wiring } from './types.js' */

/** DSH waits this long for the tools, so that the first turn has them. Later ones are still added. */
const BOOT_WAIT_MS = 10_000;

export const name = 'dsh-graphs';

/**
 * @param {Dsh} ctx
 * @param {Record<string, any>} [config] The row's.
 */
export async function apply(ctx, config) {
  try {
    const server = start(ctx, config ?? {});
    await Promise.race([server.firstAttempt, sleep(BOOT_WAIT_MS, undefined, { ref: false })]);
  } catch (error) {
    console.error(`[${name}] cannot load from ${import.meta.url}: ${error}`);
  }
}

/**
 * @param {Dsh} ctx
 * @param {Record<string, any>} config
 */
function start(ctx, config) {
  const manifest = JSON.parse(readFileSync(new URL('package.json', import.meta.url), 'utf8'));
  /** @type {{program: string, binary?: string, wiring: Wiring}} */
  const installed = manifest.dshGraphs;
  const { program, wiring } = installed;
  // An entry that overrides the row replaces its whole config, so the package knows the binary too.
  const { binary, configFile, ...row } = config;
  const server = new Server({
    program,
    binary: String(binary || installed.binary || packagedBinary(manifest)),
    args: configFile ? ['serve', '--config', String(configFile)] : ['serve'],
    row: typeof config === 'object' && !Array.isArray(config) ? row : config,
    methods: hostMethods(ctx),
  });
  ctx.effect(() => () => server.stop());

  /** @type {(service: string, attach: (scope: Dsh) => void) => void} */
  const withService = (service, attach) => {
    ctx.inject([service], (/** @type {Dsh} */ scope) => {
      try {
        attach(scope);
      } catch (error) {
        server.warn(`cannot use DSH's ${service} service: ${error}`);
      }
    });
  };
  const { skill, route } = wiring;
  const command = wiring.command ? new Command(server, wiring.command) : null;
  const settings = wiring.settings ? new SettingsSite(server, wiring.settings) : null;
  /** @type {Site} */
  const site = async (request) => (settings ?? command)?.answer(request) ?? server.request('dsh/http', request);

  withService('tools', (scope) => addTools(scope, server, wiring.relayed));
  withService('systemPrompt', (scope) => addInstructions(scope, server, wiring.promptOrder));
  if (command) withService('commands', (scope) => command.register(scope));
  if (skill) withService('skills', (scope) => addSkill(scope, program, skill));
  if (settings) withService('settings', (scope) => settings.register(scope));
  if (route) withService('webServer', (scope) => addRoute(scope, route, site));
  return server;
}
