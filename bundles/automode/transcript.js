// Reads what a human said, and which calls ran, from a session. Roles differ between hosts, so it goes by `source.kind`.
/** @import { Execution } from '../shared/types.js' */
/** @import { Utterance } from './addon.js' */

const ASK_USER = 'ask_user_question'

/**
 * Answers to questions asked from Code Mode, which the transcript lacks, by session and outer call.
 * @type {WeakMap<object, Map<string, Utterance[]>>}
 */
const nestedAnswers = new WeakMap()

/** @param {any[]} blocks */
const textOf = (blocks) => blocks.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n')

/**
 * Every message of a session. Compaction takes old ones out of the transcript, and the user's limits and permissions
 * with them, so they come from the event log where the host shows it. An objective given to `/goal` is only there.
 * @param {any} session
 * @returns {any[]}
 */
function messagesOf(session) {
  const events = session.deriveEventMessage && (session.events ?? session.snapshotEvents?.())
  if (!events) return session.deriveMessages()
  const messages = []
  for (const event of events) {
    const { type, data, surfaceOp, time } = event
    if (type === 'command/run' && data.name === 'goal' && data.args?.trim()) {
      messages.push({ time, source: data.source, content: [{ type: 'text', text: `/goal ${data.args.trim()}` }] })
    }
    const message = surfaceOp?.op !== 'replace' && session.deriveEventMessage(event)
    if (message) messages.push({ ...message, time })
  }
  return messages
}

/**
 * The transcript as the user's messages and the agent's calls, each call with its result if that was no error.
 * @param {any} session
 * @returns {{ time: number, said?: string, rpcId?: string, id?: string, tool?: string, args?: string, result?: any[] }[]}
 */
function entriesOf(session) {
  const entries = []
  const calls = new Map()
  for (const message of messagesOf(session)) {
    const { source, content, time = 0 } = message
    if (source?.kind === 'user') entries.push({ time, said: textOf(content), rpcId: source.rpcId })
    if (source?.kind === 'tool') {
      // Later hosts put the result in the message itself.
      const result = content.find((/** @type {any} */ block) => block.type === 'tool-result') ?? message
      const call = calls.get(source.callId)
      if (call && !result.isError) call.result = result.content
    }
    for (const block of message.role === 'assistant' ? content : []) {
      if (block.type !== 'tool-call') continue
      const call = { time, id: block.id, tool: block.name, args: block.arguments }
      // A result cannot be told to belong to one of two waiting calls with the same id.
      calls.set(block.id, content.filter((/** @type {any} */ { id }) => id === block.id).length === 1 && call)
      entries.push(call)
    }
  }
  return entries
}

/**
 * All that a human wrote in the session `root`, and to `caller` if that is a subagent, oldest first.
 * @param {any} root
 * @param {any} caller
 * @returns {Utterance[]}
 */
export function intentOf(root, caller) {
  if (root.header.origin === 'subagent') return []
  const entries = entriesOf(root)
  // A subagent's prompt passes for a user's message, but only what is typed in the web app has an `rpcId`.
  // A fork also starts with its parent's messages.
  const inherited = new Set(entries.map(({ rpcId }) => rpcId))
  const direct = caller === root ? [] : entriesOf(caller).filter(({ rpcId }) => rpcId && !inherited.has(rpcId))
  const all = direct.length ? [...entries, ...direct].toSorted((a, b) => a.time - b.time) : entries
  return all.flatMap(({ said, id = '', tool, args = '', result }) => {
    if (said) return [{ text: said }]
    if (tool === ASK_USER && result) return answersOf(parse(args), result)
    return nestedAnswers.get(root)?.get(id) ?? []
  })
}

/**
 * The last `count` calls that ran. One that was denied is left out, since it may hold a disguised canary.
 * @param {any} session
 * @param {number} count
 */
export function pastCallsOf(session, count) {
  const calls = entriesOf(session).flatMap(({ tool, args = '', result }) => (tool && result ? [{ tool, args }] : []))
  return calls.slice(Math.max(0, calls.length - count))
}

/**
 * @param {Execution} exec
 * @param {{ isError?: boolean, content: any[] }} result
 */
export function keepNestedAnswers(exec, result) {
  if (exec.name !== ASK_USER || !exec.parent || !exec.agent || result.isError) return
  const byCall = nestedAnswers.get(exec.agent.session) ?? new Map()
  byCall.set(exec.rootCallId, [...(byCall.get(exec.rootCallId) ?? []), ...answersOf(exec.arguments, result.content)])
  nestedAnswers.set(exec.agent.session, byCall)
}

/**
 * @param {any} args
 * @param {any[]} result
 * @returns {Utterance[]}
 */
function answersOf(args, result) {
  /** @type {{ id: string, selected?: string[], custom?: string }[]} */
  const answers = parse(textOf(result))?.answers ?? []
  return answers.flatMap(({ id, selected = [], custom }) => {
    const asked = (args?.questions ?? []).filter((/** @type {any} */ question) => question.id === id)
    const text = [...selected, custom].filter(Boolean).join('; ')
    // With two questions under one id, a yes to the harmless one would pass for a yes to the other.
    return text && asked.length === 1 ? [{ question: asShown(asked[0], selected), text }] : []
  })
}

/**
 * A question with the small print of the options picked, since a label such as "Plan A" says nothing on its own.
 * @param {{ question: string, options?: { label: string, description?: string }[] }} asked
 * @param {string[]} selected
 */
function asShown({ question, options = [] }, selected) {
  const isPicked = (/** @type {string} */ name) => selected.includes(name) && options.filter(({ label }) => label === name).length === 1
  const picked = options.filter(({ label, description }) => description && isPicked(label))
  return [question, ...picked.map(({ label, description }) => `(${label}: ${description})`)].join(' ')
}

/** @param {string} json which the host may have pruned */
function parse(json) {
  try {
    return JSON.parse(json)
  } catch {
    return undefined
  }
}
