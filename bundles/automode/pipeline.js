// Puts the gate into the host's tool pipeline and in front of its approval prompt.
/** @import { Context, Decision, Execution, Next } from '../shared/types.js' */
/** @import { Runtime } from './flight.js' */
import { errorContent, guardLast } from '../shared/host.js'
import { Flight, warn } from './flight.js'
import { autoRootOf, originOf } from './session.js'
import { keepNestedAnswers } from './transcript.js'

/** @typedef {{ agent: any, toolName: string, callId?: string, signal?: AbortSignal }} ApprovalRequest */

// An error is never quoted, since it may quote the call.
const FAILED = 'Auto mode failed while judging this call, so it did not run. Tell the user.'

/**
 * A denial with no reason would run the tool.
 * @param {string} [reason]
 * @returns {Decision}
 */
const deny = (reason) => ({ kind: 'deny', reason: reason || FAILED })

/** @param {Runtime} runtime */
export function guardPipeline(runtime) {
  const { ctx } = runtime
  // In front, so that another plugin's `allow` does not skip the review, and the web prompt does not come first.
  ctx.on('tools/pre-execute', (exec, next) => gate(runtime, exec, next), { prepend: true })
  ctx.on('approval/request', (request, next) => approve(runtime, request, next), { prepend: true })
  guardLast(ctx, (exec) => {
    const reason = backstop(runtime, exec)
    return reason ? { reason } : undefined
  })
  ctx.on('tools/post-execute', async (exec, result, next) => {
    // The host puts every refused approval down to the user, and gives no cause for one that nobody answered.
    const refusal = result.isError && Flight.of(exec)?.refusal
    return refusal ? { kind: 'block', feedback: errorContent(refusal) } : next()
  })
  ctx.on('tools/result', (exec, result) => {
    try {
      Flight.of(exec)?.finish()
      keepNestedAnswers(exec, result)
    } catch {
      warn('What a call created could not be recorded, so deleting it will need a review.')
    }
  })
}

/**
 * Denies every call of an auto-mode session.
 * @param {Context} ctx
 * @param {string} reason
 */
export function closePipeline(ctx, reason) {
  ctx.on('tools/pre-execute', (exec, next) => (autoRootOf(ctx, exec.agent) ? deny(reason) : next()))
  guardLast(ctx, (exec) => (autoRootOf(ctx, exec.agent) ? { reason } : undefined))
}

/**
 * @param {Runtime} runtime
 * @param {Execution} exec
 * @param {Next} next
 * @returns {Promise<Decision>}
 */
async function gate(runtime, exec, next) {
  // The other guards go first, so that a call with a canary never reaches the reviewer or its memory.
  const others = await next()
  if (others.kind !== 'allow' && others.kind !== 'ask') return others
  try {
    const root = autoRootOf(runtime.ctx, exec.agent)
    if (!root) return others
    const point = others.kind === 'ask' ? 'approval' : 'gate'
    const { decision, reason } = await new Flight(runtime, exec, root).decide(point, exec.signal)
    if (decision === 'deny') return deny(reason)
    if (decision !== 'review') return others
    return { kind: 'ask', reason: [others.kind === 'ask' && others.reason, reason].filter(Boolean).join(' ') }
  } catch {
    return deny()
  }
}

/**
 * The id of the call that a human last allowed in a session without the gate having seen it.
 * @type {WeakMap<object, string | undefined>}
 */
const allowedUnseen = new WeakMap()

/**
 * Runs last before the tool, and no plugin's decision can skip it.
 * @param {Runtime} runtime
 * @param {Execution} exec
 */
function backstop(runtime, exec) {
  try {
    let flight = Flight.of(exec)
    if (!flight?.decision || flight.judged !== exec.arguments) {
      const root = autoRootOf(runtime.ctx, exec.agent)
      if (!root) return undefined
      const isApproved = exec.callId !== undefined && allowedUnseen.get(exec.agent.session) === exec.callId
      if (isApproved) allowedUnseen.delete(exec.agent.session)
      flight ??= new Flight(runtime, exec, root)
      flight.backstop(isApproved ? 'approved' : 'backstop')
    }
    if (flight.decision === 'deny') return flight.reason || FAILED
    flight.begin()
    return undefined
  } catch {
    return FAILED
  }
}

/**
 * @param {Runtime} runtime
 * @param {ApprovalRequest} request
 * @param {() => Promise<string>} askHuman
 */
async function approve(runtime, request, askHuman) {
  const flight = Flight.askedAbout(request)
  const root = autoRootOf(runtime.ctx, request.agent)
  if (!root) return askHuman()
  // A call that was let through without a grant has no verdict for this yet.
  if (flight?.decision === 'pass') await flight.decide('approval', request.signal)
  if (flight?.decision === 'allow') return 'allowed-once'
  if (flight?.decision === 'deny') {
    flight.refusal = flight.reason
    return 'rejected'
  }
  const answer = await askHuman()
  // The host drops an answer that comes after the request was cancelled.
  const outcome = request.signal?.aborted ? 'cancelled' : String(answer)
  warn(runtime.gate.humanAnswered(originOf(root, request), request.toolName, outcome))
  if (outcome === 'unavailable') flight?.unanswered()
  if (outcome === 'allowed-once' && flight) flight.decision = 'allow'
  if (outcome === 'allowed-once' && !flight) allowedUnseen.set(request.agent.session, request.callId)
  return answer
}
