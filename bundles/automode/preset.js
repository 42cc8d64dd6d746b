// A session's permission preset. The host works it out from the whole event log, which takes longer than judging a call.
/** @import { Context } from '../shared/types.js' */

/** Later hosts reserve the key `auto`. */
export const PRESET = 'auto-mode'

/** The events of a running turn that have nothing to do with permissions. */
const NEUTRAL = new Set(['step/start', 'step/end', 'assistant/chunk', 'assistant/message', 'tool/call', 'tool/result'])

/**
 * Each session's preset as of the event count `seq`. An event that is missed, or not neutral, leaves it behind.
 * @type {WeakMap<object, { preset: string, seq: number }>}
 */
let known = new WeakMap()

/**
 * Carries what is known over neutral events. The table of presets may have changed since the last load.
 * @param {Context} ctx
 */
export function followPresets(ctx) {
  known = new WeakMap()
  ctx.on('session/event', (session, { type, seq }) => {
    const last = known.get(session)
    if (last && last.seq === seq && NEUTRAL.has(type)) last.seq += 1
  })
}

/**
 * @param {Context} ctx
 * @param {any} session
 * @returns {string}
 */
export function presetOf(ctx, session) {
  const [last, seq] = [known.get(session), session.seq]
  if (last && last.seq === seq) return last.preset
  // Later hosts have no `events`, and take the session.
  const preset = ctx.permissionPresets.current(session.events ?? session)
  if (Number.isInteger(seq)) known.set(session, { preset, seq })
  return preset
}
