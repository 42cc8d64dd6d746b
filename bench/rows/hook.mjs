// `dsh-guard hook` as a whole process, beside an empty process and cc-safety-net's hook.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { PEERS, against, duration, enterProject, faster, median, megabytes, program, quantile } from '../support.mjs'
import { realCommands, runProcesses, spread, table, times, write } from '../support.mjs'

const CALLS = 2000
const PEER_EVERY = 16
const ASKS_GIT = ['git reset --hard', 'rm notes.md', 'git checkout src/m0/f0.py', 'rm -r src/m1', 'git clean -fd']

export default function () {
  const { dir, cwd } = enterProject()
  const ours = [program('dsh-guard'), 'hook', 'claude-code']
  const peer = [process.execPath, join(PEERS, 'cc-safety-net/dist/bin/cc-safety-net.js'), 'hook', '--coding-cli']
  let events = 0
  const event = (fields) => write(join(dir, `event-${events++}.json`), JSON.stringify({ session_id: 'bench', cwd, permission_mode: 'default', ...fields }))
  const call = (command) => event({ hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_input: { command }, tool_use_id: `call-${events}` })

  // Both must really be guarding, and ours must have its canary and the user's words in its state.
  const answers = [ours, peer].map((argv, index) => ({ argv, input: call('git reset --hard'), output: join(dir, `answer-${index}`) }))
  const opening = [{ hook_event_name: 'SessionStart', source: 'startup' }, { hook_event_name: 'UserPromptSubmit', prompt: 'Fix the bug.' }]
  runProcesses([...opening.map((fields) => ({ argv: ours, input: event(fields) })), ...answers], cwd)
  for (const { output } of answers) assert.match(readFileSync(output, 'utf8'), /"permissionDecision":"(ask|deny)"/)

  const jobs = spread(realCommands(), CALLS).map(call).flatMap((input, index) => [
    { name: 'empty', input, argv: [program('empty')] },
    { name: 'ours', input, argv: ours },
    ...(index % PEER_EVERY ? [] : [{ name: 'peer', input, argv: peer }]),
  ])
  jobs.push(...spread(ASKS_GIT, 100).map((command) => ({ name: 'git', input: call(command), argv: ours })))
  const results = runProcesses(jobs, cwd)
  assert.ok(results.every(({ ok }) => ok))
  const of = (name, field = 'ms') => results.filter((_, index) => jobs[index].name === name).map((result) => result[field])

  const [middle, floor] = [median(of('ours')), median(of('empty'))]
  const [resident, peerResident] = ['ours', 'peer'].map((name) => Math.max(...of(name, 'mb')))
  table(['hook, whole process', 'dsh-guard', 'other', 'ratio', 'target'], [
    ['median, beside an empty Rust process', duration(middle), duration(floor), `${times(middle / floor)} as long`, against('2x', middle <= 2 * floor)],
    ['median, beside cc-safety-net', ...faster(middle, median(of('peer')), 50)],
    ['99th percentile', ...faster(quantile(of('ours'), 0.99), quantile(of('peer'), 0.99), 10)],
    ['99th percentile if every call asks git', ...faster(quantile(of('git'), 0.99), quantile(of('peer'), 0.99), 10)],
    ['most resident memory', megabytes(resident), megabytes(peerResident), `${times(peerResident / resident)} less`, against('10 MB', resident <= 10)],
  ])
}
