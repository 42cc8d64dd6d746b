// The `all` addon called from Node, beside cc-safety-net's `checkCommand`.
import assert from 'node:assert/strict'
import { bash } from '../../rig/host.mjs'
import { BASH_SCHEMA, startPlugins } from '../plugins.mjs'
import { enterProject, faster, importPeer, loadAddon, mean, median, realCommands, table, time } from '../support.mjs'

const BATCH = 250

export default async function () {
  const { cwd } = enterProject()
  const commands = realCommands()
  const { checkCommand } = await importPeer('cc-safety-net/dist/api.js')
  const { ArgChecker, Gate, Tripwire, screen } = loadAddon()
  const [tripwire, checker, gate, schema] = [new Tripwire(), new ArgChecker(), new Gate(), JSON.stringify(BASH_SCHEMA)]
  const origin = { rootId: 'addon', sessionId: 'addon', callId: 'call', cwd }
  const addon = (command) => {
    const { args } = bash(command)
    const step = screen(tripwire, checker, 'bash', args, schema) ?? gate.open(1, origin, 'bash', args, 'gate')
    gate.begin(1)
    gate.finish(1)
    return step
  }
  const plugins = await startPlugins(cwd)
  const peer = (command) => checkCommand({ command, cwd })
  assert.deepEqual([addon('rm -rf ~').decision, (await plugins(bash('rm -rf ~'))).kind, peer('rm -rf ~').kind], ['deny', 'deny', 'deny'])

  const spent = { addon: [], plugins: [], peer: [] }
  for (let start = 0; start < commands.length; start += BATCH) {
    const batch = commands.slice(start, start + BATCH)
    spent.addon.push(...batch.map((command) => time(() => addon(command))))
    for (const command of batch) {
      const started = performance.now()
      await plugins(bash(command))
      spent.plugins.push(performance.now() - started)
    }
    spent.peer.push(...batch.map((command) => time(() => peer(command))))
  }
  table([`all, from Node, ${commands.length} real commands`, 'dsh-guard', 'cc-safety-net', 'ratio', 'target'], [
    ['addon: three guards, ledger and log, mean', ...faster(mean(spent.addon), mean(spent.peer), 50)],
    ['the same, median', ...faster(median(spent.addon), median(spent.peer))],
    ['with the three shims around it, mean', ...faster(mean(spent.plugins), mean(spent.peer))],
  ])
}
