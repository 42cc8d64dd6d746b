// What the automode tests share.
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Host, bash } from '../../../rig/host.mjs'
import { ROOT } from '../../../rig/paths.mjs'

/** The sandbox and the policy both trust the temp directory, so "outside the workspace" must lie elsewhere. */
export const PARENT = join(ROOT, 'target/scratch')

/** Rows that start every session in auto mode, with `config`. */
export function autoByDefault(config = {}) {
  const presets = {
    'workspace-write': { sandbox: 'workspace-write', approval: 'ask' },
    'auto-mode': { sandbox: 'workspace-write', approval: 'ask' },
  }
  return [{ id: 'permission', config: { defaultPreset: 'auto-mode', presets } }, { id: 'auto-mode', config }]
}

export function autoHost({ config, rows = [], bundles = ['automode'], ...options } = {}) {
  return Host.create({ bundles, patch: [...autoByDefault(config), ...rows], parent: PARENT, ...options })
}

/** A command that needs a review, and does nothing but leave the file `marker`. */
export const riskyCommand = (marker) => `touch ${marker}; git push no-such-remote`
export const risky = (marker, more) => bash(riskyCommand(marker), more)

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

export function decisionsIn(home) {
  return readFileSync(join(home, 'auto-mode/decisions.jsonl'), 'utf8').trim().split('\n').map((line) => JSON.parse(line))
}

/** Finds the first call of a session whose arguments hold `text`. */
export const finder = (calls) => (text) => calls.find(({ args, tool }) => tool !== 'run_code' && args.includes(text))
