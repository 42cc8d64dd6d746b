// A plugin that notes the time from the first pre-execute listener to each tool's start, where the guards work.
import { writeFileSync } from 'node:fs'

export const inject = ['tools']

export function apply(ctx) {
  const spans = []
  let [started, isListening] = [0, false]
  // Registered once the others have loaded, so that it is the first.
  ctx.on('system-prompt/assemble', (_assembly, _context, next) => {
    if (!isListening) ctx.on('tools/pre-execute', (_exec, next) => ((started = performance.now()), next()), { prepend: true })
    isListening = true
    return next()
  })
  ctx.on('tools/execute', (_exec, next) => (spans.push(performance.now() - started), next()))
  process.once('exit', () => writeFileSync('stopwatch', JSON.stringify(spans)))
}
