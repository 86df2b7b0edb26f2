// @ts-check
// Runs inside a headless dsh, and adds two kinds of line to its output. A turn works without them.
export const name = 'dsh-lark-signs'

const PULSE_MS = 2000
const KEPT_OUTPUT = 16000
const write = (line) => process.stdout.write(`${JSON.stringify(line)}\n`)

export function apply(ctx) {
  write({ type: 'pulse' })
  setInterval(() => write({ type: 'pulse' }), PULSE_MS).unref()

  // dsh's own line has only the start of a result, while a command's exit code is at its end.
  const writeEnd = (_session, { type, data }) => {
    if (type !== 'tool/result') return
    const text = data.message.content.map((block) => block.text ?? '').join('')
    write({ type: 'result_end', callId: data.message.toolCallId, text: text.slice(-KEPT_OUTPUT) })
  }
  ctx.on('session/event', writeEnd, { prepend: true })
}
