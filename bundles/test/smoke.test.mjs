// Each tarball on its own. `cargo xtask release` runs this on the one that it packed.
import { test } from 'node:test'
import { Host } from '../../rig/host.mjs'
import { PACKED, assertMainJob } from './main-job.mjs'

for (const bundle of PACKED) {
  test(`${bundle} installs with dsh plugin add, and does its job`, async () => {
    await assertMainJob(await Host.create({ bundles: [bundle] }), bundle)
  })
}
