// The peer: the least that relays tools with the official TypeScript SDK.
// Usage: node cbm_proxy.mjs COMMAND [ARG...]
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { Server } from '@modelcontextprotocol/sdk/server/index.js'
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js'
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js'

const [command, ...args] = process.argv.slice(2)
const identity = { name: 'proxy', version: '0' }

const child = new Client(identity)
await child.connect(new StdioClientTransport({ command, args }))

const server = new Server(identity, { capabilities: { tools: {} } })
server.setRequestHandler(ListToolsRequestSchema, request => child.listTools(request.params))
server.setRequestHandler(CallToolRequestSchema, request => child.callTool(request.params))
process.stdin.on('end', () => child.close())
await server.connect(new StdioServerTransport())
