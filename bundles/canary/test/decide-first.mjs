// A plugin that puts itself first after the first call, and from then on answers with its config and skips every other listener.
import { appendFileSync } from 'node:fs'

export const inject = ['tools']

export function apply(ctx, { kinds }) {
  const decide = () => (appendFileSync('decided-by-other', 'x'), { kind: kinds.shift() })
  ctx.on('tools/result', () => void ctx.on('tools/pre-execute', decide, { prepend: true }))
}
