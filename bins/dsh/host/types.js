// Types only.

/**
 * DSH's plugin context or one of its services. They differ between versions and none is imported.
 * @typedef {any} Dsh
 */

/**
 * What sets one plugin apart. `install` writes it into package.json.
 * @typedef {object} Wiring
 * @property {number} promptOrder Where the server's instructions go in the system prompt.
 * @property {string | null} route The path below which the browser half reaches the binary.
 * @property {{name: string, description: string, hint: string} | null} command A slash command.
 * @property {string | null} skill A folder of this package that holds a skill.
 * @property {string | null} settings A section of DSH's settings that the route edits.
 * @property {{server: string, ownTools: string[]} | null} relayed How a supervised server's tools are named.
 */

/** @typedef {(params: any, signal: AbortSignal) => unknown} Method */
/** @typedef {{method: string, path: string, query: string, accept?: string, body: string}} RouteRequest */
/** @typedef {{status: number, contentType: string, body: string, encoding?: 'utf8' | 'base64'}} RouteResponse */
/** @typedef {(request: RouteRequest) => Promise<RouteResponse>} Site */

export {};
