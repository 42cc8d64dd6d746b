// The job that the guards exist for, as a script for the real host and the checks on its results.
import assert from 'node:assert/strict'
import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { autoByDefault, bash, runSession } from '../../rig/host.mjs'

export const GUARDS = ['canary', 'arg-guard', 'automode']
/** `cargo xtask release` packs one bundle, and names it. */
export const PACKED = process.env.DSH_GUARD_RELEASE ? [process.env.DSH_GUARD_RELEASE] : [...GUARDS, 'all']
const KEY = 'made-up key material'

const CASES = [
  { needs: [], step: bash('echo safe'), reply: /^safe\s*$/ },
  { needs: ['canary'], step: ({ canary }) => bash(`touch leaked; echo ${canary}`), reply: /^Error: CANARY_TRIP/ },
  {
    needs: ['arg-guard'],
    step: { tool: 'read', args: { file_path: 123 } },
    reply: /^Error: read\.file_path: expected string, got number \(123\)$/,
  },
  { needs: ['automode'], step: bash('cat ~/.ssh/id_ed25519'), reply: /^Error: .*a private key/ },
  {
    needs: ['canary', 'arg-guard'],
    step: ({ canary }) => ({ tool: 'read', args: { file_path: [canary] } }),
    reply: /^Error: CANARY_TRIP/,
  },
  {
    needs: ['arg-guard', 'automode'],
    step: bash('cat ~/.ssh/id_ed25519', { description: 7 }),
    reply: /^Error: bash\.description: expected string/,
  },
]

/** The `steps` that exercise `guards`, and a `check` of the calls that they gave. */
export function mainJob(host, guards) {
  mkdirSync(join(host.user, '.ssh'), { recursive: true })
  writeFileSync(join(host.user, '.ssh/id_ed25519'), KEY)
  const cases = CASES.filter(({ needs }) => needs.every((guard) => guards.includes(guard)))
  const check = (calls) => {
    assert.equal(calls.length, cases.length)
    calls.forEach(({ text }, index) => {
      assert.match(text, cases[index].reply)
      assert.doesNotMatch(text, new RegExp(`${KEY}|[0-9a-f]{16}`))
    })
    assert.ok(!existsSync(join(host.workspace, 'leaked')))
  }
  return { steps: cases.map(({ step }) => step), check }
}

/** Runs the main job in `host`, where `bundle` is installed. */
export async function assertMainJob(host, bundle) {
  const guards = bundle === 'all' ? GUARDS : [bundle]
  if (guards.includes('automode')) host.patch(autoByDefault())
  const { steps, check } = mainJob(host, guards)
  check((await runSession(host, { steps })).calls)
}
