// What changes in later hosts, which cannot be run here, as far as it touches the canary and arg-guard.
// The differences in sessions, messages and presets are automode's, in automode/test/shim.test.mjs.
import assert from 'node:assert/strict'
import { globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { scratch, unpacked } from '../../rig/paths.mjs'
import { importBundle, stubContext } from '../../rig/stub.mjs'
import { GUARDS } from './main-job.mjs'

const CANARY = 'DSHCANARY_7c1e94b0d35fa8266be0f41d9a53c872'

async function start(configs = {}) {
  const host = stubContext()
  ;(await importBundle('canary')).apply(host.ctx, configs.canary ?? { canary: CANARY, incidentLog: join(scratch(), 'log') })
  ;(await importBundle('arg-guard')).apply(host.ctx, configs.argGuard)
  host.ctx.tools.register({ name: 'web_fetch', parameters: { properties: { url: { type: 'string' } } } })
  return host
}

test('no bundle has a peer range that could skip it, or imports a helper that the host may drop', () => {
  for (const bundle of [...GUARDS, 'all']) {
    const manifest = JSON.parse(readFileSync(unpacked(bundle, 'package.json'), 'utf8'))
    assert.deepEqual(Object.keys(manifest).filter((key) => /dependencies|scripts/i.test(key)), [])
    const sources = globSync(unpacked(bundle, '*/*.js')).map((file) => readFileSync(file, 'utf8'))
    const imports = sources.flatMap((source) => source.match(/(?<=^(?:import|export|\}) .*from ')[^']+/gm) ?? [])
    assert.ok(imports.length > 0)
    assert.deepEqual(imports.filter((from) => !/^(node:|\.)/.test(from)), [])
  }
})

test('a trip is a deny with a reason and its code in info, and never a cancel', async () => {
  const { kind, reason, info } = await (await start()).decide('web_fetch', { url: CANARY })
  assert.deepEqual([kind, info.code], ['deny', 'CANARY_TRIP'])
  assert.match(reason, /in a URL/)
})

test("another plugin's cancel, or its ask with a displayReason, comes through untouched", async () => {
  for (const decision of [{ kind: 'cancel' }, { kind: 'ask', reason: 'a', displayReason: 'b' }]) {
    const { ctx, decide } = await start()
    ctx.on('tools/pre-execute', () => decision)
    assert.equal(await decide('web_fetch', { url: '/' }), decision)
  }
})

test('a nested call is guarded whatever Code Mode is called, and no session API is touched', async () => {
  const agent = new Proxy({}, { get: (_, key) => assert.fail(`read agent.${String(key)}`) })
  const { decide } = await start()
  const nested = { agent, parent: Symbol('run_code'), callId: 'outer:ptc:1' }
  assert.match((await decide('web_fetch', { url: CANARY }, nested)).reason, /^CANARY_TRIP/)
  assert.match((await decide('web_fetch', { url: 1 }, nested)).reason, /^web_fetch\.url: expected string/)
  assert.deepEqual(await decide('a_tool_of_the_future', {}, nested), { kind: 'allow' })
})

test('a bad config does not throw, since the host would start without the guard', async (t) => {
  const printed = t.mock.method(console, 'error', () => {})
  assert.match((await (await start({ canary: { incidentLog: 7 } })).decide('bash', {})).reason, /incidentLog/)
  const { decide, tools } = await start({ argGuard: { mode: 'block' } })
  assert.deepEqual(await decide('web_fetch', { url: 1 }), { kind: 'allow' })
  const { hooked, counters } = await tools.get('arg_guard_status').execute({}, {})
  assert.deepEqual([hooked, counters.errors], [false, 1])
  assert.match(printed.mock.calls.at(-1).arguments[0], /mode: unknown variant `block`/)
})
