// The row `arg-guard`.
/** @import { Context } from '../shared/types.js' */
import { start } from '../arg-guard/plugin.js'
import { join } from './waterfall.js'

export { inject, name } from '../arg-guard/plugin.js'

/**
 * @param {Context} ctx
 * @param {unknown} [config]
 */
export function apply(ctx, config) {
  start(ctx, config, (checker) => join(ctx, 'checker', checker))
}
