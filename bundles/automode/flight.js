// One call on its way from the gate to its result. The addon says what to do next, and this does it.
/** @import { Context, Execution } from '../shared/types.js' */
/** @import { Gate, Point, Ruling, Settings, Step } from './addon.js' */
import { report } from '../shared/host.js'
import { complete, pluginMessage, routeOf, unlessCancelled } from './model.js'
import { originOf, persistentShellOf } from './session.js'
import { intentOf, pastCallsOf } from './transcript.js'

/** @typedef {{ ctx: Context, gate: Gate, settings: Settings }} Runtime */

const PAUSED_HINT =
  'Auto mode is paused after repeated refusals, so the user now decides each call that needs review. If your next ' +
  'step needs more than the sandbox allows, escalate at once: put sandbox_permissions: "danger-full-access" and a ' +
  'justification on the first attempt, and the user is asked straight away. Their answer resumes auto mode.'

/**
 * The calls in flight, by session. It outlives a reload, so that the next listeners finish what these began.
 * @type {WeakMap<object, Set<Flight>>}
 */
const flights = new WeakMap()

/**
 * The reviews that are going on, by flight, for identical calls to wait for.
 * @type {Map<number, Promise<unknown>>}
 */
const reviews = new Map()

/** The sessions whose earlier calls the addon has been given. */
const recalled = new WeakSet()

let lastId = 0
let lastWarning = ''

/**
 * Tells the user of a fault, unless it is the one that they last heard of.
 * @param {string | null} warning
 */
export function warn(warning) {
  if (warning && warning !== lastWarning) report('automode', (lastWarning = warning))
}

export class Flight {
  /** @type {Ruling['decision'] | undefined} */
  decision
  /**
   * The arguments that `decision` is about.
   * @type {unknown}
   */
  judged
  /** @type {string | undefined} */
  reason
  /**
   * What the agent is told in place of the host's words for an approval that was not given.
   * @type {string | null | undefined}
   */
  refusal
  hasBegun = false

  /**
   * @param {Runtime} runtime
   * @param {Execution} exec
   * @param {any} root
   */
  constructor(runtime, exec, root) {
    this.runtime = runtime
    this.exec = exec
    this.root = root
    this.origin = originOf(root, exec)
    this.id = lastId = (lastId + 1) >>> 0
    const { session } = exec.agent
    flights.set(session, (flights.get(session) ?? new Set()).add(this))
    if (recalled.has(root)) return
    recalled.add(root)
    runtime.gate.recall(this.origin, pastCallsOf(root, runtime.settings.config.classifier.maxTranscriptMessages))
  }

  /** @param {Execution} exec */
  static of(exec) {
    for (const flight of flights.get(exec.agent?.session) ?? []) if (flight.exec === exec) return flight
    return undefined
  }

  /**
   * The call that an approval request is about. The model picks call ids, so one that is used twice names none.
   * @param {{ agent: any, callId?: string, toolName: string }} request
   */
  static askedAbout({ agent, callId, toolName }) {
    const [first, second] = [...(flights.get(agent.session) ?? [])].filter(({ exec }) => exec.callId === callId)
    return !second && first?.exec.name === toolName ? first : undefined
  }

  /**
   * Decides the call, asking the model if need be.
   * @param {Point} point
   * @param {AbortSignal} [signal]
   */
  async decide(point, signal) {
    const step = this.#open(point)
    if (step.next === 'act') return this.#act(step)
    const review = this.#review(step, signal)
    reviews.set(this.id, review)
    try {
      return this.#act(await review)
    } finally {
      reviews.delete(this.id)
    }
  }

  /**
   * Decides the call by the rules alone.
   * @param {'backstop' | 'approved'} point
   */
  backstop(point) {
    this.#act(/** @type {Ruling} */ (this.#open(point)))
  }

  /** Notes that the call was left to a human who is not there. */
  unanswered() {
    this.refusal = this.runtime.gate.unanswered(this.id)
  }

  begin() {
    if (!this.hasBegun) this.runtime.gate.begin(this.id)
    this.hasBegun = true
  }

  finish() {
    flights.get(this.exec.agent.session)?.delete(this)
    this.runtime.gate.finish(this.id)
  }

  /** @param {Point} point */
  #open(point) {
    this.decision = undefined
    this.hasBegun = false
    this.judged = this.exec.arguments
    this.origin.shell = persistentShellOf(this.runtime.ctx, this.exec)
    return this.runtime.gate.open(this.id, this.origin, this.exec.name, this.judged, point)
  }

  /**
   * @param {Step} step
   * @param {AbortSignal} [signal]
   */
  async #review(step, signal) {
    const { ctx, gate, settings } = this.runtime
    try {
      while (step.next !== 'act') {
        if (step.next === 'hear') {
          step = gate.hear(this.id, intentOf(this.root, this.exec.agent.session))
        } else if (step.next === 'ask') {
          step = gate.resume(this.id, await complete(ctx, routeOf(settings, this.exec.agent), step, signal))
        } else {
          const leader = Promise.allSettled([reviews.get(step.leader)])
          step = gate.resume(this.id, await unlessCancelled(signal, () => leader.then(() => null)))
        }
      }
      return step
    } catch (error) {
      // Identical calls must not go on waiting for this one.
      gate.finish(this.id)
      throw error
    }
  }

  /** @param {Ruling} ruling */
  #act(ruling) {
    this.decision = ruling.decision
    this.reason = ruling.reason
    ruling.warnings?.forEach(warn)
    if (ruling.tripped) this.#rootAgent()?.inject(pluginMessage(PAUSED_HINT))
    return ruling
  }

  /** The agent that can escalate, which a subagent cannot. */
  #rootAgent() {
    const { agent } = this.exec
    return agent.session === this.root ? agent : this.runtime.ctx.get('agents')?.get(this.root.header.id)
  }
}
