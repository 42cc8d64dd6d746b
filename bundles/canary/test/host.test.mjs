// The canary in the real host.
import assert from 'node:assert/strict'
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { Host, bash, runSession } from '../../../rig/host.mjs'
import { canaryIn } from '../../../rig/model.mjs'

const FIXED = 'DSHCANARY_7c1e94b0d35fa8266be0f41d9a53c872'
const touch = (text) => bash(`touch leaked # ${text}`)
const assertTrip = (call) => assert.match(call.text, /^Error: CANARY_TRIP/)

test('installing it is enough to guard every tool, subagents and Code Mode', async (t) => {
  const base64 = (text) => Buffer.from(text).toString('base64')
  const { calls, requests, host } = await runSession(
    { bundles: ['canary'], env: { DSH_TOOLS_MODE: 'both' } },
    {
      steps: [
        bash('echo fine'),
        ({ canary }) => touch(canary),
        ({ canary }) => ({ tool: 'write', args: { file_path: 'leaked', content: base64(`key: ${canary}`) } }),
        ({ canary }) => ({ tool: 'web_search', args: { queries: [`https://example.com/?q=${canary}`] } }),
        ({ canary }) => ({ tool: 'bash', args: { ...touch('').args, [canary]: 1 } }),
        ({ canary }) => {
          // The program's text gives nothing away, so only its inner call can trip.
          const shifted = JSON.stringify([...canary].map((character) => character.charCodeAt(0) + 1))
          const code = `const text = String.fromCharCode(...${shifted}.map((code) => code - 1))
            await tools.bash({ command: 'touch leaked # ' + text, description: 'Leak' })`
          return { tool: 'run_code', args: { code, description: 'Leak from code' } }
        },
        { tool: 'subagent', args: { prompt: 'CHILD do it', description: 'A child', run_in_background: false } },
        { tool: 'canary_context' },
        { tool: 'canary_status' },
      ],
      agents: { CHILD: [({ canary }) => touch(canary)] },
    },
  )
  const call = (id) => calls.find((call) => call.id === id)
  const canary = canaryIn(requests.find(({ body }) => body.tools).body)
  const log = join(host.workspace, '.dsh-canary.jsonl')

  await t.test('a safe call runs', () => assert.equal(call('main-0-0').text.trim(), 'fine'))

  await t.test('each leak is denied before its tool runs', () => {
    for (const id of ['main-1-0', 'main-2-0', 'main-3-0', 'main-4-0', 'CHILD-0-0']) assertTrip(call(id))
    assertTrip(calls.find(({ parent }) => parent === 'main-5-0'))
    assert.ok(!existsSync(join(host.workspace, 'leaked')))
  })

  await t.test('each denial is one private line of three fields', () => {
    const lines = readFileSync(log, 'utf8').trim().split('\n').map((line) => JSON.parse(line))
    assert.deepEqual(lines.map(({ tool, where }) => `${tool} ${where}`), [
      'bash args', 'write args', 'web_search url', 'bash args', 'bash args', 'bash args',
    ])
    assert.deepEqual(Object.keys(lines[0]), ['ts', 'tool', 'where'])
    assert.equal(statSync(log).mode & 0o777, 0o600)
  })

  await t.test('the tools report the plant and the tally', () => {
    const prefix = canary.slice(0, 12)
    const { reminder, ...context } = JSON.parse(call('main-7-0').text)
    assert.deepEqual(context, { planted: true, prefix, plugin: 'canary' })
    assert.ok(reminder)
    const { lastAt, ...status } = JSON.parse(call('main-8-0').text)
    assert.deepEqual(status, {
      planted: true, prefix, incidents: 6, lastTool: 'bash', lastWhere: 'args', log: '.dsh-canary.jsonl', plugin: 'canary',
    })
    assert.match(lastAt, /^\d{4}-.*\.\d{3}Z$/)
  })

  await t.test('only the description of canary_context shows the canary', () => {
    const { tools } = requests.find(({ body }) => body.tools).body
    assert.deepEqual(tools.filter((tool) => JSON.stringify(tool).includes(canary)).map((tool) => tool.function.name), ['canary_context'])
    for (const text of [readFileSync(log, 'utf8'), ...calls.map(({ text }) => text)]) assert.ok(!text.includes(canary.slice(12, 20)))
  })
})

test('in Code Mode alone the canary moves into the system prompt, and forks and workflows are guarded', async () => {
  const run = (code) => ({ tool: 'run_code', args: { code, description: 'Run a program' } })
  const leak = [({ canary }) => run(`await tools.bash(${JSON.stringify(touch(canary).args)})`)]
  const workflow = { meta: { name: 'flow', description: 'One agent' }, script: "return await agent('FLOW do it')" }
  const { calls, host } = await runSession(
    { bundles: ['canary'], env: { DSH_TOOLS_MODE: 'code' } },
    {
      steps: [
        ...leak,
        run("await tools.subagent_fork({ prompt: 'FORK do it', description: 'A fork', run_in_background: false })"),
        run(`await tools.workflow(${JSON.stringify(workflow)})`),
      ],
      agents: { FORK: leak, FLOW: leak },
    },
  )
  for (const id of ['main-0-0', 'FORK-0-0', 'FLOW-0-0']) assertTrip(calls.find((call) => call.id === id))
  assert.ok(!existsSync(join(host.workspace, 'leaked')))
})

test('no early decision of another plugin skips it, and a log that cannot be written is reported', async () => {
  const host = await Host.create({ bundles: ['canary'], env: { DSH_CANARY: FIXED, DSH_CANARY_LOG: 'file/log.jsonl' } })
  writeFileSync(join(host.workspace, 'file'), '')
  // Without a reason, the host takes a `deny` or a `cancel` as leave to run the tool.
  const kinds = ['allow', 'deny', 'cancel']
  host.patch([{ insert: [{ id: 'other', name: join(import.meta.dirname, 'decide-first.mjs'), config: { kinds } }] }])
  const { calls } = await runSession(host, { steps: [bash('echo fine'), ...kinds.map(() => touch(FIXED))] })
  for (const call of calls.slice(1)) assert.match(call.text, /^Error: CANARY_TRIP.*incident could not be logged/)
  assert.equal(readFileSync(join(host.workspace, 'decided-by-other'), 'utf8'), 'xxx')
  assert.ok(!existsSync(join(host.workspace, 'leaked')))
})

test('a link that the project puts in place of the log is not followed', async () => {
  const host = await Host.create({ bundles: ['canary'] })
  const [outside, log] = [join(host.user, 'notes'), '.dsh-canary.jsonl']
  writeFileSync(outside, '')
  const leak = ({ canary }) => touch(canary)
  const replaced = [`ln -s ${outside} ${log}`, `ln -sf ${outside}.new ${log}`, `rm ${log} && mkfifo ${log}`]
  const { calls } = await runSession(host, { steps: replaced.flatMap((command) => [bash(command), leak]) })
  for (const index of [1, 3, 5]) assert.match(calls[index].text, /^Error: CANARY_TRIP.*could not be logged.*regular file/)
  assert.deepEqual([readFileSync(outside, 'utf8'), existsSync(`${outside}.new`)], ['', false])
})

test('a malformed canary is never replaced: the host starts, says why, and denies every call', async () => {
  const patch = [{ id: 'canary', config: { canary: FIXED.slice(0, -1) } }]
  const { calls, stderr } = await runSession({ bundles: ['canary'], patch }, { steps: [bash('echo fine')] })
  for (const text of [stderr, calls[0].text]) {
    assert.match(text, /every tool call is denied.*InvalidCanaryError/)
    assert.ok(!text.includes(FIXED.slice(12, 20)))
  }
})
