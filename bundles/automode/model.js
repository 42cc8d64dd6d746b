// Makes the reviewer's requests through the host's model service.
/** @import { Context } from '../shared/types.js' */
/** @import { ModelRequest, Reply, Settings } from './addon.js' */
import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { messageOf } from '../shared/host.js'

const LONGEST_TIMER_MS = 2 ** 31 - 1

/** @type {Reply} */
export const CANCELLED = { finish: 'cancelled' }

/** @typedef {{ provider?: string, model?: string }} Route */

/**
 * The config's route, else the session's current one, else the agent's.
 * @param {Settings} settings
 * @param {any} agent
 * @returns {Route}
 */
export function routeOf({ config }, agent) {
  const routes = [config.classifier, agent.session.requestHeader()?.config, agent.options]
  return { provider: routes.find((route) => route?.provider)?.provider, model: routes.find((route) => route?.model)?.model }
}

/**
 * A message from this plugin. Later hosts refuse the bare source kind `plugin`.
 * @param {string} text
 */
export function pluginMessage(text) {
  return { id: randomUUID(), role: 'user', content: [{ type: 'text', text }], source: { kind: 'plugin:auto-mode' } }
}

/**
 * What `work` gives, or `CANCELLED` as soon as `signal` aborts. `work` is told when it is no longer wanted.
 * @template T
 * @param {AbortSignal | undefined} signal
 * @param {(unwanted: AbortSignal) => Promise<T>} work
 * @returns {Promise<T | Reply>}
 */
export async function unlessCancelled(signal, work) {
  if (signal?.aborted) return CANCELLED
  const over = new AbortController()
  const cancelled = new Promise((resolve) => signal?.addEventListener('abort', () => resolve(CANCELLED), over))
  try {
    return await Promise.race([cancelled, work(over.signal)])
  } finally {
    over.abort()
  }
}

/**
 * Never rejects, and never outlasts the timeout, even if the provider ignores its signal.
 * @param {Context} ctx
 * @param {Route} route
 * @param {ModelRequest} request
 * @param {AbortSignal} [cancellation]
 * @returns {Promise<Reply>}
 */
export function complete(ctx, route, request, cancellation) {
  return unlessCancelled(cancellation, async (signal) => {
    if (request.delayMs) await sleep(request.delayMs, undefined, { signal })
    const timeout = sleep(Math.min(request.timeoutMs, LONGEST_TIMER_MS), { finish: 'timeout' }, { signal })
    return Promise.race([timeout, stream(ctx.get('llm'), route, request, signal)])
  })
}

/**
 * @param {any} llm
 * @param {Route} route
 * @param {ModelRequest} request
 * @param {AbortSignal} signal
 * @returns {Promise<Reply>}
 */
async function stream(llm, route, { system, prompt, maxTokens, temperature, reasoning }, signal) {
  if (!llm || !route.provider || !route.model) {
    return { finish: 'error', code: 'NO_ROUTE', message: 'set classifier.provider and classifier.model' }
  }
  const options = { ...route, system, messages: [pluginMessage(prompt)], maxTokens, temperature, signal }
  let text = ''
  try {
    for await (const chunk of llm.stream({ ...options, ...(reasoning && { reasoningEffort: reasoning }) })) {
      if (chunk.type === 'text-delta') text += chunk.text
      if (chunk.type !== 'finish') continue
      return chunk.reason.failure ? await failed(llm, route, chunk.reason.failure) : { finish: chunk.reason.kind, text }
    }
    throw Object.assign(new Error('the stream ended early'), { code: 'STREAM_CLOSED' })
  } catch (error) {
    const { code, status } = Object(error)
    return failed(llm, route, { code, status, message: messageOf(error) })
  }
}

/**
 * @param {any} llm
 * @param {Route} route
 * @param {{ code?: unknown, message?: string, status?: number }} failure
 * @returns {Promise<Reply>}
 */
async function failed(llm, { provider, model }, { code = 'UNKNOWN', message, status }) {
  const reply = { finish: 'error', code: String(code), message: `${message} [${provider}/${model}]`, status }
  if (code !== 'UNSUPPORTED_REASONING_EFFORT') return reply
  try {
    const { reasoning } = await llm.resolveModelInfo(provider, model)
    return { ...reply, efforts: reasoning.efforts.map((/** @type {{ id: string }} */ { id }) => id) }
  } catch {
    // The route lists no efforts, so the next request names none.
    return reply
  }
}
