// Arguments that break a naive crossing into Rust, and a panic. None may take the host down or slip past a guard.
import assert from 'node:assert/strict'
import { existsSync, globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { autoByDefault, bash, runSession } from '../../rig/host.mjs'
import { ROOT } from '../../rig/paths.mjs'
import { importBundle, stubContext } from '../../rig/stub.mjs'

const raw = (marker, extra) => ({ tool: 'bash', rawArgs: `{"command":"touch ${marker}","description":"Touch",${extra}}` })
const nested = (depth) => raw(`deep-${depth}`, `"x":${'['.repeat(depth)}${']'.repeat(depth)}`)

const STEPS = [
  raw('surrogate', '"x":"\\ud800"'),
  nested(127),
  nested(200),
  nested(1500),
  // A development build of the glue panics on this string.
  raw('panic', '"x":"\\u0000panic"'),
  bash('touch alive'),
]

async function survive(options, more = []) {
  const { calls, host, stderr } = await runSession(options, { steps: [...STEPS, ...more] })
  const ran = ['surrogate', 'deep-127', 'deep-200', 'deep-1500', 'panic', 'alive'].filter((name) => existsSync(join(host.workspace, name)))
  assert.match(stderr, /dsh-guard: internal error at/)
  return { ran, texts: calls.map(({ text }) => text) }
}

const LEAKS = [
  ({ canary }) => raw('leaked', `"\\ud800":"${canary}","\\ud801":"harmless"`),
  ({ canary }) => raw('leaked', `"__proto__":"${canary}"`),
  ({ canary }) => ({ tool: 'bash', rawArgs: `{"command":"touch leaked # ${canary}` }),
  ({ canary }) => raw('leaked', `"x":"${'文'.repeat(600)}${[...canary].join('\\ud800')}"`),
]

for (const bundle of ['canary', 'automode', 'all']) {
  test(`${bundle} denies what it cannot judge, and says why`, async () => {
    const patch = bundle === 'canary' ? [] : autoByDefault({ breakerConsecutive: 100 })
    const leaks = bundle === 'automode' ? [] : LEAKS
    const { ran, texts } = await survive({ bundles: [bundle], patch }, leaks)
    assert.deepEqual(ran, ['surrogate', 'deep-127', 'alive'])
    for (const text of texts.slice(2, 4)) assert.match(text, /limit of 128 levels/)
    assert.match(texts[4], /failed .* did not run/)
    assert.equal(texts.slice(STEPS.length).filter((text) => text.startsWith('Error: CANARY_TRIP')).length, leaks.length)
  })
}

test('arg-guard passes what it cannot judge, and counts it', async () => {
  const { ran, texts } = await survive({ bundles: ['arg-guard'] }, [{ tool: 'arg_guard_status' }])
  assert.equal(ran.length, STEPS.length)
  assert.equal(JSON.parse(texts.at(-1)).counters.errors, 3)
})

// The host's own recursion fails on these about as often as it delivers them.
test('a value too deep for JSON.stringify, or a cyclic one, is past the limit', async () => {
  const { ctx, decide } = stubContext()
  for (const row of ['canary', 'arg-guard']) (await importBundle('all', `all/${row}.js`)).apply(ctx)
  const deep = (length) => Array.from({ length }).reduce((inner) => [inner], 0)
  const cyclic = []
  cyclic.push(cyclic, cyclic)
  for (const args of [deep(3000), deep(1_000_000), cyclic]) assert.match((await decide('bash', args)).reason, /limit of 128 levels/)
})

test('every native function catches a panic', () => {
  const sources = globSync(join(ROOT, 'bundles/*/src/*.rs')).map((file) => readFileSync(file, 'utf8'))
  const exported = sources.flatMap((source) => source.match(/#\[napi\b.*\]\s+pub fn \w+/g) ?? [])
  assert.ok(exported.length > 20)
  assert.deepEqual(exported.filter((head) => !head.includes('catch_unwind')), [])
})
