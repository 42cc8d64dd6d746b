// The tools that the bundles offer to the model. To accept a change, run this with --test-update-snapshots.
import { test } from 'node:test'
import { importBundle, stubContext } from '../../rig/stub.mjs'

for (const [bundle, config] of [['canary', { canary: `DSHCANARY_${'0'.repeat(32)}` }], ['arg-guard']]) {
  test(`the tools of ${bundle}`, async (t) => {
    const { ctx, tools } = stubContext()
    ;(await importBundle(bundle)).apply(ctx, config)
    t.assert.snapshot([...tools.values()])
  })
}
