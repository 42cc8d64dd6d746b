// Arg-guard as a DSH plugin. Whatever goes wrong in here, the call goes ahead.
/** @import { Check, Context, Execution, Next } from '../shared/types.js' */
/** @import { ArgChecker } from './addon.js' */
import { loadAddon } from '../shared/addon.js'
import { messageOf, registerTool, report } from '../shared/host.js'

export const name = 'arg-guard'
export const inject = ['tools']

const STATUS = {
  name: 'arg_guard_status',
  description: 'Reports how many tool calls had their arguments checked or refused, and the last ten violations.',
}

const CHECK = {
  name: 'arg_guard_check',
  description: "Checks arguments against a tool's schema and gives the verdict that a real call would get. Runs nothing.",
  properties: {
    tool: { type: 'string', description: 'The name of the tool.' },
    args: { description: 'The arguments that you would send to it.' },
  },
  required: ['tool'],
}

/**
 * @param {Context} ctx
 * @param {unknown} [config]
 */
export function apply(ctx, config) {
  start(ctx, config, (checker) => (exec) => checker.check(exec.name, exec.arguments, schemaOf(ctx, exec.name, exec.agent)))
}

/**
 * @param {Context} ctx
 * @param {unknown} config
 * @param {(checker: ArgChecker) => Check} checkWith
 */
export function start(ctx, config, checkWith) {
  /** @type {ArgChecker} */
  let checker
  try {
    checker = new (loadAddon().ArgChecker)(config)
  } catch (error) {
    return standAside(ctx, `Arg-guard could not start, so arguments are not checked. ${messageOf(error)}`)
  }
  const check = checkWith(checker)
  ctx.on('tools/pre-execute', (/** @type {Execution} */ exec, /** @type {Next} */ next) => {
    try {
      const verdict = check(exec)
      if (verdict) return { kind: 'deny', reason: verdict.reason }
    } catch {
      checker.countError()
    }
    return next()
  })
  registerTool(ctx, STATUS, () => ({ hooked: true, ...checker.status() }))
  registerTool(ctx, CHECK, ({ tool, args = {} }, { agent }) => {
    if (typeof tool !== 'string') throw new TypeError('`tool` must be the name of a tool.')
    return checker.dryRun(tool, args, schemaOf(ctx, tool, agent))
  })
}

/**
 * The JSON text of a tool's schema, if it has one. Without the agent, the web profile finds no built-in tool.
 * @param {Context} ctx
 * @param {string} tool
 * @param {unknown} agent
 * @returns {string | undefined}
 */
export function schemaOf(ctx, tool, agent) {
  return JSON.stringify(ctx.tools.get(tool, agent)?.parameters)
}

/**
 * @param {Context} ctx
 * @param {string} problem
 */
function standAside(ctx, problem) {
  report(name, problem)
  const counters = { checked: 0, allowed: 0, denied: 0, warned: 0, skipped: 0, errors: 0 }
  ctx.on('tools/pre-execute', (/** @type {Execution} */ _exec, /** @type {Next} */ next) => {
    counters.errors += 1
    return next()
  })
  registerTool(ctx, STATUS, () => ({ hooked: false, problem, counters: { ...counters }, violations: [] }))
}
