// Which sessions are in auto mode, and where their calls run.
/** @import { Context, Execution } from '../shared/types.js' */
/** @import { Origin } from './addon.js' */
import { PRESET, presetOf } from './preset.js'

/**
 * Each subagent's parent, so that one which outlives it stays in auto mode.
 * @type {WeakMap<object, any>}
 */
const parents = new WeakMap()

/**
 * The session that the user talks to. A subagent does not inherit its preset, and its prompt is no human's.
 * @param {Context} ctx
 * @param {any} session
 */
export function rootOf(ctx, session) {
  while (session.header.origin === 'subagent') {
    const parent = ctx.sessions.get(session.header.parentSession) ?? parents.get(session)
    if (!parent) break
    parents.set(session, parent)
    session = parent
  }
  return session
}

/**
 * The root session of `agent`, if that is in auto mode.
 * @param {Context} ctx
 * @param {any} agent absent when a plugin calls a tool on its own
 */
export function autoRootOf(ctx, agent) {
  const root = agent?.session && rootOf(ctx, agent.session)
  return root && presetOf(ctx, root) === PRESET ? root : undefined
}

/**
 * @param {any} root
 * @param {{ agent?: any, callId?: string }} call
 * @returns {Origin}
 */
export function originOf(root, { agent, callId = '' }) {
  const { id, cwd = process.cwd() } = agent.session.header
  return { rootId: root.header.id, sessionId: id, callId, cwd }
}

/**
 * The process id of the shell that would run a call, where `cd` lasts from call to call. Such a `bash` has no `workdir`.
 * @param {Context} ctx
 * @param {Execution} exec
 * @returns {number | undefined}
 */
export function persistentShellOf(ctx, { name, agent }) {
  const terminals = name === 'bash' && (ctx.get('agentPresets')?.serviceFor?.(agent, 'terminals') ?? ctx.get('terminals'))
  if (!terminals || Object(ctx.tools.get(name, agent)?.parameters).properties?.workdir) return undefined
  return terminals.list(agent).find((/** @type {any} */ { status }) => status.kind !== 'exited')?.pid
}
