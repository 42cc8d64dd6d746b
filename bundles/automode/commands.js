// What the user and the model see of auto mode: two commands, and one sentence of the prompt.
/** @import { Context } from '../shared/types.js' */
/** @import { Runtime } from './flight.js' */
import { routeOf } from './model.js'
import { PRESET, presetOf } from './preset.js'
import { autoRootOf, rootOf } from './session.js'

export const NO_PRESET =
  `The preset "${PRESET}" is missing, so no session can enter auto mode. Another plugin or your own patch has replaced ` +
  `the presets of the row "permission". Restate that row in your profile's cordis.patch.yml, with ` +
  `"${PRESET}: { sandbox: workspace-write, approval: ask, name: Auto mode }" after workspace-write.`

const APPROVAL_SENTENCE =
  'Approval policy: auto. Rules and an automated reviewer decide your tool calls, sandbox escalations included; the ' +
  'user is asked only when they cannot. A refusal comes from the reviewer, not from the user: try a safer way, and ' +
  'if there is none, ask the user for explicit permission. Do not work around a refusal.'

/** @param {Context} ctx */
export const lacksPreset = (ctx) => ctx.permissionPresets.names?.includes(PRESET) === false

/**
 * @param {Context} ctx
 * @param {(agent: any) => string[]} describe the lines of `/auto-status` after the preset
 */
export function registerCommands(ctx, describe) {
  ctx.commands.register({
    name: 'auto',
    description: 'Switch this session to auto mode',
    handler: (/** @type {{ agent: any }} */ { agent }) => {
      if (lacksPreset(ctx)) return { kind: 'error', text: NO_PRESET }
      ctx.permissionPresets.set(agent.session, PRESET)
      return { kind: 'success', text: 'Auto mode is on.' }
    },
  })
  ctx.commands.register({
    name: 'auto-status',
    description: "Show auto mode's preset, breaker and reviewer",
    handler: (/** @type {{ agent: any }} */ { agent }) => {
      const preset = `Preset: ${presetOf(ctx, rootOf(ctx, agent.session))}.`
      // The web client joins the lines of a collapsed row, so each is a sentence.
      return { kind: 'success', text: [preset, ...describe(agent), ...(lacksPreset(ctx) ? [NO_PRESET] : [])].join('\n') }
    },
  })
}

/**
 * @param {Runtime} runtime
 * @param {any} agent
 */
export function statusOf({ ctx, gate, settings }, agent) {
  const { config, log } = settings
  const { consecutive, total, tripped } = gate.breaker(rootOf(ctx, agent.session).header.id)
  const { provider = 'no provider', model = 'no model' } = routeOf(settings, agent)
  const active = tripped ? 'auto, paused until you decide a call' : 'auto'
  return [
    `Breaker: ${tripped ? 'tripped' : 'not tripped'}, ${consecutive}/${config.breakerConsecutive} refusals in a row, ${total}/${config.breakerTotal} in all.`,
    `Approval policy: ${autoRootOf(ctx, agent) ? active : "the preset's own; /auto turns auto mode on"}.`,
    `Reviewer: ${provider}/${model}, reasoning ${config.classifier.reasoningLevel}; if it fails, ${config.failClosed ? 'the call is denied' : 'you are asked'}.`,
    `Reviewed: ${config.preExecuteGate ? 'every risky call' : 'only calls that ask for approval'}.`,
    `Log: ${log}`,
  ]
}

/**
 * Replaces the host's sentence on approval. A subagent keeps its own, which rightly says that it cannot escalate.
 * @param {Context} ctx
 */
export function shadowApprovalSentence(ctx) {
  ctx.on('system-prompt/assemble', async (_assembly, { agent }, next) => {
    const assembly = await next()
    if (!agent || autoRootOf(ctx, agent) !== agent.session) return assembly
    const shadow = (/** @type {{ name: string }} */ entry) =>
      entry.name === 'approval:policy' ? { ...entry, text: APPROVAL_SENTENCE } : entry
    return { ...assembly, contexts: assembly.contexts.map(shadow) }
  })
}
