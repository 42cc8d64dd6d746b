// Automode as a DSH plugin.
/** @import { Context } from '../shared/types.js' */
/** @import { Gate } from './addon.js' */
import { loadAddon } from '../shared/addon.js'
import { messageOf, report } from '../shared/host.js'
import { NO_PRESET, lacksPreset, registerCommands, shadowApprovalSentence, statusOf } from './commands.js'
import { warn } from './flight.js'
import { closePipeline, guardPipeline } from './pipeline.js'
import { followPresets } from './preset.js'

export const name = 'auto-mode'
export const inject = ['tools', 'permissionPresets', 'sessions', 'commands']

/**
 * @param {Context} ctx
 * @param {unknown} [config]
 */
export function apply(ctx, config) {
  followPresets(ctx)
  if (lacksPreset(ctx)) report('automode', NO_PRESET)
  /** @type {Gate} */
  let gate
  try {
    gate = new (loadAddon().Gate)(config)
  } catch (error) {
    // Later hosts start without a plugin that throws, which would leave auto-mode sessions unguarded.
    const problem = `Auto mode could not start, so every tool call of an auto-mode session is denied. ${messageOf(error)}`
    report('automode', problem)
    closePipeline(ctx, problem)
    return registerCommands(ctx, () => [problem])
  }
  const runtime = { ctx, gate, settings: gate.settings() }
  guardPipeline(runtime)
  registerCommands(ctx, (agent) => statusOf(runtime, agent))
  shadowApprovalSentence(ctx)
  warn(gate.boot())
}
