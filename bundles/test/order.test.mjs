// The guards keep their order however they were installed, and whichever was reloaded last.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Host, autoByDefault, bash, runSession } from '../../rig/host.mjs'
import { PROBE } from '../../rig/probe.mjs'
import { GUARDS, mainJob } from './main-job.mjs'

const orders = GUARDS.flatMap((first) => {
  const others = GUARDS.filter((guard) => guard !== first)
  return [[first, ...others], [first, ...others.toReversed()]]
})

/** The profile's rows. A row is reloaded when its number changes. */
const rows = (canary, argGuard, autoMode) => [
  PROBE,
  ...autoByDefault({ breakerTotal: 100 + autoMode, breakerConsecutive: 100 }),
  { id: 'canary', config: { incidentLog: `incidents-${canary}.jsonl` } },
  { id: 'arg-guard', config: { skip: [`tool-${argGuard}`] } },
]

for (const bundles of [['all'], ...orders]) {
  test(`${bundles.join(', ')}: before and after live reloads`, async () => {
    const host = await Host.create({ bundles, patch: rows(0, 0, 0) })
    const { steps, check } = mainJob(host, GUARDS)
    const plants = []
    const reload = (tool, ...numbers) => ({ canary }) => (plants.push(canary), { tool: 'reload', args: { tool, rows: rows(...numbers) } })
    const earlierPlant = () => bash(`touch leaked; echo ${plants[0]}`)
    const { calls } = await runSession(host, {
      steps: [...steps, reload('canary_status', 1, 0, 0), ...steps, reload('arg_guard_status', 1, 1, 1), ...steps, earlierPlant],
    })
    for (const next of [/^reloaded$/, /^reloaded$/, /^Error: CANARY_TRIP/]) {
      check(calls.splice(0, steps.length))
      assert.match(calls.shift().text, next)
    }
    assert.notEqual(plants[0], plants[1])
  })
}

test('in all, a row can be turned off and the others go on, counting each call once', async () => {
  const host = await Host.create({ bundles: ['all'] })
  for (const [off, guard] of [['canary', 'arg-guard'], ['arg-guard', 'canary'], ['auto-mode', 'arg-guard']]) {
    host.patch([{ id: off, disabled: true }])
    const { steps, check } = mainJob(host, [guard])
    const { calls } = await runSession(host, { steps: [...steps, { tool: 'arg_guard_status' }] })
    const status = calls.pop()
    check(calls)
    if (guard === 'arg-guard') assert.equal(JSON.parse(status.text).counters.checked, 3)
  }
})

test('a bad edit of a live canary row denies every call rather than leave none guarded', async () => {
  const host = await Host.create({ bundles: ['all'], patch: [PROBE] })
  const rows = [PROBE, { id: 'canary', config: { incidentlog: 'typo.jsonl' } }, { id: 'arg-guard', config: { skip: ['tool'] } }]
  const { calls } = await runSession(host, { steps: [{ tool: 'reload', args: { tool: 'arg_guard_status', rows } }, bash('echo fine')] })
  assert.match(calls[1].text, /every tool call is denied.*incidentlog/)
})
