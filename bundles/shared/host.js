// What every shim needs of the host.
/** @import { Context, Execution } from './types.js' */

/**
 * Tells the user on stderr. The host's own logger reaches neither the terminal nor a file.
 * @param {string} guard
 * @param {string} problem
 */
export function report(guard, problem) {
  console.error(`dsh-guard ${guard}: ${problem}`)
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error)
}

/**
 * A failed call's result, as the model reads it.
 * @param {string} message
 */
export function errorContent(message) {
  return [{ type: 'text', text: `Error: ${message}` }]
}

/**
 * Runs `check` last before each tool, whatever other plugins said. A call that it lets through is checked twice.
 * @param {Context} ctx
 * @param {(exec: Execution) => { reason: string, info?: object } | undefined} check gives the denial of a call
 */
export function guardLast(ctx, check) {
  ctx.tools.guard((exec) => check(exec)?.reason)
  // When another plugin denies or cancels without a reason, the host runs the tool and skips every guard.
  ctx.on('tools/execute', (exec, next) => {
    const denial = check(exec)
    if (!denial) return next()
    const { reason, ...more } = denial
    return { isError: true, content: errorContent(reason), error: { message: reason, ...more } }
  })
}

/**
 * Registers a tool that changes nothing and answers with a JSON object.
 * @param {Context} ctx
 * @param {{ name: string, description: string, properties?: object, required?: string[] }} tool
 * @param {(args: any, exec: Execution) => object} answer
 */
export function registerTool(ctx, { name, description, properties = {}, required }, answer) {
  ctx.tools.register({
    name,
    description,
    parameters: { type: 'object', properties, ...(required && { required }) },
    output: {
      schema: { type: 'object', additionalProperties: true },
      render: (/** @type {unknown} */ _args, /** @type {object} */ value) => [{ type: 'text', text: JSON.stringify(value) }],
    },
    execute: async (/** @type {any} */ args, /** @type {Execution} */ exec) => answer(args, exec),
  })
}
