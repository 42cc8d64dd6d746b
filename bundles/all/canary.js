// The row `canary`.
/** @import { Context } from '../shared/types.js' */
import { start } from '../canary/plugin.js'
import { join } from './waterfall.js'

export { inject, name } from '../canary/plugin.js'

/**
 * @param {Context} ctx
 * @param {unknown} [config]
 */
export function apply(ctx, config) {
  start(ctx, config, (tripwire) => join(ctx, 'tripwire', tripwire))
}
