// The canary for a host that guards its own call sites. index.d.ts documents it.
/** @import { Tripwire } from './addon.js' */
/** @import { CanaryOptions, CanaryState, CallOptions, Trip } from './index.js' */
import { loadAddon } from '../shared/addon.js'
import { messageOf } from '../shared/host.js'
import { untangle } from './untangle.js'

const UNNAMED_TOOL = 'unknown'
const MAX_CACHED = 64

export class InvalidCanaryError extends Error {
  name = 'InvalidCanaryError'
  code = 'INVALID_CANARY'
}

export class CanaryTripError extends Error {
  name = 'CanaryTripError'
  code = 'CANARY_TRIP'

  /**
   * @param {string} message
   * @param {Trip} trip
   */
  constructor(message, trip) {
    super(message)
    Object.assign(this, trip)
  }
}

/**
 * @param {CanaryOptions} [options]
 * @returns {CanaryState}
 */
export function plantCanary({ canary, incidentLog } = {}) {
  const tripwire = build({ canary, incidentLog })
  const shown = { prefix: tripwire.context().prefix, incidentLog: tripwire.logPath() }
  // A state that is logged or printed must not give the canary away.
  const hide = { value: () => shown }
  const state = { canary: tripwire.expose(), ...shown }
  return Object.defineProperties(state, { toJSON: hide, [Symbol.for('nodejs.util.inspect.custom')]: hide })
}

/**
 * @param {unknown} value
 * @param {CanaryState | string} canary
 */
export function scan(value, canary) {
  return tripwireOf(canary).scan(untangle(value))
}

/**
 * @param {unknown} value
 * @param {CanaryState | string} state
 * @param {CallOptions} [options]
 */
export function assertNoCanary(value, state, { tool } = {}) {
  raise(tripwireOf(state).trip(tool ?? UNNAMED_TOOL, untangle(value), false))
}

/**
 * @param {string | URL} url
 * @param {CanaryState | string} state
 * @param {CallOptions} [options]
 */
export function assertNoCanaryInUrl(url, state, { tool } = {}) {
  raise(tripwireOf(state).tripInUrl(tool ?? UNNAMED_TOOL, String(url)))
}

/**
 * @param {(...args: any[]) => unknown} execute
 * @param {CanaryState | string} state
 * @param {CallOptions & { incidentLog?: string }} [options]
 */
export function wrapExecute(execute, state, { tool, incidentLog } = {}) {
  const tripwire = tripwireOf(state, incidentLog)
  return /** @this {unknown} */ async function guarded(/** @type {unknown[]} */ ...args) {
    raise(tripwire.trip(tool ?? UNNAMED_TOOL, untangle(args[0]), true))
    return execute.apply(this, args)
  }
}

/** @param {[string, Trip] | null} trip */
function raise(trip) {
  if (trip) throw new CanaryTripError(...trip)
}

/** @type {Map<string, { log: string | undefined, tripwire: Tripwire }>} */
const cache = new Map()

/**
 * @param {CanaryState | string} state
 * @param {string} [incidentLog]
 */
function tripwireOf(state, incidentLog) {
  // A missing canary must fail as a malformed one does. Left out, it would be replaced by a fresh one that never trips.
  const canary = (typeof state === 'string' ? state : state?.canary) ?? ''
  const log = incidentLog ?? (typeof state === 'string' ? undefined : state?.incidentLog)
  const cached = cache.get(canary)
  if (cached && cached.log === log) return cached.tripwire
  if (cache.size >= MAX_CACHED) cache.clear()
  const tripwire = build({ canary, incidentLog: log })
  cache.set(canary, { log, tripwire })
  return tripwire
}

/**
 * @param {CanaryOptions} options
 * @returns {Tripwire}
 */
function build(options) {
  const addon = loadAddon()
  try {
    return new addon.Tripwire(options)
  } catch (error) {
    const [, invalid] = messageOf(error).split('InvalidCanaryError: ')
    throw invalid ? new InvalidCanaryError(invalid) : error
  }
}
