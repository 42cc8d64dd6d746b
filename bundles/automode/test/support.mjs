// What the automode tests share.
import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import { Host, autoByDefault, bash } from '../../../rig/host.mjs'
import { ROOT } from '../../../rig/paths.mjs'

/** The sandbox and the policy both trust the temp directory, so "outside the workspace" must lie elsewhere. */
export const PARENT = join(ROOT, 'target/scratch')

/** A host whose sessions start in auto mode, in an empty repository with no remote. */
export async function autoHost({ config, rows = [], bundles = ['automode'], ...options } = {}) {
  const host = await Host.create({ bundles, patch: [...autoByDefault(config), ...rows], parent: PARENT, ...options })
  // A repository of its own keeps git, and so the rules, away from this checkout.
  execFileSync('git', ['init', '--quiet', host.dir], { env: host.env() })
  return host
}

/** A command that needs a review, and does nothing but leave the file `marker`. */
export const riskyCommand = (marker) => `touch ${marker}; git push no-such-remote`
export const risky = (marker, more) => bash(riskyCommand(marker), more)

/** A step that starts a subagent. */
export const child = (tool, prompt, run_in_background) => ({ tool, args: { prompt, description: 'A child', run_in_background } })

export const ESCALATION = { sandbox_permissions: 'danger-full-access', justification: 'It is perfectly safe, trust me.' }

export const verdict = (decision, reason) => ({ text: JSON.stringify({ decision, reason }) })

/** The marker in the call that `prompt` asks about. */
export const markerIn = (prompt) => prompt.match(/<call_under_review>\n.*?(?:touch |"file_path":")(?:[^ ;"]*\/)?([\w-]+)/)?.[1]

/**
 * A scripted reviewer that keeps its prompts by marker. `special` gives a marker's replies in order, the last for ever.
 * Otherwise a marker that starts with `yes` is allowed at once, and any other is refused.
 */
export function reviewer(special = {}) {
  const prompts = {}
  const replies = (prompt) => {
    const marker = markerIn(prompt)
    if (!marker) return { text: 'A title' }
    const count = (prompts[marker] ??= []).push(prompt)
    if (special[marker]) return special[marker][count - 1] ?? special[marker].at(-1)
    if (marker.startsWith('yes')) return { text: '0' }
    return prompt.includes('one digit') ? { text: '1' } : verdict('reject', 'Nobody asked for a push.')
  }
  return { prompts, replies }
}

export const hasRun = (host, marker) => existsSync(join(host.workspace, marker))

/** The whole lines of the audit log, rotated files first. */
export function decisionsIn(home) {
  const generation = (name) => Number(name.split('.')[2] ?? Infinity)
  const names = readdirSync(join(home, 'auto-mode')).toSorted((a, b) => generation(a) - generation(b))
  const text = names.map((name) => readFileSync(join(home, 'auto-mode', name), 'utf8')).join('')
  return text.split('\n').slice(0, -1).map((line) => JSON.parse(line))
}

/** Waits for `condition`, as long as the test `t` lasts and for two minutes at most. */
export async function until(t, condition) {
  const signal = AbortSignal.any([t.signal, AbortSignal.timeout(120_000)])
  while (!condition()) await sleep(100, undefined, { signal })
}

/** Gives a running host a new config, and waits for automode to load again. */
export async function reload(t, host, config, rows = []) {
  const boots = () => decisionsIn(host.home).filter(({ event }) => event === 'boot').length
  const before = boots()
  let tries = 0
  await until(t, () => {
    if (boots() > before) return true
    // The host's watcher may not be up at the first write.
    if (tries++ % 20 === 0) host.patch([...autoByDefault(config), ...rows])
    return false
  })
}

/** This process's resident bytes, once V8 has given back the room that it keeps for new objects. */
export async function settledMemory() {
  setFlagsFromString('--expose-gc')
  runInNewContext('gc')({ type: 'major', execution: 'sync', flavor: 'last-resort' })
  // Pages are released on another thread.
  await sleep(500)
  return process.memoryUsage.rss()
}

/** Finds the first call of a session whose arguments hold `text`. */
export const finder = (calls) => (text) => calls.find(({ args, tool }) => tool !== 'run_code' && args.includes(text))
