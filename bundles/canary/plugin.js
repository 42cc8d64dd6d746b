// The canary as a DSH plugin.
/** @import { Check, Context, Execution, Next, Verdict } from '../shared/types.js' */
/** @import { Tripwire } from './addon.js' */
import { loadAddon } from '../shared/addon.js'
import { guardLast, messageOf, registerTool, report } from '../shared/host.js'

export const name = 'canary'
export const inject = ['tools']

/** The code of a trip, for the host's log. Earlier hosts drop it from a listener's denial. */
const TRIP = { name: 'CanaryTripError', code: 'CANARY_TRIP' }

/**
 * @param {Context} ctx
 * @param {unknown} [config]
 */
export function apply(ctx, config) {
  start(ctx, config, alone)
}

/** @type {(tripwire: Tripwire) => Check} */
const alone = (tripwire) => (exec) => tripwire.check(exec.name, exec.arguments)

/**
 * Plants the canary and guards every call.
 * @param {Context} ctx
 * @param {unknown} config
 * @param {(tripwire: Tripwire) => Check} checkWith gives the check that runs ahead of every other listener
 */
export function start(ctx, config, checkWith) {
  /** @type {Tripwire} */
  let tripwire
  try {
    tripwire = loadAddon().Tripwire.replant(config)
  } catch (error) {
    // Later hosts start without a plugin that throws, which would leave every call unguarded.
    const problem = `The canary guard could not start, so every tool call is denied. ${messageOf(error)}`
    report(name, problem)
    const refuse = () => failure(problem)
    return listen(ctx, refuse, refuse)
  }
  listen(ctx, checkWith(tripwire), alone(tripwire))
  registerTool(ctx, { name: 'canary_context', description: tripwire.notice() }, () => tripwire.context())
  const description = 'Reports how many calls were denied for carrying the session marker, and the last of them.'
  registerTool(ctx, { name: 'canary_status', description }, () => tripwire.status())
}

/**
 * @param {Context} ctx
 * @param {Check} first runs before other listeners, which may echo the arguments or send them to a model
 * @param {Check} last runs if another plugin's decision skipped `first`, or the arguments were replaced after it
 */
function listen(ctx, first, last) {
  /** @type {WeakMap<Execution, unknown>} */
  const cleared = new WeakMap()
  const denialOf = (/** @type {Check} */ check, /** @type {Execution} */ exec) => {
    const verdict = failClosed(check, exec)
    if (verdict) return { reason: verdict.reason, ...(verdict.rule === 'canary.trip' && { info: TRIP }) }
    cleared.set(exec, exec.arguments)
  }
  const listener = (/** @type {Execution} */ exec, /** @type {Next} */ next) => {
    const denial = denialOf(first, exec)
    return denial ? { kind: 'deny', ...denial } : next()
  }
  ctx.on('tools/pre-execute', listener, { prepend: true })
  guardLast(ctx, (exec) => (cleared.has(exec) && cleared.get(exec) === exec.arguments ? undefined : denialOf(last, exec)))
}

/**
 * @param {Check} check
 * @param {Execution} exec
 */
function failClosed(check, exec) {
  try {
    return check(exec)
  } catch {
    // The error is not quoted, since it may quote the call.
    return failure('The canary guard failed on this call, so it did not run. Tell the user.')
  }
}

/**
 * @param {string} reason
 * @returns {Verdict}
 */
function failure(reason) {
  return { decision: 'deny', guard: name, rule: 'canary.error', reason }
}
