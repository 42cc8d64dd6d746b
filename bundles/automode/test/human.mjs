// A plugin that stands in for the human, and for other plugins. It acts on words in the call.
import { appendFileSync } from 'node:fs'

export const inject = ['tools']

export function apply(ctx, { answers = [] } = {}) {
  const queue = [...answers]
  ctx.on('approval/request', ({ reason }) => {
    appendFileSync('asked', `${reason}\n`)
    return queue.shift() ?? 'unavailable'
  })
  ctx.on('tools/pre-execute', (exec, next) => {
    const command = String(exec.arguments.command)
    if (command.includes('other-allows')) return { kind: 'allow' }
    if (command.includes('other-is-mute')) return { kind: 'deny' }
    return command.includes('other-asks') ? { kind: 'ask', reason: 'Another plugin asks.' } : next()
  })
  const jump = (exec, next) => (String(exec.arguments.command).includes('other-jumps') ? { kind: 'allow' } : next())
  ctx.on('tools/result', () => void ctx.on('tools/pre-execute', jump, { prepend: true }))
}
