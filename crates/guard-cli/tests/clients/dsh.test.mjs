// `doctor` and `review` on what the real DSH leaves behind.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { Host, autoByDefault, bash, runSession } from '../../../../rig/host.mjs'
import { GUARD } from './client.mjs'

test("doctor fails a row with the original's name, which DSH skips, and passes once the name is gone", async () => {
  const host = await Host.create({ bundles: ['all'] })
  const dshGuard = (...args) => spawnSync(GUARD, args, { cwd: host.workspace, env: host.env(), encoding: 'utf8' })
  const [permission, row] = autoByDefault({ deny: ['touch denied'] })

  host.patch([permission, { ...row, name: 'dsh-automode' }])
  await runSession(host, { steps: [bash('touch denied-1')] })
  const sick = dshGuard('doctor')
  assert.match(sick.stdout, /FAIL +DSH skips the row auto-mode .*`name: dsh-automode`/)

  host.patch([permission, row])
  await runSession(host, { steps: [bash('touch denied-2')] })
  const healthy = dshGuard('doctor')
  assert.equal(healthy.stdout.match(/is on, and its config stops a sample call/g).length, 3, healthy.stdout)

  assert.deepEqual([sick.status, healthy.status], [1, 0])
  assert.deepEqual(['denied-1', 'denied-2'].map((name) => existsSync(join(host.workspace, name))), [true, false])
  assert.deepEqual(JSON.parse(dshGuard('review', '--json').stdout).outcomes, { allowed: 1, asked: 0, denied: 1 })
})
