// `check` and `review` on long inputs, each beside a tenth of its size.
import assert from 'node:assert/strict'
import { appendFileSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { bash } from '../../rig/host.mjs'
import { startPlugins } from '../plugins.mjs'
import { against, duration, enterProject, megabytes, program, realCommands, runProcesses, spread, table, times } from '../support.mjs'

const BLOCK = 10_000

export default async function () {
  const { dir, home, cwd } = enterProject()
  const commands = spread(realCommands(), BLOCK)
  const calls = commands.map((command) => `${JSON.stringify(bash(command))}\n`).join('')
  const judge = await startPlugins(cwd)
  for (const command of commands.slice(0, BLOCK / 2)) await judge(bash(command))
  const logged = readFileSync(join(home, '.dsh/auto-mode/decisions.jsonl'), 'utf8').trim().split('\n')
  const log = `${spread(logged, BLOCK).join('\n')}\n`

  const rows = [['check', calls, 1e5], ['review', log, 1e6]].map(([command, block, lines]) => {
    const [tenth, whole] = [lines / 10, lines].map((count) => {
      const file = join(dir, `${command}-${count}.jsonl`)
      for (let written = 0; written < count; written += BLOCK) appendFileSync(file, block)
      return runProcesses([{ argv: [program('dsh-guard'), command, file] }], cwd)[0]
    })
    assert.ok(tenth.ok && whole.ok)
    const [growth, swelling] = [whole.cpuMs / tenth.cpuMs, whole.mb / tenth.mb]
    const cells = [tenth, whole].map(({ cpuMs, mb }) => `${duration(cpuMs)}, ${megabytes(mb)}`)
    const verdict = against('linear, flat', growth <= 13 && swelling <= 1.5)
    return [`${command}, ${lines.toLocaleString('en')} lines`, ...cells, `${times(growth)} time, ${times(swelling)} memory`, verdict]
  })
  table(['streaming', 'a tenth', 'all', 'ratio', 'target'], rows)
}
