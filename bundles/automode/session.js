// Which sessions are in auto mode.
/** @import { Context } from '../shared/types.js' */
/** @import { Origin } from './addon.js' */

/** Later hosts reserve the key `auto`. */
export const PRESET = 'auto-mode'

/**
 * The session that the user talks to. A subagent does not inherit its preset, and its prompt is no human's.
 * @param {Context} ctx
 * @param {any} session
 */
export function rootOf(ctx, session) {
  while (session.header.origin === 'subagent') {
    const parent = ctx.sessions.get(session.header.parentSession)
    if (!parent) break
    session = parent
  }
  return session
}

/**
 * Later hosts have no `events`, and take the session.
 * @param {Context} ctx
 * @param {any} session
 * @returns {string}
 */
export const presetOf = (ctx, session) => ctx.permissionPresets.current(session.events ?? session)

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
