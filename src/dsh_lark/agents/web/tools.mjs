// @ts-check
// Runs inside a dsh web server that we launched. Its standard streams are free, so the host's tools need no socket.
import { randomUUID } from 'node:crypto'

export const name = 'dsh-lark-tools'
export const inject = ['loader', 'tools']

export async function apply(ctx) {
  const { JsonRpcLineTransport } = await ctx.loader.import('@deepseek-ai/dsh-sdk-protocol')
  const host = new JsonRpcLineTransport(process.stdin, process.stdout)

  async function execute(name, values, { agent, signal }) {
    const ticket = randomUUID()
    try {
      return (await host.request('tool', { ticket, sessionId: agent.id, name, arguments: values }, signal)).text
    } finally {
      if (signal.aborted) host.notify('withdrawn', { ticket })
    }
  }

  const output = { schema: { type: 'string' }, render: (_values, text) => [{ type: 'text', text }] }
  // A ping brings no tools.
  host.onRequest(async (_method, { tools = [] }) => {
    for (const tool of tools) ctx.tools.register({ ...tool, output, execute: execute.bind(null, tool.name) })
    return {}
  })
  ctx.effect(() => {
    host.start()
    return () => host.close()
  })
}
