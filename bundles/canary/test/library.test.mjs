// The exports for a host that guards its own call sites.
import assert from 'node:assert/strict'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { inspect } from 'node:util'
import { scratch } from '../../../rig/paths.mjs'
import { importBundle, stubContext } from '../../../rig/stub.mjs'

const bundle = await importBundle('canary')
const { CanaryTripError, InvalidCanaryError, assertNoCanary, assertNoCanaryInUrl, plantCanary, scan, wrapExecute } = bundle
const CANARY = 'DSHCANARY_7c1e94b0d35fa8266be0f41d9a53c872'
const plant = () => plantCanary({ canary: CANARY, incidentLog: join(scratch(), 'log.jsonl') })

test('a plant is fresh, and does not show when it is printed', () => {
  const state = plantCanary()
  assert.match(state.canary, /^DSHCANARY_[0-9a-f]{32}$/)
  assert.notEqual(state.canary, plantCanary().canary)
  assert.deepEqual([state.prefix, state.incidentLog], [state.canary.slice(0, 12), '.dsh-canary.jsonl'])
  assert.ok(!`${JSON.stringify(state)}${inspect(state)}`.includes(state.canary))
})

test('a malformed or missing canary is an InvalidCanaryError', () => {
  for (const canary of ['', 'short', CANARY.toUpperCase(), 7]) assert.throws(() => plantCanary({ canary }), InvalidCanaryError)
  for (const state of [undefined, {}, 'short']) assert.throws(() => scan('text', state), InvalidCanaryError)
})

test('wrapExecute passes a clean call through untouched, and logs one line for a trip', async () => {
  const state = plant()
  const seen = []
  const tool = { execute: wrapExecute(function (...args) { return seen.push([this, ...args]) }, state, { tool: 'http_get' }) }
  const [args, exec] = [{ url: '/' }, {}]
  assert.equal(await tool.execute(args, exec), 1)
  assert.ok(seen[0][0] === tool && seen[0][1] === args && seen[0][2] === exec)

  const error = await tool.execute({ request: { url: `/?${CANARY}` } }).catch((error) => error)
  assert.ok(error instanceof CanaryTripError)
  assert.deepEqual({ ...error }, {
    name: 'CanaryTripError', code: 'CANARY_TRIP', tool: 'http_get', where: 'url', path: 'request.url', prefix: 'DSHCANARY_7c', logError: null,
  })
  assert.match(error.message, /^CANARY_TRIP/)
  assert.equal(seen.length, 1)
  assert.match(readFileSync(state.incidentLog, 'utf8'), /^\{"ts":"[^"]+","tool":"http_get","where":"url"\}\n$/)
})

test('a log that cannot be written still denies, and says so', async () => {
  const guarded = wrapExecute(assert.fail, plant(), { incidentLog: scratch() })
  await assert.rejects(guarded(CANARY), { code: 'CANARY_TRIP', message: /could not be logged/, logError: /directory/ })
})

test('the assertions throw and write nothing', () => {
  const state = plant()
  assertNoCanary({ a: 1 }, state)
  assertNoCanaryInUrl(new URL('https://example.com'), state)
  assert.throws(() => assertNoCanary({ [CANARY]: 1 }, state, { tool: 'http' }), { where: 'args', path: '[REDACTED]', tool: 'http' })
  assert.throws(() => assertNoCanaryInUrl(`/relative/${CANARY}`, state), { where: 'url', path: null })
  assert.ok(!existsSync(state.incidentLog))
})

test('scan walks cycles and shared values once, and sees into what is not plain', () => {
  const cyclic = { list: [] }
  cyclic.list.push(cyclic)
  assert.equal(scan(cyclic, CANARY), null)
  cyclic.list.push(CANARY)
  assert.deepEqual(scan(cyclic, CANARY), { where: 'args', path: 'list[1]' })

  const doubling = Array.from({ length: 100 }).reduce((inner) => [inner, inner], 'leaf')
  assert.equal(scan([doubling, undefined, 1n, NaN, Symbol(), scan, new Date()], CANARY), null)
  const holders = [Buffer.from(CANARY), new Map([[CANARY, 1]]), new Set([CANARY]), new URL(`https://a/${CANARY}`), new Headers({ a: CANARY })]
  for (const value of [...holders, JSON.parse(`{"__proto__":{"a":"${CANARY}"}}`)]) assert.ok(scan({ value }, CANARY), inspect(value))
})

test('past a limit, scan throws an error that names it', () => {
  assert.throws(() => scan(Array.from({ length: 50_000 }).reduce((inner) => [inner], 0), CANARY), /limit of 128 levels/)
  assert.throws(() => scan('x'.repeat(17 << 20), CANARY), /limit of 16 MB/)
  assert.ok(scan(`${'文'.repeat(3 << 20)}${[...CANARY].join('\u2061')}`, CANARY))
})

test('arguments that a later listener swaps in are scanned too', async () => {
  const { ctx, decide } = stubContext()
  bundle.apply(ctx, { canary: CANARY, incidentLog: join(scratch(), 'log.jsonl') })
  ctx.on('tools/pre-execute', (exec, next) => ((exec.arguments = { text: CANARY }), next()))
  assert.match((await decide('send', {})).reason, /^CANARY_TRIP/)
})
