// The canary's scan through the addon, beside a plain JavaScript walk that sees far fewer disguises.
import assert from 'node:assert/strict'
import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { PEERS, enterProject, faster, loadAddon, race, table } from '../support.mjs'

function decode(text) {
  try {
    return decodeURIComponent(text)
  } catch {
    return text
  }
}

function walk(value, canary) {
  if (typeof value !== 'string') return Object.entries(value ?? {}).some(([key, item]) => walk(key, canary) || walk(item, canary))
  const once = decode(value)
  return value.includes(canary) || once.includes(canary) || decode(once).includes(canary)
}

const noise = (bytes) => createHash('shake256', { outputLength: bytes }).update('seed').digest()

/** Each gives about `bytes` of UTF-8. The source code is a peer's, which the scan was not tuned to. */
const TEXTS = {
  'source code': (bytes) => ''.padEnd(bytes, readFileSync(join(PEERS, 'ajv/lib/core.ts'), 'utf8')),
  'Chinese text': (bytes) => Array.from(noise(Math.floor(bytes / 3)), (byte) => (byte % 16 ? String.fromCharCode(0x4e00 + byte * 7) : '，')).join(''),
  base64: (bytes) => noise(bytes * 0.75).toString('base64'),
  hex: (bytes) => noise(bytes / 2).toString('hex'),
}

export default function () {
  enterProject()
  const tripwire = new (loadAddon().Tripwire)()
  const canary = tripwire.expose()
  const disguises = [canary.toLowerCase(), btoa(`x${canary}`), Buffer.from(canary).toString('hex'), [...canary].toReversed().join('.')]
  const rows = Object.entries(TEXTS).flatMap(([kind, make]) =>
    [['10 KB', 1e4], ['1 MB', 1e6]].map(([size, bytes]) => {
      // Arguments reach a guard as the host parsed them.
      const args = JSON.parse(JSON.stringify({ file_path: 'a.txt', content: make(bytes) }))
      assert.ok(!tripwire.check('write', args) && !walk(args, canary) && walk({ ...args, canary }, canary))
      for (const disguise of disguises) assert.ok(tripwire.scan({ content: args.content + disguise }))
      return [`${kind}, ${size}`, ...faster(...race([() => tripwire.check('write', args), () => walk(args, canary)], 5e6 / bytes), 2)]
    }),
  )
  table(['canary, through the addon', 'dsh-guard', 'plain walk', 'ratio', 'target'], rows)
}
