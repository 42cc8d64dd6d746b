// The addon's memory over 100,000 calls in 1,000 sessions, which all stay open.
import { setImmediate as tick } from 'node:timers/promises'
import { settledMemory } from '../../bundles/automode/test/support.mjs'
import { bash } from '../../rig/host.mjs'
import { startPlugins } from '../plugins.mjs'
import { against, enterProject, megabytes, realCommands, table } from '../support.mjs'

const [SESSIONS, QUARTER] = [1000, 25_000]

export default async function () {
  const judge = await startPlugins(enterProject().cwd)
  const commands = realCommands()
  const resident = []
  for (let call = 1; call <= 4 * QUARTER; call++) {
    await judge(bash(commands[call % commands.length]), `session-${call % SESSIONS}`)
    if (call % SESSIONS === 0) await tick()
    if (call % QUARTER) continue
    resident.push((await settledMemory()) / 2 ** 20)
  }
  // Each session's memory of earlier calls is full after 40 of them.
  const isFlat = resident[3] <= resident[1] * 1.05
  table(['calls over 1,000 sessions', '25,000', '50,000', '75,000', '100,000', 'target'], [
    ['resident, whole process', ...resident.map(megabytes), against('flat', isFlat)],
  ])
}
