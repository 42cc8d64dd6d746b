// What the figures were measured on.
import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { availableParallelism, cpus, loadavg, totalmem, type } from 'node:os'
import { join } from 'node:path'
import { PEERS, table } from '../support.mjs'

const peer = (name) => `${name} ${JSON.parse(readFileSync(join(PEERS, name, 'package.json'), 'utf8')).version}`
const versionOf = (program) => execFileSync(program, ['--version'], { encoding: 'utf8' }).match(/\d+\.\d+\.\d+/)[0]

export default function () {
  table(['measured on', ''], [
    ['hardware', `${availableParallelism()} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GB`],
    ['load', `${loadavg()[0].toFixed(1)} over the minute before the run`],
    ['software', `${type()} ${process.arch}, Rust ${versionOf('rustc')}, Node ${process.versions.node}, git ${versionOf('git')}`],
    ['peers', ['cc-safety-net', 'ajv'].map(peer).join(', ')],
  ])
}
