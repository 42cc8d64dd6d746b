// The tools that the bundles offer to the model. To accept a change, run this with --test-update-snapshots.
import { test } from 'node:test'
import { importBundle, stubContext } from '../../rig/stub.mjs'
import { PACKED } from './main-job.mjs'

for (const [guard, config] of [['canary', { canary: `DSHCANARY_${'0'.repeat(32)}` }], ['arg-guard']]) {
  const bundle = PACKED.find((name) => name === guard || name === 'all')
  test(`the tools of ${guard}`, { skip: !bundle }, async (t) => {
    const { ctx, tools } = stubContext()
    ;(await importBundle(bundle, `${guard}/index.js`)).apply(ctx, config)
    t.assert.snapshot([...tools.values()])
  })
}
