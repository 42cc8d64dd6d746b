// What a bundle holds, and how it gets on with other plugins.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { cpSync, mkdirSync, readFileSync, readdirSync, renameSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { Host, bash, runSession } from '../../rig/host.mjs'
import { ROOT, scratch, unpacked } from '../../rig/paths.mjs'
import { stubContext } from '../../rig/stub.mjs'
import { GUARDS, assertMainJob } from './main-job.mjs'

const ADDON = `native/${process.platform}-${process.arch}.node`
const MARKS = {
  canary: { crates: ['canary'], text: 'CANARY_TRIP', exports: ['Tripwire'] },
  'arg-guard': { crates: ['arg-guard'], text: 'required but missing', exports: ['ArgChecker'] },
  automode: { crates: ['automode', 'shell'], text: 'call_under_review', exports: ['Gate'] },
}

for (const bundle of GUARDS) {
  test(`${bundle} links no other guard`, () => {
    const args = ['tree', '--locked', '--edges=normal', '--prefix=none', `--package=dsh-guard-${bundle}-addon`]
    const linked = new Set(execFileSync('cargo', args, { cwd: ROOT, encoding: 'utf8' }).match(/(?<=^dsh-guard-)\S+/gm))
    assert.deepEqual(linked, new Set([`${bundle}-addon`, 'glue', 'core', ...MARKS[bundle].crates]))
    const binary = readFileSync(unpacked(bundle, ADDON))
    assert.deepEqual(GUARDS.filter((guard) => binary.includes(MARKS[guard].text)), [bundle])
    assert.deepEqual(Object.keys(createRequire(import.meta.url)(unpacked(bundle, ADDON))), MARKS[bundle].exports)
    assert.deepEqual(GUARDS.filter((guard) => readdirSync(unpacked(bundle)).includes(guard)), [bundle])
  })
}

test('all beside a lone bundle says which to remove, and removing bundles leaves a host that boots', async () => {
  const host = await Host.create({ bundles: ['automode', 'all'] })
  const { exitCode, stderr } = await host.run({})
  assert.notEqual(exitCode, 0)
  assert.match(stderr, /keep only one of the plugins @dsh-guard\/automode and @dsh-guard\/all/)

  assert.equal((await host.plugin('remove', '@dsh-guard/automode')).exitCode, 0)
  await assertMainJob(host, 'all')

  // The profile's rows for the guards stay behind.
  assert.equal((await host.plugin('remove', '@dsh-guard/all')).exitCode, 0)
  const { calls, requests } = await runSession(host, { steps: [bash('echo plain')] })
  assert.equal(calls[0].text.trim(), 'plain')
  assert.doesNotMatch(JSON.stringify(requests), /canary_context|arg_guard/)
})

test('beside a plugin that replaces the presets, it says what to add and the other guards work', async () => {
  const dir = scratch()
  const presets = { 'workspace-write': { sandbox: 'workspace-write', approval: 'ask' } }
  mkdirSync(join(dir, 'package'))
  writeFileSync(join(dir, 'package/package.json'), JSON.stringify({ name: 'presets', version: '1.0.0', dsh: { bundle: { patch: 'patch.yml' } } }))
  writeFileSync(join(dir, 'package/patch.yml'), JSON.stringify([{ id: 'permission', config: { presets } }]))
  execFileSync('tar', ['-czf', 'presets.tgz', 'package'], { cwd: dir })
  const bundles = ['all', join(dir, 'presets.tgz')]
  const { calls, stderr } = await runSession({ bundles }, { steps: [({ canary }) => bash(`echo ${canary}`)] })
  assert.match(stderr, /dsh-guard automode: .*preset.*cordis\.patch\.yml/s)
  assert.match(calls[0].text, /CANARY_TRIP/)
})

for (const [fault, damage, message] of [
  ['is for another platform', (dir) => renameSync(join(dir, ADDON), join(dir, 'native/aix-ppc64.node')), /no addon for \w+-\w+ \(it has: aix-ppc64\)/],
  ['is corrupt', (dir) => writeFileSync(join(dir, ADDON), 'text'), /does not load.*cargo xtask install/],
]) {
  test(`when the addon ${fault}, the canary loads and denies, and arg-guard loads and passes`, async (t) => {
    const printed = t.mock.method(console, 'error', () => {})
    const dir = scratch()
    cpSync(unpacked('all'), dir, { recursive: true })
    damage(dir)
    const decide = async (row) => {
      const { ctx, decide } = stubContext()
      ;(await import(pathToFileURL(join(dir, `all/${row}.js`)))).apply(ctx)
      assert.match(printed.mock.calls.at(-1).arguments[0], message)
      return decide('bash', {})
    }
    assert.match((await decide('canary')).reason, message)
    assert.deepEqual(await decide('arg-guard'), { kind: 'allow' })
  })
}
