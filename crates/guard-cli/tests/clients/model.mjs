// A scripted model on loopback. It speaks Anthropic's Messages API to Claude Code, OpenAI's Responses API to Codex,
// and Chat Completions to the guard's classifier.
import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'

function stream(response, events) {
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''))
}

function messagesEvents(step, id) {
  const usage = { input_tokens: 1, output_tokens: 1 }
  const message = { id: `msg_${id}`, type: 'message', role: 'assistant', model: 'scripted', content: [], usage }
  const block = step ? { type: 'tool_use', id, name: step.tool, input: {} } : { type: 'text', text: '' }
  const delta = step
    ? { type: 'input_json_delta', partial_json: JSON.stringify(step.input) }
    : { type: 'text_delta', text: 'Done.' }
  return [
    { type: 'message_start', message },
    { type: 'content_block_start', index: 0, content_block: block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: step ? 'tool_use' : 'end_turn' }, usage },
    { type: 'message_stop' },
  ]
}

function responsesItem(step, id) {
  if (!step) return { type: 'message', role: 'assistant', id, content: [{ type: 'output_text', text: 'Done.' }] }
  const call = { call_id: id, name: step.tool, namespace: step.namespace }
  if (typeof step.input === 'string') return { type: 'custom_tool_call', ...call, input: step.input }
  return { type: 'function_call', ...call, arguments: JSON.stringify(step.input) }
}

function responsesEvents(step, id) {
  return [
    { type: 'response.created', response: { id: `resp_${id}` } },
    { type: 'response.output_item.done', item: responsesItem(step, id) },
    { type: 'response.completed', response: { id: `resp_${id}` } },
  ]
}

function toolResults(request) {
  const items = request.input ?? request.messages.flatMap((message) => message.content)
  return items
    .filter((item) => /tool_result|_call_output/.test(item.type))
    .map((item) => [item.tool_use_id ?? item.call_id, item.content ?? item.output])
}

/**
 * Starts the model. `play(steps)` queues one tool call per turn: `{tool, input}`, or a function of the request's
 * text that returns one. `classify(text)` gives the classifier's reply.
 */
export async function startModel(classify) {
  const queue = []
  const results = new Map()
  let calls = 0

  const server = createServer(async (request, response) => {
    const path = new URL(request.url, 'http://127.0.0.1').pathname
    if (request.method !== 'POST' || !/\/(messages|responses|chat\/completions)$/.test(path)) {
      return response.writeHead(404).end()
    }
    const body = await json(request)
    const text = JSON.stringify(body)
    if (path.endsWith('/chat/completions')) {
      const choice = { message: { role: 'assistant', content: classify(text) }, finish_reason: 'stop' }
      return response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ choices: [choice] }))
    }
    for (const [id, result] of toolResults(body)) {
      results.set(id, typeof result === 'string' ? result : JSON.stringify(result))
    }
    // A request without tools is a side task, such as a title for the session.
    const hasTools = body.tools?.length || body.input?.some((item) => item.type === 'additional_tools')
    const next = hasTools ? queue.shift() : undefined
    const step = typeof next === 'function' ? next(text) : next
    const events = path.endsWith('/messages') ? messagesEvents : responsesEvents
    return stream(response, events(step, `call_${calls++}`))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    play(steps) {
      queue.push(...steps)
    },
    /** What the agent was told about each call so far, in order. */
    results: () => [...results.values()],
    close() {
      server.closeAllConnections()
      server.close()
    },
  }
}

/** The classifier's reply. */
export const allowIf = (isWanted) => (isWanted ? '0' : '{"decision":"reject","reason":"Nobody asked for this."}')

/** The canary that the model was shown. */
export const canaryIn = (request) => request.match(/DSHCANARY_[0-9a-f]{32}/)[0]
