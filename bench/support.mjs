// What the rows share: inputs, a scratch project, clocks and tables.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { ROOT, scratch, unpacked } from '../rig/paths.mjs'

export const program = (name) => join(process.env.DSH_GUARD_PROGRAMS, name)
export const PEERS = join(ROOT, 'target/node/peers/node_modules')
export const importPeer = (file) => import(pathToFileURL(join(PEERS, file)))
export const loadAddon = () => createRequire(import.meta.url)(unpacked('all', 'native', `${process.platform}-${process.arch}.node`))

/** The temp directory is trusted, which would spare the policy work that it has in a real home. */
const PARENT = join(ROOT, 'target/scratch')

/** The real commands. They are text for the checkers, and nothing here runs them. */
export function realCommands() {
  const lines = readFileSync(process.argv[3], 'utf8').replace(/^\ufeff/, '').split('\n')
  const commands = lines.filter((line) => line.trim()).map((line) => JSON.parse(line).command)
  assert.ok(commands.length && commands.every((command) => typeof command === 'string'), 'each line needs a "command"')
  return commands
}

/** `count` of `items`, evenly spread. */
export const spread = (items, count) => Array.from({ length: count }, (_, index) => items[Math.floor((index * items.length) / count)])

export function write(path, text) {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, text)
  return path
}

/** A scratch home, and in it a git project of 200 files with unsaved work. It becomes this process's whole environment. */
export function enterProject() {
  const dir = scratch(PARENT)
  const [home, cwd] = [join(dir, 'home'), join(dir, 'home/work/app')]
  for (const name of Object.keys(process.env)) if (!/^(PATH|DSH_GUARD_.*)$/.test(name)) delete process.env[name]
  process.env.HOME = home
  for (let index = 0; index < 200; index++) write(join(cwd, `src/m${index % 10}/f${index}.py`), `value = ${index}\n`)
  const git = (...args) => execFileSync('git', ['-c', 'user.name=bench', '-c', 'user.email=bench@example.invalid', ...args], { cwd })
  git('init', '--quiet', '--initial-branch=main')
  git('add', '.')
  git('commit', '--quiet', '--message=Start')
  write(join(cwd, 'src/m0/f0.py'), 'edited\n')
  write(join(cwd, 'notes.md'), 'never committed\n')
  return { dir, home, cwd }
}

/** Runs each job `{input, output, argv}` as a process, in order. Gives `{ms, cpuMs, mb, ok}` for each. */
export function runProcesses(jobs, cwd) {
  const input = jobs.map(({ input = '/dev/null', output = '/dev/null', argv }) => [input, output, ...argv].join('\t')).join('\n')
  const lines = execFileSync(program('measure'), { input, cwd, encoding: 'utf8' }).trim().split('\n')
  return lines.map((line) => line.split(' ').map(Number)).map(([ms, cpuMs, kb, status]) => ({ ms, cpuMs, mb: kb / 1024, ok: status === 0 }))
}

/** The milliseconds that `work` takes. */
export function time(work) {
  const started = performance.now()
  work()
  return performance.now() - started
}

/** The median milliseconds for one call of each of `works`, which take turns so that both feel the same noise. */
export function race(works, calls, rounds = 15) {
  const round = (work) => time(() => { for (let call = 0; call < calls; call++) work() }) / calls
  works.forEach(round)
  const results = Array.from({ length: rounds }, () => works.map(round))
  return works.map((_, index) => median(results.map((result) => result[index])))
}

export const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1]
export const median = (values) => quantile(values, 0.5)
export const mean = (values) => values.reduce((sum, value) => sum + value) / values.length

const digits = (value) => String(Number(value.toPrecision(3)))
export const duration = (ms) => (ms < 1 ? `${digits(ms * 1000)} µs` : ms < 1000 ? `${digits(ms)} ms` : `${digits(ms / 1000)} s`)
export const megabytes = (mb) => `${digits(mb)} MB`
export const times = (ratio) => `${digits(ratio)}x`
export const against = (target, isMet) => `${target}: ${isMet ? 'met' : 'MISSED'}`

/** The cells that compare our time with a peer's, which we aim to beat `factor` times. */
export function faster(ours, peer, factor) {
  const ratio = ours <= peer ? `${times(peer / ours)} faster` : `${times(ours / peer)} slower`
  return [duration(ours), duration(peer), ratio, factor ? against(`${factor}x`, peer / ours >= factor) : '']
}

/** Prints a Markdown table whose first row is its header. */
export function table(header, rows) {
  const widths = header.map((_, column) => Math.max(...[header, ...rows].map((row) => (row[column] ?? '').length)))
  const line = (row) => `| ${widths.map((width, column) => (row[column] ?? '').padEnd(width)).join(' | ')} |`
  console.log(`${[header, widths.map((width) => '-'.repeat(width)), ...rows].map(line).join('\n')}\n`)
}
