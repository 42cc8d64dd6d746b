// Where `cargo xtask` puts things, and scratch directories for a test.
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

export const ROOT = join(import.meta.dirname, '..')
export const DSH = join(ROOT, 'target/node/host/node_modules/@deepseek-ai/dsh/lib/bin.js')
export const TOOLS = join(ROOT, 'target/node/tools/node_modules')
const STAGE = process.env.DSH_GUARD_BUNDLES ?? join(ROOT, 'target/bundles/dev')

/** The tarball of the bundle `name`. */
export const tarball = (name) => join(STAGE, `${name}.tgz`)

/** What that tarball holds, or a file in it. */
export const unpacked = (name, ...path) => join(STAGE, name, 'package', ...path)

const scratches = []
process.on('exit', () => {
  if (process.env.DSH_GUARD_KEEP) return console.error(`kept: ${scratches.join(' ')}`)
  for (const dir of scratches) rmSync(dir, { recursive: true, force: true, maxRetries: 3 })
})

/** A new directory under `parent`, which is removed on exit unless `DSH_GUARD_KEEP` is set. */
export function scratch(parent = tmpdir()) {
  mkdirSync(parent, { recursive: true })
  scratches.push(realpathSync(mkdtempSync(join(parent, 'dsh-guard-'))))
  return scratches.at(-1)
}
