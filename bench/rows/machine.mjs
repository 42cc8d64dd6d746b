// What the figures were measured on.
import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { availableParallelism, cpus, totalmem, type } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { PEERS, table } from '../support.mjs'

const peer = (name) => `${name} ${JSON.parse(readFileSync(join(PEERS, name, 'package.json'), 'utf8')).version}`
const versionOf = (program) => execFileSync(program, ['--version'], { encoding: 'utf8' }).match(/\d+\.\d+\.\d+/)[0]

async function busyShare() {
  const sum = (pick) => cpus().reduce((total, { times }) => total + pick(times), 0)
  const read = () => [sum(({ idle }) => idle), sum((times) => Object.values(times).reduce((a, b) => a + b))]
  const [before, , after] = [read(), await sleep(2000), read()]
  return 1 - (after[0] - before[0]) / (after[1] - before[1])
}

export default async function () {
  table(['measured on', ''], [
    ['hardware', `${availableParallelism()} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GB`],
    ['other work', `${Math.round(100 * (await busyShare()))}% of the CPU, just before the run`],
    ['software', `${type()} ${process.arch}, Rust ${versionOf('rustc')}, Node ${process.versions.node}, git ${versionOf('git')}`],
    ['peers', ['cc-safety-net', 'ajv'].map(peer).join(', ')],
  ])
}
