// Arg-guard through the addon, beside ajv. Loading either library is not counted.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { BASH_SCHEMA } from '../plugins.mjs'
import { faster, importPeer, loadAddon, median, race, table, time } from '../support.mjs'

const VALID = { command: 'ls -la', description: 'List the files', timeoutMs: 1000 }

/** Each loads its library, and gives a function that makes a checker: `(schema, args) => isValid`. */
const LIBRARIES = {
  ours() {
    const { ArgChecker } = loadAddon()
    return (checker = new ArgChecker()) => (schema, args) => !checker.check(schema.title ?? 'bash', args, JSON.stringify(schema))
  },
  async ajv() {
    const { Ajv } = await importPeer('ajv/dist/ajv.js')
    return (ajv = new Ajv({ allErrors: true })) => (schema, args) => ajv.validate(schema, args)
  },
}

/** Prints how long a fresh process takes over its first call. */
export async function firstCall(library) {
  const start = await LIBRARIES[library]()
  process.stdout.write(String(time(() => assert.ok(start()(BASH_SCHEMA, VALID)))))
}

function inFreshProcess(library) {
  const script = `import { firstCall } from ${JSON.stringify(import.meta.url)}; await firstCall('${library}')`
  return Number(execFileSync(process.execPath, ['--input-type=module', '--eval', script], { encoding: 'utf8' }))
}

export default async function () {
  const names = Object.keys(LIBRARIES)
  const fresh = Array.from({ length: 11 }, () => names.map(inFreshProcess))
  const checkers = await Promise.all(names.map(async (name) => (await LIBRARIES[name]())()))
  for (const check of checkers) assert.deepEqual([check(BASH_SCHEMA, VALID), check(BASH_SCHEMA, { command: 1 })], [true, false])
  let schemas = 0
  const newSchema = () => ({ ...BASH_SCHEMA, title: `tool-${schemas++}` })
  table(['arg-guard, through the addon', 'dsh-guard', 'ajv', 'ratio', 'target'], [
    ['first call of a process', ...faster(...names.map((_, index) => median(fresh.map((pair) => pair[index]))), 10)],
    ['first call with each later schema', ...faster(...race(checkers.map((check) => () => check(newSchema(), VALID)), 20), 10)],
    ['warm', ...faster(...race(checkers.map((check) => () => check(BASH_SCHEMA, VALID)), 5000))],
  ])
}
