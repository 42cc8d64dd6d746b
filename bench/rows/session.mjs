// A real DSH session of 200 calls, with and without `all`. The scripted model answers at once, which is the worst case.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { autoHost } from '../../bundles/automode/test/support.mjs'
import { bash, runSession } from '../../rig/host.mjs'
import { against, duration, mean, median, table } from '../support.mjs'

const [CALLS, ROUNDS] = [200, 10]
const STOPWATCH = { insert: [{ id: 'stopwatch', name: join(import.meta.dirname, '../stopwatch.mjs') }] }

function step(index) {
  const file = `file-${Math.floor(index / 5)}.py`
  const write = { tool: 'write', args: { file_path: file, content: `value = ${index}\n`.repeat(100) } }
  const others = [`grep -n value ${file} | head -3`, `sed -n '1,20p' ${file}`, `ls -la && wc -l ${file}`].map((command) => bash(command))
  return [write, { tool: 'read', args: { file_path: file } }, ...others][index % 5]
}

async function measure(isGuarded) {
  // Both hosts have the same presets and a repository of their own, so only the bundle differs.
  const host = await autoHost({ bundles: isGuarded ? ['all'] : [], rows: [STOPWATCH] })
  const { calls, requests } = await runSession(host, { steps: Array.from({ length: CALLS }, (_, index) => step(index)) })
  assert.equal(calls.filter(({ isError }) => !isError).length, CALLS)
  const turns = requests.filter(({ body }) => body.tools)
  return { turns: turns.slice(1).map(({ at }, index) => at - turns[index].at), checks: JSON.parse(readFileSync(join(host.workspace, 'stopwatch'), 'utf8')) }
}

export default async function () {
  const [plain, guarded] = [[], []]
  for (let round = 0; round < ROUNDS; round++) {
    for (const isGuarded of round % 2 ? [true, false] : [false, true]) (isGuarded ? guarded : plain).push(await measure(isGuarded))
  }
  // A pause in one run is left out by taking each turn's median over the runs.
  const whole = (part) => (runs) => CALLS * mean(runs[0][part].map((_, index) => median(runs.map((run) => run[part][index]))))
  const [without, within] = [plain, guarded].map(whole('turns'))
  const checks = [guarded, plain].map(whole('checks'))
  const longer = (ms) => [`${((100 * ms) / without).toFixed(2)}% of the session`, against('1%', ms < without / 100)]
  table([`a real session of ${CALLS} calls`, 'with all', 'without', 'added', 'target'], [
    [`first to last request, ${ROUNDS} runs each`, duration(within), duration(without), ...longer(within - without)],
    ['from the first listener to the tool', ...checks.map(duration), ...longer(checks[0] - checks[1])],
  ])
}
