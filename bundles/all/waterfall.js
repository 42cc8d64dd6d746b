// Joins the canary's row and arg-guard's, which load and reload on their own, into one pass through the addon.
// Automode's listener waits for that pass before it judges.
/** @import { Check, Context, Execution } from '../shared/types.js' */
/** @import { ArgChecker } from '../arg-guard/addon.js' */
/** @import { Tripwire } from '../canary/addon.js' */
/** @import { screen } from './addon.js' */
import { schemaOf } from '../arg-guard/plugin.js'
import { loadAddon } from '../shared/addon.js'

/** @type {{ tripwire: Tripwire | null, checker: ArgChecker | null }} */
const live = { tripwire: null, checker: null }

/** @type {WeakSet<Execution>} */
const screened = new WeakSet()

/**
 * Puts a row's guard in the waterfall until the row is disposed. Whichever row sees a call first runs it.
 * @template {keyof typeof live} Slot
 * @param {Context} ctx
 * @param {Slot} slot
 * @param {(typeof live)[Slot]} guard
 * @returns {Check}
 */
export function join(ctx, slot, guard) {
  ctx.effect(() => {
    live[slot] = guard
    return () => {
      if (live[slot] === guard) live[slot] = null
    }
  })
  /** @type {typeof screen} */
  const run = loadAddon().screen
  return (exec) => {
    if (slot === 'checker' && screened.has(exec)) return null
    if (live.checker) screened.add(exec)
    let { checker } = live
    let schema
    try {
      if (checker) schema = schemaOf(ctx, exec.name, exec.agent)
    } catch {
      // Arg-guard fails open, and must not make the canary fail closed.
      checker?.countError()
      checker = null
    }
    return run(live.tripwire, checker, exec.name, exec.arguments, schema)
  }
}
