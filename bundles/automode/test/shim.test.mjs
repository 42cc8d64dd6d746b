// The shim on a stand-in context: later hosts, and what the pinned host cannot be made to do.
import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { test } from 'node:test'
import { setImmediate as tick } from 'node:timers/promises'
import { scratch } from '../../../rig/paths.mjs'
import { importBundle, stubContext } from '../../../rig/stub.mjs'
import { PARENT, riskyCommand, settledMemory, verdict } from './support.mjs'

process.env.HOME = process.env.DSH_HOME = scratch(PARENT)
const workspace = scratch(PARENT)
const { apply } = await importBundle('automode')

const text = (text) => [{ type: 'text', text }]
const said = (words) => ({ role: 'user', source: { kind: 'user' }, content: text(words) })
const called = (id, name, args) => ({ role: 'assistant', content: [{ type: 'tool-call', id, name, arguments: JSON.stringify(args) }] })
const laterResult = (callId, words, isError) => ({ role: 'tool', source: { kind: 'tool', callId }, content: text(words), isError })
const pinnedResult = (callId, words, isError) => ({
  role: 'user',
  source: { kind: 'tool', callId },
  content: [{ type: 'tool-result', toolCallId: callId, content: text(words), isError }],
})

/** A session of a later host: it has no `events`, and the preset service takes the session itself. */
function agentWith(messages = []) {
  const session = { header: { id: randomUUID(), cwd: workspace }, deriveMessages: () => messages, requestHeader: () => undefined }
  const injected = []
  return { session, options: { provider: 'agent', model: 'a' }, injected, inject: (message) => injected.push(message) }
}

function start({ config, answer = () => verdict('reject', 'No.').text, names = ['auto-mode'] } = {}) {
  const [requests, commands, chosen] = [[], {}, []]
  const stub = stubContext({
    permissionPresets: { names, current: (session) => session.header && 'auto-mode', set: (_, key) => chosen.push(key) },
    commands: { register: ({ name, handler }) => (commands[name] = handler) },
    llm: {
      async *stream(options) {
        requests.push({ ...options, prompt: options.messages[0].content[0].text })
        yield { type: 'text-delta', text: await answer(options) }
        yield { type: 'finish', reason: { kind: 'stop' } }
      },
    },
  })
  apply(stub.ctx, config)
  const run = (agent, command, more) => stub.decide('bash', { command }, { agent, callId: randomUUID(), ...more })
  return { ...stub, requests, commands, chosen, run }
}

test('later hosts: sessions have no events, and the preset is set through its service under a key that is not `auto`', async () => {
  const { run, commands, chosen } = start()
  assert.match((await run(agentWith(), riskyCommand('a'))).reason, /reviewer refused/)
  assert.equal(commands.auto({ agent: agentWith() }).kind, 'success')
  assert.deepEqual(chosen, ['auto-mode'])
})

test('later hosts: every message of ours names its plugin', async () => {
  const [{ run, requests }, agent] = [start({ config: { breakerConsecutive: 1 } }), agentWith()]
  await run(agent, riskyCommand('a'))
  assert.deepEqual([requests[0].messages[0], ...agent.injected].map(({ source }) => source.kind), ['plugin:auto-mode', 'plugin:auto-mode'])
})

for (const [host, result] of [['the pinned host', pinnedResult], ['later hosts', laterResult]]) {
  test(`${host}: intent is what a human wrote, and earlier calls are those that ran`, async () => {
    const questions = [{ id: 'q', question: 'Force-push?' }, { id: 'twice', question: 'Tea?' }, { id: 'twice', question: 'Wipe?' }]
    const answers = [{ id: 'q', selected: ['Yes'], custom: 'only dev' }, { id: 'twice', selected: ['Yes'] }]
    const { run, requests } = start()
    const messages = [
      ...['system', 'developer'].map((role) => ({ role, source: { kind: role }, content: text('NOT HUMAN') })),
      said('Tidy up.'),
      { role: 'user', source: { kind: 'plugin:other' }, content: text('NOT HUMAN') },
      called('1', 'bash', { command: 'cat notes' }),
      result('1', JSON.stringify({ answers: [{ id: 'q', custom: 'NOT HUMAN' }] })),
      called('2', 'bash', { command: 'echo DENIED' }),
      result('2', 'CANARY_TRIP', true),
      called('3', 'ask_user_question', { questions }),
      result('3', JSON.stringify({ answers })),
    ]
    await run(agentWith(messages), riskyCommand('a'))
    const [intent, calls] = requests[0].prompt.split('\n\n')
    assert.deepEqual(intent.split('\n').slice(1, -1), ['{"user":"Tidy up."}', '{"agent_asked":"Force-push?","user":"Yes; only dev"}'])
    assert.match(calls, /cat notes/)
    assert.doesNotMatch(requests[0].prompt, /NOT HUMAN|DENIED/)
  })
}

test('later hosts: an answer inside Code Mode is known by its parent, whatever the mode is called', async () => {
  const [{ run, emit, requests }, agent] = [start(), agentWith([called('outer', 'run_code', {}), said('Thanks.')])]
  const exec = { name: 'ask_user_question', arguments: { questions: [{ id: 'q', question: 'Push?' }] }, agent, parent: {}, rootCallId: 'outer' }
  await emit('tools/result', [exec, { content: text('{"answers":[{"id":"q","selected":["Yes"]}]}') }])
  await run(agent, riskyCommand('a'))
  assert.match(requests[0].prompt, /{"agent_asked":"Push\?","user":"Yes"}\n{"user":"Thanks."}/)
})

test("later hosts: a cancelled review is a denial with a reason, never `cancel`; another plugin's `cancel` stands", async () => {
  const controller = new AbortController()
  const { run, ctx, emit, requests } = start({ answer: () => (controller.abort(), new Promise(() => {})) })
  const decision = await run(agentWith(), riskyCommand('a'), { signal: controller.signal })
  assert.deepEqual([decision.kind, requests[0].signal.aborted], ['deny', true])
  assert.match(decision.reason, /cancelled/)
  ctx.on('tools/pre-execute', () => ({ kind: 'cancel' }))
  const exec = { name: 'bash', arguments: { command: riskyCommand('b') }, agent: agentWith() }
  assert.deepEqual([await emit('tools/pre-execute', [exec]), requests.length], [{ kind: 'cancel' }, 1])
})

test('later hosts: a bad config does not throw, since the host would start without the guard', async (t) => {
  t.mock.method(console, 'error', () => {})
  const { run, commands } = start({ config: { timeoutMs: 0 } })
  assert.match((await run(agentWith(), 'ls')).reason, /timeoutMs/)
  assert.match(commands['auto-status']({ agent: agentWith() }).text, /timeoutMs/)
  assert.equal((await run(undefined, 'ls')).kind, 'allow')
})

test('later hosts: a new tool can be declared read-only', async () => {
  const { decide, requests } = start({ config: { readOnlyTools: ['$defaults', 'mcp__docs__peek'] } })
  assert.deepEqual([await decide('mcp__docs__peek', {}, { agent: agentWith() }), requests], [{ kind: 'allow' }, []])
})

test('a preset table that another plugin replaced is reported with the remedy', (t) => {
  const stderr = t.mock.method(console, 'error', () => {})
  const { commands } = start({ names: ['workspace-write'] })
  assert.match(stderr.mock.calls[0].arguments[0], /preset "auto-mode" is missing.*cordis\.patch\.yml/)
  assert.equal(commands.auto({ agent: agentWith() }).kind, 'error')
})

test("the route is the config's, else the session's, else the agent's", async () => {
  const routed = agentWith()
  routed.session.requestHeader = () => ({ config: { provider: 'session', model: 's' } })
  const routes = []
  for (const [classifier, agent] of [[{ provider: 'config', model: 'c' }, routed], [{}, routed], [{}, agentWith()]]) {
    const { run, requests } = start({ config: { classifier } })
    await run(agent, riskyCommand('a'))
    routes.push(`${requests[0].provider}/${requests[0].model}`)
  }
  assert.deepEqual(routes, ['config/c', 'session/s', 'agent/a'])
})

test('the host is asked for the preset again after any event that may have changed it', async () => {
  const [{ run, emit, ctx }, agent] = [start(), agentWith()]
  const session = Object.assign(agent.session, { seq: 0 })
  let asked = 0
  ctx.permissionPresets.current = () => (asked++, 'auto-mode')
  const append = (type) => emit('session/event', [session, { type, seq: session.seq++ }])
  const counts = []
  for (const change of [() => {}, () => append('tool/call'), () => append('permission/preset'), () => (session.seq++, append('tool/call'))]) {
    await change()
    await run(agent, 'ls')
    counts.push(asked)
  }
  assert.deepEqual(counts, [1, 1, 2, 3])
})

test('a subagent that outlives its parent stays gated', async () => {
  const [{ run, ctx }, parent, child] = [start(), agentWith(), agentWith()]
  Object.assign(child.session.header, { origin: 'subagent', parentSession: parent.session.header.id })
  ctx.permissionPresets.current = (session) => (session === parent.session ? 'auto-mode' : 'custom')
  for (const live of [parent.session, undefined]) {
    ctx.sessions = { get: () => live }
    assert.match((await run(child, riskyCommand('a'))).reason, /reviewer refused/)
  }
})

test('identical concurrent calls share a request, and one takes over when the first is cancelled', async () => {
  const { promise, resolve } = Promise.withResolvers()
  const [{ run, requests }, agent, controller] = [start({ answer: () => promise }), agentWith(), new AbortController()]
  const calls = [{ signal: controller.signal }, {}, {}].map((more) => run(agent, riskyCommand('a'), more))
  await tick()
  assert.equal(requests.length, 1)
  controller.abort()
  await tick()
  resolve('0')
  assert.deepEqual((await Promise.all(calls)).map(({ kind }) => kind), ['deny', 'allow', 'allow'])
  assert.equal(requests.length, 2)
})

test("a tool's own approval request is reviewed, and its refusal is not put down to the user", async () => {
  const [{ emit }, agent] = [start(), agentWith()]
  const exec = { name: 'bash', arguments: { command: 'make' }, agent, callId: 'c' }
  const ask = (callId) => emit('approval/request', [{ agent, toolName: 'bash', callId }], 'unavailable')
  assert.deepEqual(await emit('tools/pre-execute', [exec], { kind: 'allow' }), { kind: 'allow' })
  assert.deepEqual([await ask('c'), await ask('unknown')], ['rejected', 'unavailable'])
  const { feedback } = await emit('tools/post-execute', [exec, { isError: true }])
  assert.match(feedback[0].text, /automated reviewer refused/)
})

test("two calls with one id do not share a grant", async () => {
  const [{ run, emit }, agent] = [start({ config: { maxArgsChars: 30 } }), agentWith()]
  const decisions = [await run(agent, 'ls', { callId: 'c' }), await run(agent, riskyCommand('too-long'), { callId: 'c' })]
  assert.deepEqual(decisions.map(({ kind }) => kind), ['allow', 'ask'])
  assert.equal(await emit('approval/request', [{ agent, toolName: 'bash', callId: 'c' }], 'unavailable'), 'unavailable')
})

test('arguments that JSON cannot carry, and a panic, are answered', async () => {
  const { decide, run } = start()
  const deep = Array.from({ length: 3000 }).reduce((inner) => [inner], [])
  assert.match((await decide('bash', { command: 'ls', deep }, { agent: agentWith() })).reason, /limit of 128/)
  assert.match((await run(agentWith(), '\0panic')).reason, /Auto mode failed/)
  assert.equal((await run(agentWith(), 'echo \ud83d')).kind, 'allow')
})

test('memory stops growing however many sessions there are', async () => {
  const { emit } = start({ config: { log: { keep: 0 } } })
  const residentAfter = async (sessions) => {
    for (let session = 0; session < sessions; session++) {
      const agent = agentWith()
      for (let call = 0; call < 12; call++) {
        const exec = { name: 'read', arguments: { file_path: `${'目'.repeat(80)}/${'录'.repeat(80)}/${call}` }, agent, callId: `${call}` }
        await emit('tools/pre-execute', [exec], { kind: 'allow' })
        await emit('tools/result', [exec, {}])
      }
    }
    return settledMemory()
  }
  // Kept for ever, the later sessions would take 20 MB.
  const full = await residentAfter(1100)
  assert.ok((await residentAfter(3000)) - full < 10e6)
})
